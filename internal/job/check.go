package job

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/judge/survival"
	"github.com/roomscope/roomscope/scenarios"
)

// Bounds on a duration: load is always bounded in time.
const (
	shortestRun = 100 * time.Millisecond
	longestRun  = 24 * time.Hour
)

// Check says what is wrong with a spec, if anything. It reads no file or variable and reaches no host,
// so its answer holds on any machine. Run calls it first.
func (s Spec) Check() error {
	if err := cmp.Or(s.checkKind(), s.checkPlayers(), s.checkWhere(), s.checkRecording(), s.checkShard()); err != nil {
		return err
	}
	if s.MatchTime != 0 {
		if err := quantity.Between("match-time", s.MatchTime, time.Second, time.Hour); err != nil {
			return fmt.Errorf("%w, or 0", err)
		}
	}
	scenario, err := s.scenario()
	if err != nil {
		return err
	}
	if _, err := s.budgets(scenario); err != nil {
		return err
	}
	if err := s.checkSeats(scenario); err != nil || scenario == nil {
		return err
	}
	return checkSteps(scenario)
}

// checkKind checks the settings that only some kinds of job have.
func (s Spec) checkKind() error {
	switch s.Kind {
	case KindPlay:
		return s.checkPlay()
	case KindRates:
		return s.checkRates()
	case KindSoak:
		return s.checkSoak()
	case KindLimits:
		return cmp.Or(s.checkSearch(), quantity.Between("repeat", s.Repeat, 1, 20))
	case KindMeasure:
		return s.checkSearch()
	}
	return fmt.Errorf("there is no job %q", s.Kind)
}

func (s Spec) checkPlay() error {
	switch {
	case s.HasScenario():
		return nil
	case !slices.Contains(builtInNames(), s.BuiltIn):
		return unknownScenario(s.BuiltIn)
	case s.Shard != nil:
		return fmt.Errorf("--shard does not go with %s, whose rooms are too few to share", s.BuiltIn)
	}
	return nil
}

func (s Spec) checkRates() error {
	const mostRows = 500
	switch {
	case s.HasScenario():
		return errors.New("rates plays the bench, so it takes no scenario")
	case len(s.Rows) == 0 || len(s.Rows) > mostRows:
		return fmt.Errorf("a table has 1 to %d rows, not %d", mostRows, len(s.Rows))
	}
	return quantity.Between("repeat", s.Repeat, 1, 100)
}

func (s Spec) checkSoak() error {
	if err := quantity.Between("lanes", s.Lanes, 1, 1000); err != nil {
		return err
	}
	if err := s.checkDisturb(); err != nil || s.Linger == nil {
		return err
	}
	return quantity.Between("slack", *s.Linger, 100*time.Millisecond, time.Hour)
}

func (s Spec) checkDisturb() error {
	switch {
	case s.Disturb == "":
		return nil
	case !slices.Contains(survival.Kinds, s.Disturb):
		return fmt.Errorf("--disturb %s is unknown; choose from %s",
			quantity.Quote(s.Disturb), strings.Join(survival.Kinds, ", "))
	case !s.HasScenario():
		return NeedsScenario("--disturb")
	case s.Shard != nil:
		return errors.New("--disturb plays one room at a time, so it does not go with --shard or --agents")
	}
	if err := s.whyNotDisturb(); err != nil {
		return fmt.Errorf("--disturb cannot be done: %w", err)
	}
	return nil
}

func (s Spec) checkSearch() error {
	if !s.HasScenario() && len(s.Rows) != 1 {
		return fmt.Errorf("a search of the bench takes one row, not %d", len(s.Rows))
	}
	first := s.firstPlayers(UsualFirstPlayers)
	err := cmp.Or(
		quantity.Between("max-players", s.MaxPlayers, 1, scenarios.MaxPlayersInRoom),
		quantity.Between("start", first, 1, scenarios.MaxPlayersInRoom),
		quantity.Between("target", s.Share, 0.01, 1),
	)
	if err == nil && first > s.MaxPlayers {
		return fmt.Errorf("--start is %d, and --max-players only %d; lower the one or raise the other",
			first, s.MaxPlayers)
	}
	return err
}

// checkPlayers checks who plays, and for how long.
func (s Spec) checkPlayers() error {
	for _, row := range s.Rows {
		// A search chooses its own sizes, so whether a crowd fits is for checkSeats to say.
		crowd := row.Crowd
		row.Crowd = scenarios.Crowd{}
		if err := row.Check(); err != nil {
			return fmt.Errorf("--%w", err)
		}
		if err := checkCrowd(crowd); err != nil {
			return err
		}
	}
	if s.Crowd != nil && s.HasScenario() {
		return errors.New("--crowd does not go with a scenario file, which has groups and joinRate of its own")
	}
	if err := checkCrowd(s.crowd()); err != nil {
		return err
	}
	switch {
	case s.Duration != nil:
		return quantity.Between("duration", *s.Duration, shortestRun, longestRun)
	case s.Kind != KindPlay:
		return fmt.Errorf("%s needs --duration", s.Kind)
	}
	return nil
}

// checkSeats refuses a room that is too small for its groups. A soak makes its rooms large enough. scenario may be nil.
func (s Spec) checkSeats(scenario *scenarios.Scenario) error {
	var rows []scenarios.Row
	switch {
	case s.Kind == KindLimits || s.Kind == KindMeasure:
		return s.checkSearchSeats(scenario)
	case s.Kind == KindRates:
		rows = s.Rows
	case s.Kind == KindPlay && scenario == nil:
		for _, room := range builtIns[s.BuiltIn].rooms(s.crowd(), 0) {
			rows = append(rows, room.Row)
		}
	}
	for _, row := range rows {
		if err := checkGroupsFit(row.Groups, row.Players); err != nil {
			return fmt.Errorf("the groups do not fit the room %q: %w", row.Label(), err)
		}
	}
	return nil
}

func (s Spec) checkSearchSeats(scenario *scenarios.Scenario) error {
	var groups []scenarios.Group
	if scenario != nil {
		groups = scenario.Groups()
	} else {
		groups = s.Rows[0].Groups
	}
	if err := checkGroupsFit(groups, s.MaxPlayers); err != nil {
		return fmt.Errorf("the groups do not fit --max-players: %w", err)
	}
	if err := checkGroupsFit(groups, s.firstPlayers(s.MaxPlayers)); err != nil {
		return fmt.Errorf("the groups do not fit --start: %w", err)
	}
	return nil
}

func checkGroupsFit(groups []scenarios.Group, players int) error {
	return scenarios.Row{Players: players, Rate: 1, Crowd: scenarios.Crowd{Groups: groups}}.Check()
}

func checkCrowd(crowd scenarios.Crowd) error {
	return checkGroupsFit(crowd.Groups, scenarios.MaxPlayersInRoom)
}

func (s Spec) checkRecording() error {
	if s.Profile != "" && s.Profile != "cpu" && s.Profile != "heap" {
		return fmt.Errorf("--profile %s is unknown; choose from cpu, heap", quantity.Quote(s.Profile))
	}
	if s.Prices == nil {
		return nil
	}
	return s.Prices.Check()
}
