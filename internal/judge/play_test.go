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

// healthyPlay is ten players in five rooms, whose hundred commands were all answered.
func healthyPlay() runs.Result {
	result := runs.Result{Rooms: 5, Usage: &estimator.Usage{MessagesIn: 100, Requests: 10}}
	result.Turnout = runs.Turnout{RoomsPlanned: 5, RoomsPlayed: 5, Players: 10}
	result.Steady = runs.Steady{Seconds: 10, RoomSeconds: 50, PlayerSeconds: 100}
	result.Joins.OK = 10
	result.Commands = runs.Commands{Sent: 100, Acked: 100}
	result.Traffic = map[string]runs.Traffic{"state": {Frames: 1000}}
	return result
}

func throwing(count, onClose, events int64) func(*runs.Result) {
	return func(r *runs.Result) {
		r.Worker = &runs.Worker{Exceptions: map[string]int64{"TypeError": count}, CloseExceptions: onClose, Events: events}
	}
}

func TestPlayIsJudgedByItsFirstCause(t *testing.T) {
	some := func(count int64) map[string]int64 { return map[string]int64{"why": count} }
	for name, test := range map[string]struct {
		change func(*runs.Result)
		kind   *finding.Kind
		says   string
	}{
		"healthy":                   {func(*runs.Result) {}, nil, ""},
		"most cut off":              {func(r *runs.Result) { r.Closes.CutOff = some(6) }, finding.PlayersCutOff, "6 of its 10"},
		"half cut off":              {func(r *runs.Result) { r.Closes.CutOff = some(5) }, nil, ""},
		"all sent away":             {func(r *runs.Result) { r.Closes.SentAway = some(10) }, finding.RoomsClosed, "until"},
		"a fifth throw":             {throwing(26, 0, 130), finding.HandlersThrow, "26 of the Worker's 130 events"},
		"every message, amid ticks": {throwing(100, 0, 9000), finding.HandlersThrow, "TypeError"},
		"a rare exception":          {throwing(3, 0, 130), finding.WorkerExceptions, "3 uncaught"},
		"every close throws":        {throwing(10, 10, 30), finding.WorkerExceptions, "10 uncaught"},
		"errors amid ticks":         {func(r *runs.Result) { r.Commands.Errors = some(60) }, finding.ErrorAnswers, "60 × why"},
		"a few errors":              {func(r *runs.Result) { r.Commands.Errors = some(20) }, nil, ""},
		"steps that fail":           {func(r *runs.Result) { r.Commands.FailedSteps = 101 }, finding.LittlePlayed, "skipped"},
		"most ignored":              {func(r *runs.Result) { r.Commands.Ignored = 60 }, finding.LittlePlayed, "60 of 100"},
		"most rooms unfilled":       {func(r *runs.Result) { r.Turnout.RoomsUnfilled = 3 }, finding.LittlePlayed, "3 of 5"},
		"one room unfilled":         {func(r *runs.Result) { r.Turnout.RoomsUnfilled = 1 }, finding.RoomsUnplayed, "1 of 5"},
		"mostly reconnecting":       {func(r *runs.Result) { r.Turnout.AwaySeconds = 60 }, finding.LittlePlayed, "reconnecting"},
		"over with no move": {func(r *runs.Result) {
			r.Turnout.RoomsWithoutMove = 2
			r.Matches = &runs.Matches{Completed: 2, CutShort: 3}
		}, finding.LittlePlayed, "In 2 of 2 rooms"},
		"mostly queued": {func(r *runs.Result) { r.Turnout.QueuedSeconds = 40 }, finding.LittlePlayed, "on average 4 were"},
		"a short queue": {func(r *runs.Result) { r.Turnout.QueuedSeconds = 10 }, nil, ""},
		"one walkover":  {func(r *runs.Result) { r.Turnout.RoomsWithoutMove = 1 }, nil, ""},
		"every move refused": {func(r *runs.Result) {
			r.Commands.Rejections = some(100)
			r.Matches = &runs.Matches{CutShort: 5}
		}, finding.MostlyRefused, "100 refusals"},
	} {
		result := healthyPlay()
		test.change(&result)
		j := Play(result, nil)
		if test.kind == finding.HandlersThrow {
			// The list of exceptions follows.
			j.Findings = j.Findings[:len(j.Findings)-1]
		}
		expect(t, name, j, test.kind, test.says)
	}
}

func TestAnAcceptedCauseDoesNotHideTheNext(t *testing.T) {
	result := healthyPlay()
	result.Closes.CutOff = map[string]int64{"closed with 1011": 10}
	accept := []string{finding.PlayersCutOff.Code}
	if j := Play(result, accept); j.Unplayed() || runs.Judge(j.Findings) != runs.Pass || len(j.Findings) != 1 {
		t.Errorf("accepted: %+v", j.Findings)
	}
	result.Commands.Errors = map[string]int64{"no": 100}
	if j := Play(result, accept); !j.Unplayed() {
		t.Errorf("with errors too: %+v", j.Findings)
	}
}

func TestSilenceIsADeadlockOnlyWithNoTimerPending(t *testing.T) {
	now := time.Now()
	for name, test := range map[string]struct {
		object meter.Object
		stuck  int
	}{
		"asleep":           {meter.Object{}, 1},
		"held by a socket": {meter.Object{Awake: true, AwakeBecause: meter.BecauseAcceptedSocket}, 1},
		"a turn timer":     {meter.Object{Awake: true, AwakeBecause: meter.BecauseTimer}, 0},
		"a turn alarm":     {meter.Object{AlarmAt: now.Add(time.Minute)}, 0},
		"tomorrow's alarm": {meter.Object{AlarmAt: now.Add(24 * time.Hour)}, 1},
	} {
		report := swarm.Report{Joined: 2, Silence: 20 * time.Second}
		if got := Turnout(report, Story{TakesTurns: true}, []meter.Object{test.object}, now); got.RoomsStuck != test.stuck {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestTidyJoinsCausesAndShowsNoFailureThatDoesNotCount(t *testing.T) {
	in := func(room, cause string, kind *finding.Kind) runs.Finding {
		found := New(kind, "%s went wrong.", room)
		found.Room, found.Cause, found.MonthlyUSD = room, cause, 2
		return found
	}
	run := &runs.Run{Accept: []string{"crosstalk"}, Findings: []runs.Finding{
		in("a", "timer", finding.AwakeAlone), in("b", "alarm", finding.AwakeAlone), in("c", "timer", finding.AwakeAlone),
		in("d", "", finding.NoRecovery), in("", "", finding.GeneratorLag), in("e", "", finding.Crosstalk),
	}}
	Tidy(run)
	var got []string
	for _, found := range run.Findings {
		got = append(got, string(found.Severity)+" "+found.Message)
	}
	want := []string{
		"fail a went wrong. This was found in 2 rooms, which together come to $4.00 a month.",
		"fail b went wrong.",
		"inconclusive d went wrong. That may be the test's doing: see generator-lag.",
		"inconclusive  went wrong.",
		"warning e went wrong.",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestAWaitInAStepThatThisMachineCouldNotPlaySaysSo(t *testing.T) {
	warning := func(code, result string) runs.Finding {
		return runs.Finding{Code: code, Severity: runs.SeverityWarning, Result: result, Message: "Slow."}
	}
	run := &runs.Run{Findings: []runs.Finding{
		warning("stall", "80 players"), warning("stall", "320 players"), warning("generator-lag", "320 players"),
	}}
	Tidy(run)
	Tidy(run)
	for i, want := range []string{"Slow.", "Slow. That may be the test's doing: see generator-lag.", "Slow."} {
		if got := run.Findings[i].Message; got != want {
			t.Errorf("finding %d says %q, want %q", i, got, want)
		}
	}
}

func TestRefusalsInASoakThatLostItsMatchesAreNotTheScenarios(t *testing.T) {
	in := func(result string, kind *finding.Kind) runs.Finding {
		found := New(kind, "It went wrong.")
		found.Result = result
		return found
	}
	run := &runs.Run{Findings: []runs.Finding{
		in("game", finding.MostlyRefused), in("soak", finding.MostlyRefused), in("soak", finding.NoRecovery),
		in("soak", finding.StateLost),
	}}
	Tidy(run)
	var got []string
	for _, found := range run.Findings {
		got = append(got, found.Result+" "+found.Code+" "+string(found.Severity))
	}
	want := []string{"game mostly-refused inconclusive", "soak no-recovery fail", "soak state-lost fail"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}
