package cloudflaretest

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"path"
	"slices"
	"time"
)

// Room is a stretch of one object's life, at an even pace. Add it again to give it another.
type Room struct {
	// Worker is "game" and Class "Room" unless set.
	Worker, Class, Name string
	// Preview names the preview of the Worker that the room is in, and is empty in production.
	Preview string
	Start   time.Time
	Length  time.Duration
	Activity
}

// Activity is what a room does. Shares are of the time that passes, and counts are for each minute.
type Activity struct {
	// Connections each cost the room and the Worker a request, at the end.
	Connections           int
	AwakeShare, CPUShare  float64
	Messages, MessagesOut float64
	// Accepted sockets do not hibernate.
	Accepted                      bool
	Alarms, RowsRead, RowsWritten float64
}

// Two kinds of healthy room, and one for each bill that surprised people.
var (
	Ticking = Activity{Connections: 8, AwakeShare: 1, CPUShare: 0.03, Messages: 96, MessagesOut: 4800, Alarms: 2, RowsRead: 2, RowsWritten: 14}
	// TurnBased sleeps between moves.
	TurnBased = Activity{Connections: 2, AwakeShare: 0.004, CPUShare: 0.0004, Messages: 12, MessagesOut: 24, RowsRead: 12, RowsWritten: 12}

	// AlarmLoop wakes every 10 s.
	AlarmLoop      = Activity{AwakeShare: 0.002, CPUShare: 0.0002, Alarms: 6, RowsRead: 60, RowsWritten: 12}
	Unindexed      = Activity{Connections: 2, AwakeShare: 0.02, CPUShare: 0.01, Messages: 12, MessagesOut: 24, RowsRead: 6e6, RowsWritten: 12}
	NotHibernating = Activity{Connections: 2, AwakeShare: 1, CPUShare: 0.0004, Messages: 12, MessagesOut: 24, Accepted: true, RowsWritten: 12}
	Keepalives     = Activity{Connections: 4, AwakeShare: 1, CPUShare: 0.0002, Messages: 48, MessagesOut: 48}
	// Leaking is a tick loop with no players, which its alarm keeps going.
	Leaking  = Activity{AwakeShare: 1, CPUShare: 0.01, Alarms: 2, RowsWritten: 2}
	Spinning = Activity{Connections: 2, AwakeShare: 0.02, CPUShare: 0.019, Messages: 12, MessagesOut: 24}
)

// NamespaceID is the id of the room's namespace.
func (r Room) NamespaceID() string { return digest(r.namespace())[:32] }

// ObjectID is the room's id.
func (r Room) ObjectID() string { return digest(r.namespace() + "/" + r.Name) }

func (r Room) namespace() string { return path.Join(r.worker(), r.class(), r.Preview) }
func (r Room) worker() string    { return cmp.Or(r.Worker, "game") }
func (r Room) class() string     { return cmp.Or(r.Class, "Room") }

func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// AddNamespace lists a namespace, unless it is listed. An empty worker is sent as null.
func (s *Server) AddNamespace(id, worker, class string, useSQLite bool) {
	s.addNamespace(namespace{ID: id, Class: class, UseSQLite: useSQLite}, worker, "")
}

func (s *Server) addNamespace(added namespace, worker, preview string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if preview != "" {
		added.Preview = object{"id": digest(preview)[:32], "slug": preview, "name": preview}
	}
	if worker != "" {
		added.Script = &worker
	}
	if !slices.ContainsFunc(s.namespaces, func(n namespace) bool { return n.ID == added.ID }) {
		s.namespaces = append(s.namespaces, added)
	}
}

// AddRoom adds a room's rows to each dataset, and its namespace, which stores 16 KB.
func (s *Server) AddRoom(room Room) {
	const span = 5 * time.Minute
	base := Row{NamespaceID: room.NamespaceID(), ObjectID: room.ObjectID(), Name: room.Name, ScriptName: room.worker()}
	s.addNamespace(namespace{ID: base.NamespaceID, Class: room.class(), UseSQLite: true}, room.worker(), room.Preview)
	add := func(dataset string, at time.Time, kind string, values map[string]float64) {
		row := base
		row.Time, row.Type, row.Values = at, kind, values
		s.Add(dataset, row)
	}
	invoke := func(at time.Time, kind string, requests float64) {
		if requests > 0 {
			add(Invocations, at, kind, map[string]float64{"requests": requests, "sampleInterval": 1, "wallTime": 1e9})
		}
	}
	whole, end := room.periodic(span), room.Start.Add(room.Length)
	for at := room.Start; at.Before(end); at = at.Truncate(span).Add(span) {
		length, values := min(end.Sub(at), at.Truncate(span).Add(span).Sub(at)), whole
		if length < span {
			values = room.periodic(length)
		}
		add(Periodic, at, "", values)
		invoke(at, "alarm", room.Alarms*length.Minutes())
		if !room.Accepted {
			invoke(at, "hibernation", room.Messages*length.Minutes())
		}
		if at.Equal(room.Start) || at.Equal(at.Truncate(time.Hour)) {
			add(SQLStorage, at, "", map[string]float64{"storedBytes": 16384})
		}
	}
	connections, closed := float64(room.Connections), end.Add(-time.Second)
	if connections > 0 {
		invoke(closed, "http", connections)
		if !room.Accepted {
			invoke(closed, "hibernation", connections)
		}
		add(Workers, closed, "", map[string]float64{"requests": connections, "cpuTimeUs": 1000 * connections})
	}
}

func (a Activity) periodic(length time.Duration) map[string]float64 {
	seconds, minutes := length.Seconds(), length.Minutes()
	values := map[string]float64{
		"activeTime": a.AwakeShare * seconds * 1e6, "duration": a.AwakeShare * seconds * 0.128, "cpuTime": a.CPUShare * seconds * 1e6,
		"outboundWebsocketMsgCount": a.MessagesOut * minutes, "activeWebsocketConnections": float64(a.Connections),
		"rowsRead": a.RowsRead * minutes, "rowsWritten": a.RowsWritten * minutes,
	}
	if a.Accepted {
		values["inboundWebsocketMsgCount"] = a.Messages * minutes
	}
	return values
}
