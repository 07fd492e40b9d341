package runs

import (
	"math"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

// sleepyRun has rooms of 2 players who send 10 messages a second, each of which wakes the room and writes a row.
// One more room was played, and on Cloudflare was not counted.
func sleepyRun(kind string, rooms int, seconds, awakeForEvent float64) *Run {
	joins := estimator.Usage{Requests: 2, AwakeSeconds: 2 * awakeForEvent}
	steady := estimator.Usage{MessagesIn: 10, RowsWritten: 10, AwakeSeconds: 10 * awakeForEvent}.Times(seconds)
	used, count := joins.Plus(steady), float64(rooms)
	result := Result{Name: "game", Rooms: rooms}
	result.CommandMs = &Distribution{P50: 1, P99: 2}
	if kind == "cloudflare" {
		used = used.Plus(estimator.Usage{Source: estimator.SourceCloudflare, MessagesIn: 2})
		result.Rooms++
		result.RoomRows = []Room{{Joined: 2, PlayedSeconds: seconds}}
		result.Counted = Counted{Rooms: rooms, Of: result.Rooms, Closes: 2 * count}
		result.CommandMs = &Distribution{P50: 40, P99: 200}
	} else {
		result.UsageByPhase = &Phases{Steady: steady.Times(count)}
		result.Wakes = (used.Requests + used.MessagesIn) * count
	}
	result.Usage = new(used.Times(count))
	result.Steady.RoomSeconds = seconds * float64(result.Rooms)
	result.Commands.Sent = int64(10 * result.Steady.RoomSeconds)
	for range rooms {
		result.RoomRows = append(result.RoomRows, Room{Joined: 2, PlayedSeconds: seconds, Usage: &used})
	}
	return &Run{Target: Target{Kind: kind}, Results: []Result{result}}
}

func besideOf(t *testing.T, first, second *Run) (beside Beside, verdicts string) {
	t.Helper()
	comparison, err := Compare(first, second)
	if err != nil {
		t.Fatal(err)
	}
	result := comparison.Results[0]
	for _, figure := range result.Figures {
		if figure.Verdict != "not comparable" || figure.Old > figure.New {
			t.Errorf("a speed is judged, or the local one is not first: %+v", figure)
		}
	}
	var all []string
	for _, meter := range result.Beside.Meters {
		all = append(all, meter.Quantity+" "+meter.Verdict)
	}
	return *result.Beside, strings.Join(all, ", ")
}

func TestTheMetersAreComparedForTheSamePlay(t *testing.T) {
	local, deployed := sleepyRun("project", 2, 10, 0.001), sleepyRun("cloudflare", 5, 30, 0.013)
	for _, pair := range [][2]*Run{{local, deployed}, {deployed, local}} {
		beside, got := besideOf(t, pair[0], pair[1])
		if want := "awakeSeconds see --wake, requests agrees, messagesIn agrees, rowsWritten agrees"; got != want {
			t.Errorf("got %s, want %s", got, want)
		}
		if wake := *beside.Wake; math.Abs(wake.EventSeconds-0.013)+math.Abs(wake.AddedSeconds-0.012) > 1e-9 {
			t.Errorf("the wake is %+v, want 13 ms for an event, which is 12 more than locally", wake)
		}
	}
}

func TestWhatASampleExplainsIsNotHeldAgainstTheMeter(t *testing.T) {
	for interval, want := range map[float64]string{0: "messagesIn more", 10: "messagesIn too few to tell"} {
		local, deployed := sleepyRun("project", 2, 10, 0.001), sleepyRun("cloudflare", 2, 10, 0.013)
		deployed.Results[0].Counted.SampleInterval = interval
		deployed.Results[0].RoomRows[1].Usage.MessagesIn += 30
		if _, got := besideOf(t, local, deployed); !strings.Contains(got, want) {
			t.Errorf("sampled 1 in %v: got %s, want %s", interval, got, want)
		}
	}
}

func TestOnlyWhatThePlayCannotExplainIsHeldAgainstTheMeter(t *testing.T) {
	local, deployed := sleepyRun("project", 2, 10, 0.001), sleepyRun("cloudflare", 2, 10, 0.013)
	deployed.Results[0].Commands.Sent = 360
	counted := deployed.Results[0].RoomRows[1].Usage
	counted.MessagesIn += 20
	counted.RowsWritten *= 2
	counted.AwakeSeconds = 10
	beside, got := besideOf(t, local, deployed)
	if want := "awakeSeconds more, requests agrees, messagesIn as the play differs, rowsWritten more"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	if beside.Wake.Why == "" {
		t.Errorf("a room that never slept on Cloudflare has the wake %+v", beside.Wake)
	}
}

func TestAnAddressWithoutACountIsStillNoRegression(t *testing.T) {
	deployed := &Run{Target: Target{Kind: "url", Name: "wss://game.example"}, Results: make([]Result, 1)}
	deployed.Results[0].CommandMs = &Distribution{P50: 40, P99: 200}
	beside, _ := besideOf(t, sleepyRun("project", 2, 10, 0.001), deployed)
	if !strings.Contains(beside.Why, "--worker") {
		t.Errorf("got %+v", beside)
	}
}
