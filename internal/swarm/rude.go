package swarm

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

const (
	// longestOverlap is how long an old socket is kept for the new one to have a command answered.
	longestOverlap = 2500 * time.Millisecond
	// commotion is the time in which the room tells of a player's coming or going.
	commotion = 300 * time.Millisecond
)

// DropAndReturn resets one player's connection in mid-play, has it come back, and watches how it is then served.
func (r *Room) DropAndReturn(ctx context.Context) Return {
	visit := r.beginVisit(ctx, func(p *Player) {
		p.resetConnections()
		p.comeBack()
	})
	if visit == nil {
		return Return{}
	}
	visit.awaitWelcome(ctx)
	return visit.watch(ctx)
}

// ReturnEarly has one player connect again while its old socket is open, as after a change of network. The old one
// closes a little later. It then watches how the player is served.
func (r *Room) ReturnEarly(ctx context.Context) Return {
	old := &oldSocket{}
	visit := r.beginVisit(ctx, func(p *Player) {
		p.giveUpSocket(old)
		p.comeBack()
	})
	if visit == nil {
		return Return{}
	}
	p := visit.player
	visit.awaitWelcome(ctx)
	r.pause(ctx, commotion)
	r.poll(ctx, longestOverlap, func() bool { return !p.In() || p.seen.asked == 0 || visit.sinceReturn().answered > 0 })
	r.Do(func([]*Player) { closeCleanly(old.conn) })
	r.poll(ctx, time.Second, func() bool { return old.ended })
	// A room may refuse a second connection, and take the player once the first has gone.
	r.Do(func([]*Player) {
		if !p.isConnected() && !p.flight.finished && !r.over {
			p.comeBack()
		}
	})
	visit.awaitWelcome(ctx)
	seen := visit.watch(ctx)
	seen.Early = true
	return seen
}

// giveUpSocket leaves the player without a connection, and its newest one open.
func (p *Player) giveUpSocket(old *oldSocket) {
	if p.Pilot == nil {
		old.conn = p.conn
		old.conn.HandTo(old)
		p.ended(wsclient.End{By: wsclient.ByPlayer})
		return
	}
	for _, line := range slices.Backward(p.flight.lines) {
		if line.conn != nil {
			old.conn = line.conn
			old.conn.HandTo(old)
			(*lineEvents)(line).Ended(wsclient.End{By: wsclient.ByPlayer, Code: noCloseFrame})
			break
		}
	}
	p.resetConnections()
}

// oldSocket hears a connection that its player has given up.
type oldSocket struct {
	conn  *wsclient.Conn
	ended bool
}

func (*oldSocket) Wire(int)                   {}
func (*oldSocket) Message([]byte, bool) error { return nil }
func (o *oldSocket) Ended(wsclient.End)       { o.ended = true }

// comeBack has a player who has no connection start afresh at returning.
func (p *Player) comeBack() {
	p.joining.abandon()
	p.joining.failures = 0
	p.joining.turnedAway = ""
	p.moveTo(stateAway)
	p.retry()
}

// noWelcome stands for the refusal of a room that takes the socket and does not let the player in.
const noWelcome = "no message that matches joined"

// refusalOfReturn is why a player who tries to come back is not in, worded alike for all players and rooms.
func (p *Player) refusalOfReturn() string {
	switch {
	case p.state == stateIn:
		return ""
	case p.joining.turnedAway == "" && p.isConnected():
		return noWelcome
	}
	names := strings.NewReplacer(p.room.spec.Name, "{room}", p.ID, "{player}")
	return names.Replace(p.tally.redact(p.joining.turnedAway))
}

// ResetGhosts ends the sockets whose close frames were left unanswered.
func (r *Room) ResetGhosts() {
	r.Do(func([]*Player) {
		for _, conn := range r.stubborn {
			if conn.LeftOpen() {
				conn.Reset()
			}
		}
	})
}

// reportRudeness counts the ghosts, and takes out of a rude room's report what the rudeness itself may have caused.
func (r *Room) reportRudeness() {
	open := slices.DeleteFunc(slices.Clone(r.stubborn), func(conn *wsclient.Conn) bool { return !conn.LeftOpen() })
	r.report.Ghosts = len(open)
	if !r.spec.Rude {
		return
	}
	for _, kind := range []*finding.Kind{finding.PlayersLost, finding.StarvedPlayer, finding.StepFailed} {
		delete(r.report.Flags, kind)
	}
	r.report.Stalls = nil
	r.report.Ignored = 0
	r.report.JudgedWaits = false
}

// poll waits for done, which runs on the loop, for at most so long. It ends early with the match.
func (r *Room) poll(ctx context.Context, longest time.Duration, done func() bool) {
	// Most messages do not wake a waiter.
	const lookEvery = 50 * time.Millisecond
	ended := false
	for deadline := netloop.Now().Add(longest); !ended && netloop.Now() < deadline && ctx.Err() == nil; {
		r.await(ctx, netloop.Now().Add(lookEvery), func() bool {
			ended = ended || r.over || done()
			return ended
		})
	}
}

func (r *Room) pause(ctx context.Context, length time.Duration) {
	r.poll(ctx, length, func() bool { return false })
}
