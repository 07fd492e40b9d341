package swarm

import (
	"context"
	"slices"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// Listener hears of one of a pilot's sockets, on the loop.
type Listener interface {
	Opened(handshake *wsclient.Handshake)
	// Message must not keep data.
	Message(data []byte, binary bool)
	// Ended comes last, also for a socket that never opened.
	Ended(end wsclient.End)
}

// Line is one of a pilot's sockets. It is measured as any player's is.
type Line struct {
	player   *Player
	listener Listener
	// conn is nil until it is open.
	conn   *wsclient.Conn
	cancel context.CancelFunc
	ended  bool
}

// noCloseFrame is the code of a connection that ended without one.
const noCloseFrame = 1006

// IsGoodbye reports whether the room ended a connection, and gave no sign of a fault.
func IsGoodbye(end wsclient.End) bool {
	meaning := meaningOf(end, end.Reason)
	return meaning == closedOnPurpose || meaning == closedWithOwnCode
}

// Connect opens a socket. address runs off the loop.
func (p *Player) Connect(address func() (wsclient.Address, error), listener Listener) *Line {
	ctx, cancel := context.WithCancel(context.Background())
	line := &Line{player: p, listener: listener, cancel: cancel}
	p.whenOnline(func() {
		if line.ended {
			return
		}
		p.flight.lines = append(p.flight.lines, line)
		p.dialAside(ctx, func(ctx context.Context) (*wsclient.Handshake, error) {
			to, err := address()
			if err != nil {
				return nil, err
			}
			return p.dialAddress(ctx, to)
		}, line.dialled)
	})
	return line
}

func (l *Line) dialled(handshake *wsclient.Handshake, err error) {
	p := l.player
	if err == nil {
		l.conn, err = p.attach(handshake, (*lineEvents)(l))
	}
	if err == nil {
		p.flight.open++
		p.flight.everOpen = true
		l.listener.Opened(handshake)
		l.conn.ReadEarly()
		return
	}
	reason := wsclient.Reason(err)
	l.end(wsclient.End{By: wsclient.Dropped, Code: noCloseFrame, Reason: reason})
	if len(p.flight.lines) == 0 {
		p.joining.turnedAway = reason
		if p.state == stateIn && p.flight.everOpen {
			p.moveTo(stateAway)
		}
		p.Pilot.Lost(p)
	}
}

// Send sends a message. It is no command by itself.
func (l *Line) Send(data []byte, binary bool) {
	p := l.player
	if l.conn == nil || p.leaving || !l.conn.Send(data, binary) {
		return
	}
	p.flight.lastUsed = l
	p.countUpload(Command{Data: data, Binary: binary})
	p.room.exchange.sent.keep(p, p.Loop().Now(), data, binary)
}

// Close closes the socket, or gives up opening it.
func (l *Line) Close(code int, reason string) {
	l.endBy(func(conn *wsclient.Conn) { conn.CloseSaying(code, reason) })
}

func (l *Line) endBy(end func(*wsclient.Conn)) {
	if l.conn != nil {
		end(l.conn)
	} else if !l.ended {
		l.end(wsclient.End{By: wsclient.ByPlayer, Code: noCloseFrame})
	}
}

func (l *Line) end(how wsclient.End) {
	l.ended = true
	l.cancel()
	flight := &l.player.flight
	flight.lines = slices.DeleteFunc(flight.lines, func(other *Line) bool { return other == l })
	l.listener.Ended(how)
}

// endLines ends all of a pilot's sockets.
func (p *Player) endLines(end func(*wsclient.Conn)) {
	for _, line := range slices.Clone(p.flight.lines) {
		line.endBy(end)
	}
}

// lineEvents keeps the methods that wsclient calls out of Line's own.
type lineEvents Line

func (l *lineEvents) Wire(bytes int) { (*connection)(l.player).Wire(bytes) }

func (l *lineEvents) Message(data []byte, binary bool) error {
	l.player.flight.lastError = ""
	err := (*connection)(l.player).Message(data, binary)
	if err == nil {
		l.listener.Message(data, binary)
	}
	return err
}

func (l *lineEvents) Ended(end wsclient.End) {
	p := l.player
	p.room.connected--
	p.flight.open--
	p.tally.countClose(end)
	p.countGoodbye(end)
	if end.By == wsclient.BadFrame {
		p.Flag(finding.BadFrame, end.Reason)
	}
	(*Line)(l).end(end)
	// A pilot that closes its own socket may open another, or go on over HTTP.
	if p.flight.open == 0 && (p.leaving || end.By != wsclient.ByPlayer) {
		p.lostLastLine(end)
	} else if p.flight.lastUsed == (*Line)(l) && end.By != wsclient.ByPlayer {
		// Its commands went out on this one, so the room cannot answer them.
		p.GiveUpCommands()
	}
	p.room.changed()
}

func (p *Player) lostLastLine(end wsclient.End) {
	p.GiveUpCommands()
	p.tellOfDisconnection()
	if p.In() {
		p.room.report.LastLeft = p.Loop().Now()
	}
	if p.leaving || p.flight.finished || p.room.matchEnded() && p.state != stateJoining {
		p.moveTo(stateOut)
		return
	}
	p.joining.turnedAway, p.flight.mayReturn = p.explain(end)
	if p.state == stateIn {
		p.noteLoss(end, p.joining.turnedAway)
		p.joining.failures = 0
		if p.room.steering.staysOut {
			p.moveTo(stateOut)
			return
		}
		p.moveTo(stateAway)
	}
	p.Pilot.Lost(p)
}
