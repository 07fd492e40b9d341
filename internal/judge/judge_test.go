package judge

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

var prices = estimator.ListPrices()

// expect wants one finding of the kind, which says want. If want is empty, it wants no finding at all.
func expect(t *testing.T, name string, j Judgement, kind *finding.Kind, want string) {
	t.Helper()
	switch {
	case want == "" && len(j.Findings) > 0:
		t.Errorf("%s: a false alarm: %+v", name, j.Findings)
	case want != "" && (len(j.Findings) != 1 || !Has(j.Findings, kind) || !strings.Contains(j.Findings[0].Message, want)):
		t.Errorf("%s: %+v, want one %s that says %q", name, j.Findings, kind.Code, want)
	}
}

func TestTheMachineIsBlamedOnlyPastItsLimits(t *testing.T) {
	lagging := runs.Result{Generator: runs.Generator{LagMs: &runs.Distribution{P99: 20}}}
	expect(t, "20 ms late at 60 Hz", Machine(lagging, 60, 1), finding.GeneratorLag, "limit of 8.3 ms")
	expect(t, "20 ms late at 10 Hz", Machine(lagging, 10, 1), nil, "")
	starved := runs.Result{Runtime: &runs.Runtime{WaitPercent: new(40.0), ThreadPercent: new(50.0)}}
	expect(t, "no core", Machine(starved, 0, 1), finding.RuntimeStarved, "40%")
	full := runs.Result{Runtime: &runs.Runtime{WaitPercent: new(1.0), ThreadPercent: new(99.0)}}
	expect(t, "three rooms fill the thread", Machine(full, 0, 3), finding.RuntimeShared, "3 rooms")
	expect(t, "one room fills the thread", Machine(full, 0, 1), nil, "")
}

func TestStallsInSeveralRoomsShowTheirPeriod(t *testing.T) {
	stallsAt := func(starts ...float64) (seen Stalled) {
		for _, start := range starts {
			seen.Stalls = append(seen.Stalls, runs.Stall{Room: "r1", AtSeconds: start, Ms: 500, Players: 2})
		}
		return seen
	}
	expect(t, "even", Stalls(stallsAt(1, 1.1, 6, 11, 16), prices), finding.Stall, "4 stalls, which recur every 5.0 s")
	expect(t, "uneven", Stalls(stallsAt(1, 3, 11, 30), prices), finding.Stall, "keep no period")
	starved := stallsAt(1)
	expect(t, "a quiet machine", Stalls(starved, prices), finding.Stall, "Break up or move the work")
	starved.Starved = true
	expect(t, "a busy machine", Stalls(starved, prices), finding.Stall, "the game may not be the cause")
	expect(t, "none", Stalls(stallsAt(), prices), nil, "")
}

func TestARestartIsHeldToTheRoomsWayOfSaving(t *testing.T) {
	after := func(missing int, lost int64) Judgement {
		restart := Restart{Recovery: swarm.Recovery{Players: 4, Missing: missing}, MayLose: 5}
		restart.LostCommands = &lost
		return Room(swarm.Report{Name: "r1"}, Story{Restarts: []Restart{restart}}, nil, prices)
	}
	expect(t, "stuck", after(3, 0), finding.NoRecovery, "3 of 4 players")
	expect(t, "forgetful", after(0, 6), finding.LostCommands, "lost 6 acknowledged commands")
	expect(t, "healthy", after(0, 5), nil, "")
	if checked := after(0, 5).Checked; !slices.Equal(checked, []*finding.Kind{finding.NoRecovery, finding.LostCommands}) {
		t.Errorf("checked %v", checked)
	}
}

func TestOnlyARoomWithNothingToDoShouldHibernate(t *testing.T) {
	quiet := swarm.Report{Joined: 2, FirstJoined: 1, LastLeft: netloop.Instant(1).Add(10 * time.Second)}
	ticking := quiet
	ticking.TicksPerSecond = new(10.0)
	held := meter.Object{Events: 10, AwakeBecause: meter.BecauseTimer, Usage: estimator.Usage{AwakeSeconds: 10}}
	expect(t, "held by a timer", Hibernation(held, "r1", quiet, prices), finding.NotHibernating, "A timer is pending")
	expect(t, "a game loop", Hibernation(held, "r1", ticking, prices), nil, "")
}

func TestACountedRoomMayUseItsAllowance(t *testing.T) {
	room := deploy.Room{Name: "r1", Linger: time.Minute}
	leaking := deploy.Count{AloneSeconds: 300, StillAwake: true}
	expect(t, "leak", Counted(room, leaking, "they left", prices), finding.AwakeAlone, "$4.20 a month")
	expect(t, "healthy", Counted(room, deploy.Count{AloneSeconds: 50}, "they left", prices), nil, "")
}
