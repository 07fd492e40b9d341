package swarm

import (
	"context"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/badlink"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

const (
	// JoinTimeout is how long a player waits to be let in.
	JoinTimeout = 30 * time.Second

	firstBackoff = 250 * time.Millisecond
	maxBackoff   = 4 * time.Second

	notLetIn = "timed out waiting to be let in"
)

// attempt is a player's current try at getting in.
type attempt struct {
	due, upgradedAt    netloop.Instant
	timings            wsclient.Timings
	compressed, everIn bool
	// timer is the wait before dialling, and then the wait to be let in.
	timer      *netloop.Timer
	cancelDial context.CancelFunc
	failures   int
	// refusal is why the player itself gave up on an open connection.
	refusal string
	// turnedAway is why the last try at coming back failed, or why the room then closed the connection.
	turnedAway string
	luck       *luck
}

func (a *attempt) abandon() {
	a.timer.Stop()
	if a.cancelDial != nil {
		a.cancelDial()
		a.cancelDial = nil
	}
}

func (p *Player) joinAt(due netloop.Instant) {
	p.leaving = false
	p.moveTo(stateJoining)
	p.joining.timer = p.Loop().At(due, p.dial)
}

// retry waits for a random time that doubles with each failure, so that players do not return as one.
func (p *Player) retry() {
	p.joining.timer = p.Loop().At(p.Loop().Now().Add(p.backoff()), p.dial)
}

func (p *Player) dial(due netloop.Instant) {
	if p.waitsForInvitation() {
		return
	}
	if p.Pilot != nil {
		p.takeOff(due)
		return
	}
	ctx, cancel := context.WithCancel(context.Background())
	p.tellOfDial()
	p.joining.due = due
	p.joining.cancelDial = cancel
	p.joining.refusal = ""
	p.dialAside(ctx, p.connect, func(handshake *wsclient.Handshake, err error) {
		p.joining.abandon()
		p.dialled(handshake, err)
	})
}

// dialAside calls connect off the loop, and then dialled on it unless ctx has ended.
func (p *Player) dialAside(
	ctx context.Context, connect func(context.Context) (*wsclient.Handshake, error),
	dialled func(*wsclient.Handshake, error),
) {
	p.room.loop.pace.requests++
	p.room.swarm.dials.Go(func() {
		handshake, err := connect(ctx)
		posted := p.Loop().Post(func() {
			p.room.loop.pace.requests--
			if ctx.Err() == nil {
				dialled(handshake, err)
			} else if err == nil {
				handshake.Discard()
			}
		})
		if !posted && err == nil {
			handshake.Discard()
		}
	})
}

// connect runs off the loop.
func (p *Player) connect(ctx context.Context) (*wsclient.Handshake, error) {
	address, err := p.Address(ctx, p)
	if err != nil {
		return nil, err
	}
	return p.dialAddress(ctx, address)
}

func (p *Player) dialAddress(ctx context.Context, address wsclient.Address) (*wsclient.Handshake, error) {
	if from := p.room.swarm.options.From; len(from) > 0 {
		address.From = from[p.Number%len(from)]
	}
	if p.room.swarm.options.Uncompressed {
		address.Compression = false
	}
	ctx, cancel := context.WithTimeout(ctx, JoinTimeout)
	defer cancel()
	return wsclient.Dial(ctx, address)
}

// attach puts a new connection on the loop, behind the player's link.
func (p *Player) attach(handshake *wsclient.Handshake, handler wsclient.Handler) (*wsclient.Conn, error) {
	var link wsclient.Link
	if p.Role.Link != nil {
		link = badlink.New(p.Loop(), *p.Role.Link, p.luck().link)
	}
	conn, err := handshake.Attach(&p.room.loop.scratch, handler, link)
	if err != nil {
		return nil, err
	}
	p.room.connected++
	p.room.report.Connections++
	if p.room.spec.IgnoresCloses {
		conn.IgnoreClose()
		p.room.stubborn = append(p.room.stubborn, conn)
	}
	p.heardAt = p.Loop().Now()
	p.joining.upgradedAt = p.heardAt
	p.joining.timings = handshake.Timings
	p.joining.compressed = handshake.Compressed
	return conn, nil
}

func (p *Player) dialled(handshake *wsclient.Handshake, err error) {
	if err == nil {
		p.conn, err = p.attach(handshake, (*connection)(p))
	}
	if err != nil {
		p.joinFailed(wsclient.Reason(err), true)
		p.room.changed()
		return
	}
	p.joining.timer = p.Loop().At(p.heardAt.Add(JoinTimeout), func(netloop.Instant) {
		p.Refuse(notLetIn)
	})
	conn := p.conn
	p.startKeepalive()
	p.Protocol.Opened(p)
	conn.ReadEarly()
}

// Admit records that the room has let the player in. Later calls on the same connection do nothing.
func (p *Player) Admit() {
	if p.state == stateIn || p.leaving || p.joining.refusal != "" {
		return
	}
	p.joining.timer.Stop()
	if p.state == stateAway {
		p.tally.joins.Reconnects++
	} else {
		p.countJoin()
	}
	p.seen.present(p.heardAt)
	p.moveTo(stateIn)
	p.loss.last = notLost
	p.joining.turnedAway = ""
	p.welcomedAfterRestart()
	p.LookAtInvitation()
	p.room.changed()
}

func (p *Player) countJoin() {
	p.tally.joins.OK++
	if p.joining.compressed {
		p.tally.joins.Compressed++
	}
	h := &p.tally.histograms
	timings := p.joining.timings
	h[joinMs].Record(milliseconds(p.heardAt.Sub(p.joining.due)))
	if timings.TLS > 0 {
		h[tlsMs].Record(milliseconds(timings.TLS))
	}
	if p.joining.upgradedAt != 0 {
		h[connectMs].Record(milliseconds(timings.Connect))
		h[upgradeMs].Record(milliseconds(timings.Upgrade))
		h[welcomeMs].Record(milliseconds(p.heardAt.Sub(p.joining.upgradedAt)))
	}
	report := &p.room.report
	if !p.joining.everIn {
		p.joining.everIn = true
		report.Joined++
		if report.Joined == 1 {
			report.FirstJoined = p.heardAt
		}
	}
}

// Refuse records that the room will not let the player in, and closes the connection.
func (p *Player) Refuse(reason string) {
	if p.Pilot != nil && p.state != stateIn {
		p.tellOfRefusal()
		p.Strand(reason)
		return
	}
	if p.state == stateIn || p.conn == nil || p.joining.refusal != "" {
		return
	}
	p.joining.refusal = reason
	if reason != notLetIn {
		p.tellOfRefusal()
	}
	if !p.room.spec.IgnoresCloses {
		p.conn.Close(normalClosure)
		return
	}
	// The room gets the time to close first.
	conn := p.conn
	p.joining.timer.Stop()
	p.joining.timer = p.Loop().At(p.Loop().Now().Add(time.Second), func(netloop.Instant) { closeCleanly(conn) })
}

func (p *Player) joinFailed(reason string, mayRetry bool) {
	p.joining.timer.Stop()
	p.joining.turnedAway = reason
	switch {
	case p.state == stateAway && mayRetry:
		p.joining.failures++
		p.retry()
		return
	case p.state == stateAway:
		p.Flag(finding.PlayersLost, reason)
	default:
		p.effort.refused = true
		p.tally.joins.Failed++
		p.room.loop.census.Failed++
		p.tally.count(p.tally.joins.Refusals, reason)
	}
	p.moveTo(stateOut)
	p.LookAtInvitation()
	if p.Pilot != nil {
		p.room.endIfAllFinished()
	}
}

// explain says why a connection ended, and whether a real client would come back.
func (p *Player) explain(end wsclient.End) (meaning string, reconnect bool) {
	switch {
	case p.joining.refusal != "":
		return p.joining.refusal, true
	case end.By == wsclient.BadFrame:
		return "bad frame", false
	case end.By != wsclient.ByRoom:
		return "connection dropped", true
	}
	meaning, reconnect = p.Protocol.Closed(end.Code, end.Reason)
	if meaning == "" {
		meaning = fmt.Sprintf("closed with %d", end.Code)
		if end.Reason != "" {
			meaning += ": " + end.Reason
		}
	}
	return meaning, reconnect
}
