package judge

import (
	"slices"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

func TestTheRuntimesDelayIsNotHeldAgainstAnEmptyRoom(t *testing.T) {
	for name, test := range map[string]struct {
		awakeSeconds float64
		delay        time.Duration
		checked      bool
		want         string
	}{
		"late, on a prompt runtime":    {5, 0, true, "awake for 5.0 s"},
		"late, on a slow one":          {5, 2 * time.Second, false, ""},
		"leaking, on a slow one":       {11, 2 * time.Second, true, "awake for 11.0 s"},
		"in good time, on a slow one ": {1, 2 * time.Second, true, ""},
	} {
		stay := Stay{
			Object: meter.Object{Awake: true}, Alone: estimator.Usage{AwakeSeconds: test.awakeSeconds},
			Watched: 11 * time.Second, Linger: 3 * time.Second, Delay: test.delay,
		}
		j := AfterLeaving(stay, "they left", prices)
		expect(t, name, j, finding.AwakeAlone, test.want)
		expect(t, name+", later", AfterSleeping(stay, prices), finding.AwakeAlone, test.want)
		if checked := slices.Contains(j.Checked, finding.AwakeAlone); checked != test.checked {
			t.Errorf("%s: checked is %t", name, checked)
		}
	}
}

func TestARestartFailsOnlyForWhatOursCannotExplain(t *testing.T) {
	nobody := swarm.Recovery{Players: 2, Missing: 2}
	half := swarm.Recovery{Players: 2, Missing: 1}
	lost := runs.Restart{LostCommands: new(int64(9))}
	for name, test := range map[string]struct {
		restart Restart
		kind    *finding.Kind
		want    string
	}{
		"no until": {Restart{Recovery: nobody, Rooms: 9, RoomsRecovered: 8}, finding.NoRecovery, "2 of 2"},
		"one match of many": {
			Restart{Recovery: nobody, MayHaveEnded: true, Rooms: 9, RoomsRecovered: 8},
			finding.RecoveryUnknown, "8 of 9",
		},
		"the only match": {Restart{Recovery: nobody, MayHaveEnded: true, Rooms: 1}, finding.RecoveryUnknown, "0 of 1"},
		"every match":    {Restart{Recovery: nobody, MayHaveEnded: true, Rooms: 2}, finding.NoRecovery, "2 of 2"},
		"a match that went on": {
			Restart{Recovery: half, MayHaveEnded: true, Rooms: 9, RoomsRecovered: 8}, finding.NoRecovery, "1 of 2",
		},
		"a late save":                   {Restart{Restart: lost, MayLose: 5}, finding.LostCommands, "lost 9"},
		"a late save on a slow runtime": {Restart{Restart: lost, MayLose: 5, Delay: time.Second}, nil, ""},
		"no save before the ack":        {Restart{Restart: lost, Delay: time.Second}, finding.LostCommands, "lost 9"},
	} {
		var j Judgement
		j.restart("r1", test.restart)
		expect(t, name, j, test.kind, test.want)
	}
}
