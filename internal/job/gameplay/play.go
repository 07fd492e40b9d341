// Package gameplay plays a user's scenario: once, in a soak, or at any size for a search.
package gameplay

import (
	"context"
	"encoding/json"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Play is a scenario to play.
type Play struct {
	Game *script.Game
	// Trace, if set, is given the first player's conversation.
	Trace func(line string)
}

// MarshalJSON saves the scenario as it was written.
func (p Play) MarshalJSON() ([]byte, error) { return json.Marshal(p.Game.Scenario) }

// Lasting returns the same play with another steady window.
func (p Play) Lasting(window time.Duration) Play {
	game, scenario := *p.Game, *p.Game.Scenario
	scenario.Duration, game.Scenario, p.Game = scenarios.Duration(window), &scenario, &game
	return p
}

// Play plays the scenario once.
func (p Play) Play(ctx context.Context, recorder *record.Recorder) error {
	_, err := p.play(ctx, recorder, record.Spec{Name: p.Game.Name, RoomsAtOnce: p.Game.Rooms}, p.Game.Players)
	return err
}

// Probe implements limits.Room.
func (p Play) Probe(ctx context.Context, recorder *record.Recorder, name string, players int) (record.Outcome, error) {
	return p.play(ctx, recorder, record.Spec{Name: name, RoomsAtOnce: 1, Probe: true}, players)
}

// playing is a scenario in progress.
type playing struct {
	*script.Game
	trial   *record.Trial
	stage   script.Stage
	players int
	// Of the scenario's rooms at a time, lanes, this machine plays those numbered mine.
	lanes int
	mine  []int
	// series sets this trial's rooms apart from those of others in the run.
	series string

	aftermath *record.Aftermath

	mutex  sync.Mutex
	warned map[string]bool
}

func (p Play) play(ctx context.Context, recorder *record.Recorder, spec record.Spec, players int) (record.Outcome, error) {
	lanes := spec.RoomsAtOnce
	mine, part, err := recorder.ShareOf(lanes)
	if err != nil {
		return record.Outcome{}, err
	}
	spec.RoomsAtOnce, spec.PlayersAtOnce, spec.JoinsPerSecond = len(mine), len(mine)*players, part*cast.JoinsPerSecond(p.Game.JoinRate)
	spec.Rolling, spec.Checks = p.Game.Until != nil, []string{"awake-alone", "not-hibernating", "stall", swarm.StarvedPlayer, swarm.Crosstalk}
	return recorder.Trial(ctx, spec, func(ctx context.Context, trial *record.Trial) error {
		g := &playing{
			Game: p.Game, trial: trial, players: players, lanes: lanes, mine: mine, series: trial.NextSeries(), warned: map[string]bool{},
			stage: script.Stage{Site: trial.Site, Client: trial.NewClient(), Seed: trial.Seed, Trace: p.Trace},
		}
		g.aftermath = trial.NewAftermath(g.linger())
		defer g.stage.Client.CloseIdleConnections()
		trial.Say("%s of %s joining", format.Plural(spec.RoomsAtOnce, "room"), format.Plural(players, "player"))
		if match := p.Game.Match; match != nil && !spec.Probe {
			played := &estimator.Played{MatchesPerDay: match.PerDay, MatchSeconds: match.Length.Seconds(), WakeSeconds: estimator.DefaultWakeSeconds}
			trial.Update(func(result *runs.Result) { result.Played = played })
		}
		if spec.Rolling {
			g.playMatches(ctx)
		} else {
			g.playTogether(ctx)
		}
		g.aftermath.Finish(ctx)
		recordLeftBehind(trial)
		return nil
	})
}

// room is one room of the scenario.
type room struct {
	*swarm.Room
	table *script.Table
	name  string
}

func (g *playing) open(ctx context.Context, number int) room {
	name := g.trial.RoomName(g.series, number+1)
	table := g.Seat(g.stage, name, number*g.players, g.players)
	table.SetUp(ctx)
	spec := table.Spec()
	if len(g.Stages) > 0 && !g.trial.Spec.Probe {
		for seat := range spec.Seats {
			spec.Seats[seat].Stays = staysOf(g.Stages, seat, g.length())
		}
	}
	return room{g.trial.Open(spec), table, name}
}

func (g *playing) length() time.Duration { return time.Duration(g.Duration) }

func each[T any](items []T, do func(i int, item T)) {
	var all sync.WaitGroup
	for i, item := range items {
		all.Go(func() { do(i, item) })
	}
	all.Wait()
}

// setUpsAtOnce keeps the making of many rooms from being a burst of its own.
const setUpsAtOnce = 8

// playTogether fills every room, and then gives them one steady window.
func (g *playing) playTogether(ctx context.Context) {
	rooms := make([]room, g.trial.Spec.RoomsAtOnce)
	var opening errgroup.Group
	opening.SetLimit(setUpsAtOnce)
	for i, number := range g.mine {
		opening.Go(func() error { rooms[i] = g.open(ctx, number); return nil })
	}
	_ = opening.Wait()
	var in atomic.Int64
	each(rooms, func(_ int, r room) { in.Add(int64(r.Join(ctx))) })

	if staged := len(g.Stages) > 0; (in.Load() > 0 || staged) && ctx.Err() == nil {
		g.trial.Say("playing for %s", g.length())
		// The last joins' traffic is let pass first.
		start := netloop.Now().Add(250 * time.Millisecond)
		g.trial.Steady(ctx, start, g.length(), func() { each(rooms, func(_ int, r room) { r.Play(ctx, start, g.length()) }) })
	}
	each(rooms, func(_ int, r room) { r.AwaitAnswers(ctx) })
	occupied := g.lookAtOccupied()
	reports := make([]swarm.Report, len(rooms))
	each(rooms, func(i int, r room) { reports[i] = r.Finish() })
	vigil := g.watch(ctx, everything)
	for i, r := range rooms {
		var own *record.Vigil
		own, vigil = vigil.Split(r.table.Owns)
		g.record(ctx, r, reports[i], own, occupied)
	}
	g.judge(ctx, vigil, "", occupied, reports[0])
}

// playMatches has each lane play one match after another, in fresh rooms, until the time is up.
func (g *playing) playMatches(ctx context.Context) {
	start := netloop.Now()
	inTime, stop := context.WithTimeout(ctx, g.length())
	defer stop()
	var watching sync.WaitGroup
	var completed atomic.Bool
	g.trial.Steady(ctx, start, g.length(), func() {
		each(g.mine, func(_, lane int) {
			for number := lane; inTime.Err() == nil; number += g.lanes {
				r := g.open(inTime, number)
				if r.Join(inTime) > 0 {
					r.Play(inTime, netloop.Now(), g.length())
					r.AwaitEnd(ctx)
				} else {
					// A game that refuses everyone must not be hammered.
					record.Sleep(inTime, time.Second)
				}
				r.AwaitAnswers(ctx)
				occupied := g.lookAtOccupied()
				report := r.Finish()
				completed.CompareAndSwap(false, report.Completed)
				watching.Go(func() {
					g.record(ctx, r, report, g.watch(ctx, r.table.Owns), occupied)
					g.aftermath.Sweep()
				})
			}
		})
	})
	watching.Wait()
	if !completed.Load() && ctx.Err() == nil && !g.trial.Spec.Probe {
		g.trial.Find(runs.Finding{Code: record.NoMatchEnded, Severity: runs.SeverityInconclusive, Message: fmt.Sprintf(
			"No match reached its until in %s, so there is none to price. Play for longer, or check until against --trace.", g.length())})
	}
}

func (g *playing) record(ctx context.Context, r room, report swarm.Report, vigil *record.Vigil, occupied occupancy) {
	row := g.trial.Row(report)
	if g.Until != nil {
		row.Completed = &report.Completed
	}
	vigil.Fill(&row, g.trial.Prices)
	if report.Joined > 0 && g.SeesCrosstalk() {
		g.trial.Checked(swarm.Crosstalk)
	}
	g.trial.JudgeLater(r.name, r.table.Owns, "its last player closed", max(g.linger(), soak.Slack(true)))
	g.trial.Record(report, row)
	g.judge(ctx, vigil, r.name, occupied, report)
}
