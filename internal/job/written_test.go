package job

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/scenarios"
)

func TestEveryBudgetIsJudgedOrSetAside(t *testing.T) {
	const budgets = `
budgets:
  groups.far.commandMs.p99: < 150
  joins.failed: = 0
  monthlyUsd: < 50
  ticksPerSecond.worst: "> 9"
  usage.rowsWritten: < 100
  wireKbPerSecond.worst: < 20
`
	hurried := gameSpec(KindMeasure, budgets)
	hurried.Duration = new(time.Second)
	for _, test := range []struct {
		spec     Spec
		setAside string
	}{
		{gameSpec(KindPlay, budgets), ""},
		{gameSpec(KindMeasure, budgets), ""},
		{hurried, "usage.rowsWritten"},
		{gameSpec(KindSoak, budgets), "monthlyUsd ticksPerSecond.worst usage.rowsWritten"},
		{gameSpec(KindLimits, budgets), "monthlyUsd usage.rowsWritten wireKbPerSecond.worst"},
	} {
		scenario, err := test.spec.scenario()
		if err != nil {
			t.Fatal(err)
		}
		sorted, err := test.spec.budgets(scenario)
		var figures []string
		for _, aside := range sorted.setAside {
			figures = append(figures, aside.Figure)
		}
		if err != nil || strings.Join(figures, " ") != test.setAside || len(sorted.judged)+len(figures) != 6 {
			t.Errorf("%s judges %q and sets aside %q (%v)", test.spec.Kind, sorted.judged, figures, err)
		}
	}
}

func crowded(kind Kind) Spec {
	spec := New(kind)
	spec.SetCrowd(scenarios.Crowd{Groups: []scenarios.Group{{Name: "host", Seats: 120}, {Name: "far", Share: 0.1}}})
	return spec
}

func TestACrowdThatDoesNotFitIsRefusedByName(t *testing.T) {
	idle, small, early := crowded(KindPlay), crowded(KindMeasure), crowded(KindLimits)
	idle.BuiltIn = "idle"
	small.MaxPlayers = 120
	early.FirstPlayers = new(120)
	for want, spec := range map[string]Spec{
		`50cps": seats come to 120 with the group "host"`:       crowdedRow(100),
		`"idle": seats come to 120 with the group "host"`:       idle,
		`--max-players: seats come to 121 with the group "far"`: small,
		`--start: seats come to 121 with the group "far"`:       early,
	} {
		if err := spec.Check(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %s, got %v", want, err)
		}
	}
}

func crowdedRow(players int) Spec {
	spec := crowded(KindRates)
	spec.Rows = spec.Rows[:1]
	spec.Rows[0].Players = players
	return spec
}

func TestRoomsOfVaryingSizeSeatEveryGroup(t *testing.T) {
	var tried []int
	_, err := crowded(KindLimits).benchPlan().(searchPlan).find(func(players, _ int) (judge.Step, error) {
		tried = append(tried, players)
		return judge.Step{Players: players, Failed: &judge.Shortfall{}}, nil
	}, func() bool { return false })
	if err != nil || !slices.Equal(tried, []int{121}) {
		t.Errorf("the search tried %v (%v)", tried, err)
	}
	traits := crowded(KindSoak).benchPlan().(soakPlan).Game.Traits()
	if traits.LeastPlayers != 121 || traits.MostPlayers != 121 {
		t.Errorf("a soak has rooms of %d to %d", traits.LeastPlayers, traits.MostPlayers)
	}
}
