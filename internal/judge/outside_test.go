package judge

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

func TestAnUnansweredCallComesWithItsCure(t *testing.T) {
	once := func(name string) map[string]int64 { return map[string]int64{name: 1} }
	for name, c := range map[string]struct {
		worker *runs.Worker
		want   string
	}{
		"no Worker":      {nil, ""},
		"all was mocked": {&runs.Worker{Mocked: once("AI")}, ""},
		"a host": {
			&runs.Worker{Blocked: once("https://api.example")},
			`mocks: [{fetch: "https://api.example/*", delay: 300ms, status: 200, json: {}}]`,
		},
		"a binding": {&runs.Worker{Unavailable: once("AI")}, "mocks: [{binding: AI, delay: 800ms, json: {}}]"},
		"beside other mocks": {
			&runs.Worker{Unavailable: once("AI"), Mocked: once("INDEX")},
			"to the scenario's mocks, with the real delay and answer: {binding: AI,",
		},
		"a socket": {&runs.Worker{Blocked: once("wss://feed.example")}, "--allow-outbound"},
	} {
		expect(t, name, Unanswered(c.worker), finding.BillInDoubt, c.want)
	}
}

func TestAWorkerThatIsNotRunNeedsItsConfigAndNoMock(t *testing.T) {
	worker := &runs.Worker{Unavailable: map[string]int64{"ROOM": 8}, AbsentWorkers: map[string]string{"ROOM": "rooms"}}
	said := Unanswered(worker).Findings[0].Message
	namesTheCure := strings.Contains(said, "its Worker rooms") && strings.Contains(said, "--config")
	if !namesTheCure || strings.Contains(said, "mock") {
		t.Error(said)
	}
}
