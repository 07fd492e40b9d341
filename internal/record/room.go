package record

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target/claims"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// Room is a room in play. Every plan ends it in the one way, with Finish.
type Room struct {
	*swarm.Room
	// Story is for the plan to fill in before Finish.
	Story judge.Story

	trial   *Trial
	name    string
	claims  *claims.Set
	awaited bool
}

// Departure says how a room's players go, and what the room is then held to.
type Departure struct {
	// Leave makes them go. If it is nil they close their connections.
	Leave func()
	// How completes "the room was awake after…". If it is empty, the room's usage is read and not checked for a leak.
	How string
	// Linger is how long the room may then stay awake.
	Linger time.Duration
	// Silent is set if Leave keeps the sockets open. They are reset once the room has been watched.
	Silent bool
	// Resets is set if Leave ends the connections with a TCP reset.
	Resets bool
	// Dropped is set if a connection was reset earlier, in mid-play.
	Dropped bool
	// SilenceTimeout is how long the room keeps a silent socket, or 0 if that is not known. A room that is not told of
	// a reset learns of it only then.
	SilenceTimeout time.Duration
	// Ending names the way of leaving in a soak's table.
	Ending string
}

// Open seats a room's players. The objects that names owns are the room's.
func (t *Trial) Open(spec swarm.RoomSpec, names *claims.Set) *Room {
	t.Update(func(result *runs.Result) {
		t.firstRoom = cmp.Or(t.firstRoom, spec.Name)
		result.Rooms++
		result.Players += len(spec.Seats)
	})
	t.claims().Enter(names)
	t.recorder.Watcher.Room(runs.Room{Name: spec.Name, Players: len(spec.Seats)}, false)
	return &Room{Room: t.Swarm.Open(spec), trial: t, name: spec.Name, claims: names}
}

// AwaitAnswers gives the room a few seconds for what it still owes its players. Only the first call waits.
func (r *Room) AwaitAnswers(ctx context.Context) {
	if !r.awaited {
		r.awaited = true
		r.AwaitEnd(ctx)
		r.Room.AwaitAnswers(ctx)
	}
}

// Finish returns once the players have left. The empty room is then watched, judged and saved, after which the
// channel is closed. The trial waits for that itself, so a plan need not.
func (r *Room) Finish(ctx context.Context, departure Departure) (saved <-chan struct{}) {
	r.AwaitAnswers(ctx)
	var occupied []meter.Object
	checksHibernation := slices.Contains(r.trial.Spec.Checks, finding.NotHibernating)
	if (checksHibernation || departure.Resets) && r.trial.drainMeter() == nil {
		occupied, _ = r.trial.Site.Meter().Objects(r.objectIDs())
	}
	connected := r.Connected()
	leaving := time.Now()
	closesThrown := r.trial.Site.Meter().Totals().CloseExceptions
	if departure.Leave != nil {
		departure.Leave()
	} else {
		r.Leave()
	}
	left := time.Now()
	var report swarm.Report
	if !departure.Silent {
		report = r.Room.Finish()
	}
	done := make(chan struct{})
	r.trial.finishing.Go(func() {
		defer close(done)
		defer r.trial.releaseClaims(r.claims)
		stays := r.watchEmpty(ctx, departure)
		if departure.Silent {
			r.Reset()
			report = r.Room.Finish()
		}
		r.save(report, departure, stays, judge.Turnout(report, r.Story, occupied, left))
		r.checkCloses(report, leaving, closesThrown)
		r.awaitCount(report, departure, left)
		if departure.How == "" || ctx.Err() != nil {
			return
		}
		if report.Ghosts > 0 {
			r.trial.leaks.noteGhosts(r.name)
			departure.How += " and a client had left the room's close unanswered"
		}
		missedADrop := departure.Dropped && judge.MissedAReset(nil, stays, report.Connections)
		if missedADrop || departure.Resets && judge.MissedAReset(occupied, stays, connected) {
			r.trial.leaks.excuse(stays)
		} else {
			r.trial.leaks.check(stays, departure)
		}
		if checksHibernation {
			r.trial.checkHibernation(occupied, r.name, report)
		}
	})
	return done
}

// checkCloses is given the time at which the players began to leave, and how often close handlers had thrown by then.
func (r *Room) checkCloses(report swarm.Report, leaving time.Time, thrownBefore int) {
	site := r.trial.Site
	// A step of a search may well be too busy to answer.
	if platform := site.Platform(); platform == nil || !platform.LeavesClosesToRooms() || r.trial.Spec.Probe {
		return
	}
	r.trial.keep(judge.Closes(judge.Goodbyes{
		Report: report, Threw: site.Meter().Totals().CloseExceptions > thrownBefore, Delay: site.Meter().Delay(leaving),
	}))
}

func (r *Room) objectIDs() []string { return r.trial.Site.Meter().Claimed(r.claims) }

// watchEmpty returns what the room's objects did after its players left.
func (r *Room) watchEmpty(ctx context.Context, departure Departure) []judge.Stay {
	switch {
	case departure.How == "":
		return r.trial.settle(ctx, r.objectIDs)
	case departure.Silent && r.trial.recorder.Target.CountsLater():
		// The sockets outstay the allowance, so that a room that keeps them shows in the analytics.
		clock.Sleep(ctx, departure.Linger+departure.Linger/10)
		return nil
	}
	return r.trial.watchAlone(ctx, r.objectIDs, r.name, departure.Linger)
}

// maxStalls bounds the stalls that a result keeps.
const maxStalls = 500

// save adds the room to the result, with its findings.
func (r *Room) save(report swarm.Report, departure Departure, stays []judge.Stay, turnout runs.Turnout) {
	t := r.trial
	row := r.row(report, departure, stays)
	t.recorder.journal.AddRoom(t.Spec.Name, row)
	t.recorder.Watcher.Room(row, true)
	t.Update(func(result *runs.Result) {
		result.Turnout = result.Turnout.Plus(turnout)
		result.Steady.PlayerSeconds += report.Steady.PlayerSeconds
		result.Steady.Ticks += report.Steady.Ticks
		if report.Name == t.firstRoom {
			t.seating.Groups = report.Attendance
		}
		t.askedTicks = max(t.askedTicks, report.AskedTicks)
		if report.Joined > 0 {
			// A room that had no player would make the others look cheap.
			result.Steady.RoomSeconds += report.Steady.RoomSeconds
			t.lastPlayed = report
		}
		if t.countsMatches() && !t.Spec.Probe {
			result.Matches = withMatch(result.Matches, report.Completed)
		}
		for _, stall := range report.Stalls[:min(len(report.Stalls), maxStalls-len(result.Stalls))] {
			result.Stalls = append(result.Stalls, runs.Stall{
				Room: report.Name, AtSeconds: t.recorder.Since(stall.Start.Time()),
				Ms: float64(stall.End.Sub(stall.Start).Milliseconds()), Players: stall.Players,
			})
		}
	})
	t.keep(judge.Room(report, r.Story, row.Usage, t.recorder.Prices))
	t.KeepInvariants(report, "its match", "")
}

// withMatch returns a new count, since a snapshot may hold the old one.
func withMatch(sofar *runs.Matches, completed bool) *runs.Matches {
	matches := *cmp.Or(sofar, &runs.Matches{})
	if completed {
		matches.Completed++
	} else {
		matches.CutShort++
	}
	return &matches
}

func (r *Room) row(report swarm.Report, departure Departure, stays []judge.Stay) runs.Room {
	row := runs.Room{
		Name: report.Name, Players: report.Players, Joined: report.Joined, Ending: departure.Ending,
		TicksPerSecond: report.TicksPerSecond, FramesPerSecond: report.FramesPerSecond,
	}
	if report.Joined > 0 {
		row.AtSeconds = r.trial.recorder.Since(report.FirstJoined.Time())
		row.PlayedSeconds = report.LastLeft.Sub(report.FirstJoined).Round(time.Millisecond).Seconds()
	}
	if r.trial.countsMatches() {
		row.Completed = &report.Completed
	}
	for _, restart := range r.Story.Restarts {
		row.Restarts = append(row.Restarts, restart.Restart)
	}
	if len(stays) == 0 {
		return row
	}
	var whole, alone estimator.Usage
	var longest float64
	for _, stay := range stays {
		whole = whole.Plus(stay.Usage)
		alone = alone.Plus(stay.Alone)
		longest = max(longest, stay.Alone.AwakeSeconds)
	}
	row.Usage = &whole
	if departure.How != "" {
		row.AwakeAloneSeconds = new(math.Floor(longest*1000) / 1000)
		row.AloneCostUSD = new(r.trial.recorder.Prices.ListCost(alone))
	}
	return row
}

// checkHibernation takes objects as they were while their players were still connected.
func (t *Trial) checkHibernation(occupied []meter.Object, room string, report swarm.Report) {
	for _, object := range occupied {
		judgement := judge.Hibernation(object, room, report, t.recorder.Prices)
		t.mutex.Lock()
		if t.notHibernating[object.Class] {
			judgement.Findings = nil
		} else if len(judgement.Findings) > 0 {
			t.notHibernating[object.Class] = true
		}
		t.mutex.Unlock()
		t.keep(judgement)
	}
}
