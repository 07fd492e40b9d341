package job

import (
	"context"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/job/gameplay"
	"github.com/roomscope/roomscope/internal/job/limits"
	"github.com/roomscope/roomscope/internal/job/measure"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/scenarios"
)

// plan is something to play. It is saved with the run as JSON.
type plan interface {
	Play(ctx context.Context, recorder *record.Recorder) error
}

// In measure, the soak and a game's own play are these multiples of the sweep's window.
const (
	soakWindows = 5
	gameWindows = 8
)

func builtInNames() []string { return slices.Sorted(maps.Keys(benchplay.BuiltIns)) }

// checkSteps finds the mistakes in a scenario's steps. One that reads a variable can be checked
// only where it is played, since each machine has its own.
func checkSteps(scenario *scenarios.Scenario) error {
	readsVariable := false
	lookupEnv := func(string) (string, bool) {
		readsVariable = true
		return "", false
	}
	_, err := script.Compile(scenario, lookupEnv, &redact.List{})
	if readsVariable {
		return nil
	}
	return err
}

// plan makes the plan of a spec that has been checked. scenario is nil for the bench's players.
func (s Spec) plan(scenario *scenarios.Scenario, hooks Hooks, secrets *redact.List) (plan, error) {
	if scenario == nil {
		return s.benchPlan(), nil
	}
	game, err := script.Compile(scenario, hooks.LookupEnv, secrets)
	if err != nil {
		return nil, err
	}
	return s.gamePlan(gameplay.Play{Game: game, Trace: hooks.Trace}), nil
}

func (s Spec) benchPlan() plan {
	window := s.window(benchplay.BuiltIns[s.BuiltIn])
	room := benchplay.Rates{Rows: s.Rows, Seconds: window.Seconds(), Repeat: 1}
	switch s.Kind {
	case KindRates:
		room.Repeat = s.Repeat
		return room
	case KindSoak:
		game := benchplay.SoakGame{Crowd: s.crowd(), Hurried: window < benchplay.HurriedBelow}
		return s.soak(game, s.Lanes, window, 0)
	case KindLimits:
		return s.search(room, UsualFirstPlayers)
	case KindMeasure:
		sweep := s.search(room, UsualFirstPlayers)
		sweep.Gap = 1.25
		sweep.Repeat = 2
		const lanes = 7
		game := benchplay.SoakGame{Crowd: s.crowd(), Hurried: true}
		return measure.Measure{Search: sweep, Soak: s.soak(game, lanes, soakWindows*window, 0)}
	}
	return benchplay.BuiltIn{Name: s.BuiltIn, Seconds: window.Seconds(), Crowd: s.crowd()}
}

func (s Spec) gamePlan(play gameplay.Play) plan {
	written := play.Game.Scenario
	window := s.window(time.Duration(written.Duration))
	linger := time.Duration(*written.Linger)
	switch s.Kind {
	case KindSoak:
		return s.soak(gameplay.SoakGame{Play: play}, s.Lanes, window, linger)
	case KindLimits:
		return s.search(play.Lasting(window), written.Players)
	case KindMeasure:
		// A game's rooms start small, so the sweep takes longer strides.
		sweep := s.search(play.Lasting(window), written.Players)
		sweep.Stride = 4
		sweep.Gap = 1.5
		sweep.Repeat = 1
		const lanes = 4
		return measure.Measure{
			Game:   new(play.Lasting(min(time.Duration(written.Duration), gameWindows*window))),
			Search: sweep,
			Soak:   s.soak(gameplay.SoakGame{Play: play}, lanes, soakWindows*window, linger),
		}
	}
	return play.Lasting(window)
}

// soak lets a room stay awake for at least the game's linger, unless the spec has a slack of its own.
func (s Spec) soak(game soak.Game, lanes int, length, linger time.Duration) soak.Soak {
	slack := max(soak.Slack(s.deployed()), linger)
	if s.Slack != nil {
		slack = *s.Slack
	}
	return soak.Soak{Game: game, Lanes: lanes, Seconds: length.Seconds(), SlackSeconds: slack.Seconds()}
}

func (s Spec) search(room limits.Room, usualPlayers int) limits.Search {
	return limits.Search{
		Room:      room,
		Share:     s.Share,
		CommandMs: s.MaxRoundTrip.Seconds() * 1000,
		Least:     s.firstPlayers(usualPlayers),
		Most:      s.MaxPlayers,
		Repeat:    s.Repeat,
	}
}
