package swarm

import (
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const (
	// A wait is a stall when it is this long, and this many times what the room usually takes.
	shortestStall = 400 * time.Millisecond
	stallFactor   = 4
	maxStalls     = 200
)

// Stall is a time in which a room kept its players waiting.
type Stall struct {
	Start, End netloop.Instant
	Players    int
}

// stallWatch finds a room's stalls in its players' waits: for frames where every
// tick must send one, and otherwise for answers.
type stallWatch struct {
	usual time.Duration
	// open is the stall that players are still reporting.
	open Stall
}

func (p *Player) waited(from, to netloop.Instant) {
	room := p.room
	watch := &room.stalls
	wait := to.Sub(from)
	if p.Role.Link != nil || from < room.excusedUntil || from < room.loop.frozenUntil {
		return
	}
	// The usual wait moves in small steps: a room that is always slow is not stalling, and one stall barely moves it.
	limit := max(shortestStall, stallFactor*watch.usual)
	watch.usual += (min(wait, limit) - watch.usual) / time.Duration(8*max(1, room.in))
	if wait < limit {
		return
	}
	// A wait that lies mostly after the open stall starts a new one.
	if middle := from.Add(wait / 2); middle >= watch.open.End {
		room.closeStall()
		watch.open = Stall{Start: from, End: to}
	}
	watch.open.Start, watch.open.End = min(watch.open.Start, from), max(watch.open.End, to)
	if p.seen.stalledUntil <= watch.open.Start {
		watch.open.Players++
	}
	p.seen.stalledUntil = to
}

func (r *Room) closeStall() {
	stall := r.stalls.open
	r.stalls.open = Stall{}
	// Every player hears every tick, so a gap that few of them saw is theirs and not the room's.
	few := r.spec.FrameEveryTick && 2*stall.Players <= r.judged()
	if stall.Players > 0 && !few && len(r.report.Stalls) < maxStalls {
		r.report.Stalls = append(r.report.Stalls, stall)
	}
}

// judged counts the players whose waits say something about the room.
func (r *Room) judged() (count int) {
	for _, p := range r.players {
		if p.Role.Link == nil && p.seen.frames > 0 {
			count++
		}
	}
	return count
}

// findStarved flags players who were served far worse than the rest of their room.
func (r *Room) findStarved() {
	const fewestCommands, shortestPresence = 3, 2 * time.Second
	judged := slices.DeleteFunc(slices.Clone(r.players), func(p *Player) bool {
		return p.Role.Link != nil || p.state != stateIn || p.seen.presentFor < shortestPresence ||
			!r.spec.FrameEveryTick && p.seen.asked < fewestCommands
	})
	r.report.JudgedWaits = len(judged) > 0
	served := make([]float64, len(judged))
	for i, p := range judged {
		served[i] = float64(p.seen.frames) / p.seen.presentFor.Seconds()
		if !r.spec.FrameEveryTick {
			served[i] = p.meanWait(r.window.end).Seconds()
		}
	}
	usual := median(slices.Clone(served))
	for i, p := range judged {
		if r.spec.FrameEveryTick && served[i] < *usual/2 {
			p.Flag(finding.StarvedPlayer, fmt.Sprintf(
				"got %.1f frames a second where the median player got %.1f", served[i], *usual))
		}
		if !r.spec.FrameEveryTick && served[i] > max(shortestStall.Seconds(), stallFactor**usual) {
			p.Flag(finding.StarvedPlayer, fmt.Sprintf("waited %s for an answer where the median player waited %s",
				format.Seconds(served[i]), format.Seconds(*usual)))
		}
	}
}

// meanWait includes the commands that still wait.
func (p *Player) meanWait(now netloop.Instant) time.Duration {
	total := p.seen.waited
	for _, command := range p.pending {
		total += now.Sub(command.due)
	}
	return total / time.Duration(p.seen.asked)
}
