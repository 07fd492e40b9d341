package job

import (
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/game/benchplay"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/scenarios"
)

// In measure, the soak and a game's own play are these multiples of the sweep's window.
const (
	soakWindows = 5
	gameWindows = 8
	// briefWindows is for both where the fast clock plays whole matches, which show more than a longer window would.
	briefWindows = 3
	// allWindows and the match time are what a game's measure may take in all.
	allWindows = 18
)

func builtInNames() []string { return slices.Sorted(maps.Keys(builtIns)) }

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
func (s Spec) plan(scenario *scenarios.Scenario, budgets budgetPlan, hooks Hooks, secrets *redact.List) (plan, error) {
	if scenario == nil {
		return s.benchPlan(), nil
	}
	compiled, err := s.compile(scenario, hooks, secrets)
	if err != nil {
		return nil, err
	}
	planned := s.gamePlan(newPlayPlan(scenario, compiled, s.MatchTime), budgets)
	if measure, is := planned.(measurePlan); is && compiled.NeedsPreparing() {
		// A game keeps what setup.run captured on its latest site, so two that play at once need one each.
		measure.Soak.survival.Game, err = s.compile(scenario, hooks, secrets)
	}
	return planned, err
}

func (s Spec) compile(scenario *scenarios.Scenario, hooks Hooks, secrets *redact.List) (*script.Game, error) {
	compiled, err := script.Compile(scenario, hooks.LookupEnv, secrets)
	if err != nil {
		return nil, err
	}
	compiled.Trace = hooks.Trace
	compiled.UseBots(s.Bots, hooks.LookupEnv, hooks.Watcher.Say)
	return compiled, nil
}

func (s Spec) benchPlan() plan {
	window := s.window(builtIns[s.BuiltIn].window)
	room := ratesPlan{Rows: s.Rows, Seconds: window.Seconds(), Repeat: 1}
	switch s.Kind {
	case KindRates:
		room.Repeat = s.Repeat
		return room
	case KindSoak:
		soaked := benchplay.Soak{Crowd: s.crowd(), Hurried: window < benchplay.HurriedBelow}
		return s.soak(soaked, s.Lanes, window, nil)
	case KindLimits:
		return s.search(room, UsualFirstPlayers, s.Rows[0].Groups)
	case KindMeasure:
		sweep := s.search(room, UsualFirstPlayers, s.Rows[0].Groups)
		sweep.Gap = 1.25
		sweep.Repeat = 2
		const lanes = 7
		soaked := benchplay.Soak{Crowd: s.crowd(), Hurried: true}
		return measurePlan{Search: sweep, Soak: s.soak(soaked, lanes, soakWindows*window, nil)}
	}
	return builtInPlan{Name: s.BuiltIn, Seconds: window.Seconds(), Crowd: s.crowd()}
}

func (s Spec) gamePlan(play playPlan, budgets budgetPlan) plan {
	written := play.scenario
	window := s.window(time.Duration(written.Duration))
	if s.Disturb != "" {
		return *s.survival(play.game)
	}
	switch s.Kind {
	case KindSoak:
		soak := s.soak(play.game, s.Lanes, window, written)
		soak.whole = &play
		return soak
	case KindLimits:
		search := s.searchGame(play.lasting(window))
		search.budgets = budgets.ofScenario
		return search
	case KindMeasure:
		return s.measureGame(play, window)
	}
	return play.lasting(window)
}

func (s Spec) measureGame(play playPlan, window time.Duration) measurePlan {
	written := play.scenario
	soaked := soakWindows * window
	if s.playsWhole(written) {
		soaked = briefWindows * window
	}
	probed := play.lasting(window)
	probed.brisk = true
	// A game's rooms start small, so the sweep takes longer strides.
	sweep := s.searchGame(probed)
	sweep.Stride = 4
	sweep.Gap = 1.5
	sweep.Repeat = 1
	sweep.isBrief = true
	const lanes = 4
	return measurePlan{
		Game:    new(play.lasting(s.measuredWindow(written))),
		Search:  sweep,
		Soak:    s.soak(play.game, lanes, soaked, written),
		window:  window,
		allowed: allWindows*window + s.MatchTime,
	}
}

// measuredWindow is how long measure plays a scenario as it was written.
func (s Spec) measuredWindow(written *scenarios.Scenario) time.Duration {
	own := time.Duration(written.Duration)
	if s.playsWhole(written) {
		return min(own, briefWindows*s.window(own))
	}
	return min(own, gameWindows*s.window(own))
}

// playsWhole reports whether the fast clock will play the scenario's whole matches.
func (s Spec) playsWhole(written *scenarios.Scenario) bool {
	return written.Match != nil && s.whyNotDisturb() == nil
}

// soak lets a room stay awake for at least the game's own linger, unless the spec has one.
// written is nil for the bench, which is meant to rest at once.
func (s Spec) soak(soaked game.Game, lanes int, length time.Duration, written *scenarios.Scenario) soakPlan {
	linger := localLinger
	if written != nil {
		linger = max(linger, time.Duration(*written.Linger))
	}
	if s.deployed() {
		linger = max(linger, deployedLinger)
	}
	if s.Linger != nil {
		linger = *s.Linger
	}
	plan := soakPlan{
		Game: soaked, Lanes: lanes, Seconds: length.Seconds(), LingerSeconds: linger.Seconds(),
		lingerIsUsual: s.Linger == nil && written != nil && !written.BoundsLinger(),
		rude:          written != nil && !soaked.Traits().NoSockets,
	}
	if written != nil {
		plan.survival = s.survival(soaked)
	}
	return plan
}

func (s Spec) searchGame(play playPlan) searchPlan {
	search := s.search(play, play.scenario.Players, play.scenario.Groups())
	search.Written = play.scenario.Players
	search.takesTurns = play.game.Traits().TakesTurns
	if s.playsWhole(play.scenario) {
		search.weigh = play.weighRoom
	}
	return search
}

// search tries no room that is too small to seat every group.
func (s Spec) search(room prober, usualPlayers int, groups []scenarios.Group) searchPlan {
	fewest := scenarios.FewestPlayers(groups)
	return searchPlan{
		Room:      room,
		Share:     s.Share,
		CommandMs: s.MaxRoundTrip.Seconds() * 1000,
		Least:     max(fewest, s.firstPlayers(usualPlayers)),
		Most:      s.MaxPlayers,
		Repeat:    s.Repeat,
		fewest:    fewest,
	}
}
