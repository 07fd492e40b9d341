package job

import (
	"context"
	"encoding/json"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/scenarios"
)

// playPlan plays a scenario as it was written.
type playPlan struct {
	scenario *scenarios.Scenario
	game     game.Game
	// matchTime is the real time that its whole matches may take.
	matchTime time.Duration
	// matchesEnd is set once they are known to end by themselves. Whether a bot ever returns shows only in play.
	matchesEnd *atomic.Bool
	// brisk is for the probes of measure, whose players join quickly and whose empty rooms are not watched.
	brisk bool
	// timingEnded, which may be nil, is called once the last player has left. Nothing is timed from then on.
	timingEnded func()
}

func newPlayPlan(scenario *scenarios.Scenario, played game.Game, matchTime time.Duration) playPlan {
	p := playPlan{scenario: scenario, game: played, matchTime: matchTime, matchesEnd: &atomic.Bool{}}
	p.matchesEnd.Store(scenario.Until != nil || scenario.Match != nil && scenario.Match.Length == 0)
	return p
}

// MarshalJSON saves the scenario.
func (p playPlan) MarshalJSON() ([]byte, error) { return json.Marshal(p.scenario) }

// lasting returns the same plan with another steady window.
func (p playPlan) lasting(window time.Duration) playPlan {
	p.scenario = new(*p.scenario)
	p.scenario.Duration = scenarios.Duration(window)
	return p
}

func (p playPlan) length() time.Duration { return time.Duration(p.scenario.Duration) }

func (p playPlan) forecast() target.Forecast {
	return p.game.Forecast(p.length()).Times(p.scenario.Rooms)
}

func (p playPlan) forecastProbe(players int) target.Forecast {
	forecast := p.game.Forecast(p.length())
	forecast.Usage = forecast.Usage.Times(float64(players) / float64(max(1, p.scenario.Players)))
	return forecast
}

// traffic is how much the scenario says that the game is played. It is nil without a match.
func (p playPlan) traffic() *estimator.Played {
	match := p.scenario.Match
	if match == nil {
		return nil
	}
	return &estimator.Played{
		MatchesPerDay: match.PerDay, MatchSeconds: match.Length.Seconds(), WakeSeconds: estimator.DefaultWakeSeconds,
	}
}

func (p playPlan) play(ctx context.Context, run *running) error {
	spec := record.TrialSpec{Name: p.scenario.Name, Played: p.traffic()}
	_, err := p.playRooms(ctx, run, spec, p.scenario.Rooms, p.scenario.Players)
	return err
}

func (p playPlan) probe(ctx context.Context, run *running, spec record.TrialSpec, players int) (record.Outcome, error) {
	return p.playRooms(ctx, run, spec, 1, players)
}

// scenarioTrial is a scenario in progress.
type scenarioTrial struct {
	playPlan
	playing
	// Of the rooms at a time, each with so many players, this machine plays those numbered mine.
	rooms, players int
	mine           []int
	// series sets this trial's rooms apart from those of others in the run.
	series string
}

func (p playPlan) playRooms(
	ctx context.Context, run *running, spec record.TrialSpec, rooms, players int,
) (record.Outcome, error) {
	mine, part, err := run.shareOf(rooms)
	if err != nil {
		return record.Outcome{}, err
	}
	spec.RoomsAtOnce = len(mine)
	spec.PlayersAtOnce = len(mine) * players
	spec.JoinsPerSecond = part * p.joinsPerSecond(players) * float64(max(1, spec.Rush))
	spec.Rolling = p.matchesEnd.Load()
	spec.CountsMatches = spec.Rolling
	spec.Linger = time.Duration(*p.scenario.Linger)
	spec.LingerIsUsual = !p.scenario.BoundsLinger()
	if run.Target.CountsLater() {
		spec.Linger = max(spec.Linger, deployedLinger)
	}
	spec.Checks = []*finding.Kind{
		finding.AwakeAlone, finding.NotHibernating, finding.Stall, finding.StarvedPlayer, finding.Crosstalk,
		finding.LimitCrossed,
	}
	if spec.Played != nil {
		spec.Checks = append(spec.Checks, finding.ObjectOverloaded)
	}
	spec.JoinsInWindow = len(p.scenario.Stages) > 0
	return run.trial(ctx, spec, p.game, func(ctx context.Context, trial playing) error {
		t := scenarioTrial{p, trial, rooms, players, mine, run.nextSeries()}
		if spec.Played != nil {
			p.playWholeAfter(trial)
		}
		t.Say("%s of %s joining", format.Plural(len(mine), "room"), format.Plural(players, "player"))
		if spec.Rolling && !spec.Probe {
			t.playMatches(ctx)
		} else {
			t.playTogether(ctx)
		}
		t.NoteLeftBehind()
		return nil
	})
}

// joinsPerSecond is 0 for all at once.
func (p playPlan) joinsPerSecond(players int) float64 {
	const longestJoiningSeconds = 1.5
	usual := p.game.Traits().JoinsPerSecond
	if p.brisk && p.scenario.JoinRate == 0 {
		return max(usual, float64(players)/longestJoiningSeconds)
	}
	return usual
}

// playWholeAfter has a trial end with the scenario's whole matches, if it has any. p may be nil.
func (p *playPlan) playWholeAfter(trial playing) {
	if p != nil && p.scenario.Match != nil && p.matchTime > 0 {
		trial.Spec.Whole = matchPlan{*p, trial}.play
	}
}

func (t scenarioTrial) openRoom(ctx context.Context, number int) room {
	name := t.run.roomName(t.series, number+1)
	seated := t.seat(ctx, game.Order{Name: name, FirstPlayer: number * t.players, Players: t.players})
	spec := seated.Spec()
	if t.staged() {
		for seat := range spec.Seats {
			spec.Seats[seat].Stays = staysOf(t.scenario.Stages, seat, t.length())
		}
	}
	opened := t.open(seated, spec)
	opened.Story.TakesTurns = t.playPlan.game.Traits().TakesTurns
	return opened
}

func (t scenarioTrial) staged() bool { return len(t.scenario.Stages) > 0 && !t.Spec.Probe }

func (t scenarioTrial) departure() record.Departure {
	if t.brisk {
		return record.Departure{}
	}
	return record.Departure{How: "the last player left", Linger: t.Spec.Linger}
}

// setUpsAtOnce keeps the making of many rooms from being a burst of its own.
const setUpsAtOnce = 8

// playTogether fills every room, and then gives them one steady window.
func (t scenarioTrial) playTogether(ctx context.Context) {
	rooms := make([]room, len(t.mine))
	var opening errgroup.Group
	opening.SetLimit(setUpsAtOnce)
	for i, number := range t.mine {
		opening.Go(func() error {
			rooms[i] = t.openRoom(ctx, number)
			return nil
		})
	}
	_ = opening.Wait()
	var anyStarted atomic.Bool
	sideBySide(rooms, func(r room) { anyStarted.CompareAndSwap(false, r.start(ctx)) })
	joined := time.Now()
	sideBySide(rooms, func(r room) { t.awaitPlay(ctx, r) })
	t.run.waited += time.Since(joined)
	if (anyStarted.Load() || t.staged()) && ctx.Err() == nil {
		t.Say("playing for %s", t.length())
		// The last joins' traffic is let pass first.
		start := netloop.Now().Add(250 * time.Millisecond)
		if t.Spec.Probe && t.Spec.Profile == "" {
			rooms = t.playProbe(ctx, rooms[0], start)
		} else {
			inTime, stop := context.WithDeadline(ctx, start.Add(t.length()).Time())
			defer stop()
			t.Steady(ctx, start, t.length(), func() { rooms = t.playWindow(ctx, inTime, rooms, start, t.length()) })
		}
	}
	sideBySide(rooms, func(r room) { r.AwaitAnswers(ctx) })
	occupied := t.Occupied()
	sideBySide(rooms, func(r room) { r.Finish(ctx, t.departure()) })
	t.wrapUp(ctx, occupied)
}

// wrapUp is for when the last player has left.
func (t scenarioTrial) wrapUp(ctx context.Context, occupied []meter.Object) {
	if t.timingEnded != nil {
		t.timingEnded()
	}
	if !t.brisk {
		t.CheckTheRest(ctx, occupied)
	}
}

// playWindow returns the rooms that are still in play afterwards. One whose match ends makes way for others.
func (t scenarioTrial) playWindow(
	ctx, inTime context.Context, rooms []room, start netloop.Instant, length time.Duration,
) []room {
	door := t.newDoor()
	var lanes sync.WaitGroup
	for i, r := range rooms {
		lanes.Go(func() {
			r.Play(inTime, start, length)
			if t.Spec.Probe {
				t.CountObjects()
			}
			if !r.Completed() || t.staged() {
				return
			}
			t.matchesEnd.Store(true)
			t.CountMatches()
			r.Finish(ctx, t.departure())
			rooms[i] = room{}
			t.playLanes(ctx, inTime, door, t.mine[i:i+1], 1)
		})
	}
	lanes.Wait()
	return slices.DeleteFunc(rooms, func(r room) bool { return r.Room == nil })
}

// playMatches has each lane play one match after another, in fresh rooms, until the time is up.
func (t scenarioTrial) playMatches(ctx context.Context) {
	inTime, stop := context.WithTimeout(ctx, t.length())
	defer stop()
	t.Steady(ctx, netloop.Now(), t.length(), func() { t.playLanes(ctx, inTime, t.newDoor(), t.mine, 0) })
	t.wrapUp(ctx, nil)
}

// playLanes plays until inTime ends, in lanes that have each had so many matches already.
func (t scenarioTrial) playLanes(ctx, inTime context.Context, door door, lanes []int, played int) {
	always := func(int) bool { return true }
	inLanes(inTime, lanes, time.Second, always, func(lane, round int) bool {
		round += played
		due := time.Now()
		filled := door.enter(inTime)
		queued := time.Since(due)
		r := t.openRoom(inTime, round*t.rooms+lane)
		r.Story.Queued = queued
		started := r.start(inTime)
		filled()
		r.Story.Unfilled = round == 0 && inTime.Err() != nil
		if started {
			r.Play(inTime, netloop.Now(), t.length())
			// A later room may simply have been in its countdown when the time was up.
			hadTime := round == 0 && ctx.Err() == nil || r.Completed()
			r.Story.NeverBegan = hadTime && r.AwaitsAnnouncement()
		}
		r.Finish(ctx, t.departure())
		return started && !r.BotBroke()
	})
}
