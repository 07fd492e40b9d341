package judge

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

// answered is a room without ticks in which so many answers were timed.
func answered(count int64, p99 float64) (result runs.Result) {
	result.FramesPerSecond = &runs.Rate{Median: 1}
	result.CommandMs = &runs.Distribution{Count: count, P99: p99}
	return result
}

func refusing(reason string) runs.Result {
	result := answered(50, 1)
	result.Joins = runs.Joins{OK: 4, Failed: 4, Refusals: map[string]int64{reason: 4}}
	return result
}

func TestWhatARoomOfEightShows(t *testing.T) {
	all := swarm.Attendance{Playing: 8}
	halfRefused := swarm.Attendance{Playing: 4, Refused: 4}
	for name, test := range map[string]struct {
		result         runs.Result
		players        swarm.Attendance
		objects, seats int
		held, failed   bool
		unjudged       string
	}{
		"healthy":                {result: answered(50, 1), players: all, objects: 1, held: true},
		"slow":                   {result: answered(50, 900), players: all, failed: true},
		"one quick answer":       {result: answered(1, 1), players: all, unjudged: "only 1 answer was timed"},
		"one slow answer":        {result: answered(1, 900), players: all, unjudged: "only 1 answer was timed"},
		"full":                   {result: refusing("HTTP 409"), players: halfRefused, seats: 4, failed: true},
		"full, by HTTP 503":      {result: refusing("HTTP 503"), players: halfRefused, seats: 4, failed: true},
		"rate limited":           {result: refusing("HTTP 429"), players: halfRefused, failed: true},
		"broken":                 {result: refusing("HTTP 500"), players: halfRefused, failed: true},
		"spectators":             {result: answered(50, 1), players: swarm.Attendance{Playing: 2, Watching: 6}, seats: 2, unjudged: "only 2 played"},
		"moves refused":          {result: answered(50, 1), players: swarm.Attendance{Playing: 2, Spurned: 6}, seats: 2, unjudged: "only 2 played"},
		"turns yet to come":      {result: answered(50, 1), players: swarm.Attendance{Playing: 5, Waiting: 3}, unjudged: "only 5 played"},
		"in pairs":               {result: answered(50, 1), players: all, objects: 4, seats: 2, held: true},
		"in rooms of 4 to 7":     {result: answered(50, 1), players: all, objects: 2, held: true},
		"an object for each one": {result: answered(50, 1), players: all, objects: 8, held: true},
	} {
		seating := Seating{Groups: map[string]swarm.Attendance{"others": test.players}, Objects: test.objects}
		step := (&Capacity{}).Step(8, test.result, seating, nil)
		if step.Seats != test.seats || step.Held() != test.held || (step.Failed != nil) != test.failed ||
			!strings.Contains(step.Unjudged, test.unjudged) {
			t.Errorf("%s: %d seats, %+v, %q", name, step.Seats, step.Failed, step.Unjudged)
		}
	}
}

func TestAGroupThatIsThereToWatchShowsNoSeats(t *testing.T) {
	seating := Seating{Groups: map[string]swarm.Attendance{"others": {Playing: 7}, "screen": {Watching: 1}}}
	if step := (&Capacity{}).Step(8, answered(50, 1), seating, nil); !step.Held() || step.Seats != 0 {
		t.Errorf("%+v", step)
	}
}

func TestOnlyAFaultThatTheSizeBringsIsAShortfall(t *testing.T) {
	broken := []runs.Finding{{Code: "invariant-broken", Severity: runs.SeverityWarning}}
	for name, first := range map[string][]runs.Finding{"new": nil, "there from the first": broken} {
		var capacity Capacity
		capacity.Step(2, answered(50, 1), Seating{}, first)
		if step := capacity.Step(8, answered(50, 1), Seating{}, broken); step.Held() != (first != nil) {
			t.Errorf("%s: %+v", name, step.Failed)
		}
	}
}

func TestOnlyASearchsRefusalsByAFullRoomAreLeftOut(t *testing.T) {
	run := &runs.Run{Limit: &runs.Limit{Seats: 10}, Results: []runs.Result{
		{Name: "as written", Rooms: 1, Players: 12},
		{Name: "16 players", Rooms: 2, Players: 32},
		{Name: "8 players", Rooms: 2, Players: 16},
	}}
	for _, result := range run.Results {
		run.Findings = append(run.Findings,
			runs.Finding{Code: "joins-refused", Severity: runs.SeverityWarning, Result: result.Name})
	}
	Tidy(run)
	if len(run.Findings) != 2 || run.Findings[0].Result != "as written" || run.Findings[1].Result != "8 players" {
		t.Errorf("%+v", run.Findings)
	}
}

func TestTrafficPower(t *testing.T) {
	sending := func(players int, eachKB float64) (step Step) {
		step.Players = players
		step.Result.SentKBPerSecond = &runs.Rate{Median: eachKB}
		return step
	}
	for want, steps := range map[float64][]Step{
		2: {sending(4, 3), sending(16, 4), sending(48, 12), sending(64, 16)},
		1: {sending(4, 3), sending(16, 3)},
		0: {sending(4, 3), sending(5, 9)},
	} {
		if got := TrafficPower(steps); got != want {
			t.Errorf("want %g, got %g", want, got)
		}
	}
}
