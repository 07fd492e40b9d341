package cloudflaretest

import (
	"maps"
	"math"
	"slices"
)

// losses is what happens to rows on their way into the analytics.
type losses struct {
	// toLose is how many more objects are to be lost, and lost has each object seen, with whether it is.
	toLose   int
	lost     map[string]bool
	datasets []string

	sampleInterval float64
	// unsampled is the invocations of each object and type since the last one that was kept.
	unsampled map[[2]string]float64

	hidesHibernated bool
}

// LoseRooms keeps the next few new objects out of the datasets named, or of all, for good.
func (s *Server) LoseRooms(count int, datasets ...string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.losses.toLose = count
	s.losses.datasets = datasets
}

// Sample keeps one in so many of the invocations that are added from now on, and scales it up, as Cloudflare does.
// An object with few invocations may then have none.
func (s *Server) Sample(interval int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.losses.sampleInterval = float64(interval)
}

// HideHibernatedSockets counts no connection in the rows added from now on, unless they have
// messages on accepted sockets. No source says whether Cloudflare counts the others.
func (s *Server) HideHibernatedSockets() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.losses.hidesHibernated = true
}

// apply returns a row as the analytics will have it, if they will.
func (l *losses) apply(dataset string, row Row) (changed Row, kept bool) {
	switch {
	case l.isLost(row.ObjectID) && (len(l.datasets) == 0 || slices.Contains(l.datasets, dataset)):
		return row, false
	case dataset == Invocations && l.sampleInterval > 1:
		return l.sample(row)
	case dataset == Periodic && l.hidesHibernated && row.Values["inboundWebsocketMsgCount"] == 0:
		row.Values = maps.Clone(row.Values)
		delete(row.Values, "activeWebsocketConnections")
	}
	return row, true
}

func (l *losses) isLost(objectID string) bool {
	lost, seen := l.lost[objectID]
	if seen || objectID == "" || l.toLose == 0 {
		return lost
	}
	l.toLose--
	l.lost[objectID] = true
	return true
}

func (l *losses) sample(row Row) (scaled Row, kept bool) {
	key := [2]string{row.ObjectID, row.Type}
	all := l.unsampled[key] + row.Values["requests"]
	l.unsampled[key] = math.Mod(all, l.sampleInterval)
	requests := all - l.unsampled[key]
	row.Values = map[string]float64{"requests": requests, "sampleInterval": l.sampleInterval}
	return row, requests > 0
}
