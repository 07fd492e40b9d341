package job

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// gameSpec is a job on a scenario with these further lines.
func gameSpec(kind Kind, lines string) Spec {
	spec := New(kind)
	spec.ScenarioFile = &File{Path: "s.yaml", Text: []byte("path: /{room}\n" + lines)}
	return spec
}

func TestCheckNamesWhatIsWrong(t *testing.T) {
	game := gameSpec(KindPlay, "")
	nameless := scenarios.Crowd{Groups: []scenarios.Group{{}}}
	for _, c := range []struct {
		spec   Spec
		change func(*Spec)
		want   string
	}{
		{New("dance"), nil, `no job "dance"`},
		{New(KindPlay), func(s *Spec) { s.BuiltIn = "idel" }, `did you mean "idle"`},
		{New(KindRates), func(s *Spec) { s.Duration = new(time.Duration(0)) }, "--duration is 0s"},
		{New(KindRates), func(s *Spec) { s.Duration = nil }, "needs --duration"},
		{New(KindRates), func(s *Spec) { s.Rows = nil }, "1 to 500 rows"},
		{New(KindRates), func(s *Spec) { s.Rows[0].Players = -5 }, "--players is -5"},
		{New(KindRates), func(s *Spec) { s.Repeat = 0 }, "--repeat is 0"},
		{New(KindRates), func(s *Spec) { s.Profile = "disk" }, "choose from cpu, heap"},
		{New(KindRates), func(s *Spec) { s.Budgets = []string{"speed < 5"} }, "there is no"},
		{New(KindRates), func(s *Spec) { s.Shard = &runs.Shard{Index: 3, Of: 2} }, "not a share"},
		{New(KindRates), func(s *Spec) { s.StartAt = time.Now().Add(7 * time.Hour) }, "within 6h"},
		{New(KindRates), func(s *Spec) { s.URL = new("") }, "--url must look like"},
		{New(KindRates), func(s *Spec) { s.URL = new("ws://127.0.0.1:") }, "a colon and no port"},
		{New(KindRates), func(s *Spec) { s.MatchTime = time.Millisecond }, "--match-time is 1ms"},
		{New(KindRates), func(s *Spec) { s.Worker = new("game") }, "--worker needs --url"},
		{New(KindRates), func(s *Spec) { s.Fault = "leek" }, `did you mean "leak"`},
		{New(KindSoak), func(s *Spec) { s.Lanes = 0 }, "--lanes is 0"},
		{New(KindSoak), func(s *Spec) { s.Linger = new(time.Duration(0)) }, "--slack is 0s"},
		{New(KindSoak), func(s *Spec) { s.SetCrowd(nameless) }, "name is missing"},
		{New(KindSoak), func(s *Spec) { s.Project = &project.Options{Env: "test"} }, "--env needs a scenario"},
		{New(KindLimits), func(s *Spec) { s.FirstPlayers = new(0) }, "--start is 0"},
		{New(KindLimits), func(s *Spec) { s.FirstPlayers = new(s.MaxPlayers + 1) }, "and --max-players only"},
		{New(KindMeasure), func(s *Spec) { s.MaxPlayers = 0 }, "--max-players is 0"},
		{game, func(s *Spec) { s.Cloudflare = &Deployment{} }, "deploys only the bench"},
		{game, func(s *Spec) { s.SetCrowd(scenarios.Crowd{}) }, "--crowd does not go"},
		{game, func(s *Spec) { s.Where = Where{Project: &project.Options{}, URL: new("")} }, "does not go with --url"},
		{gameSpec(KindSoak, "budgets: {speed: < 5}"), nil, "s.yaml:2:"},
		{gameSpec(KindPlay, "onOpen: [{send: '{playr}'}]"), nil, "unknown placeholder"},
	} {
		if c.change != nil {
			c.change(&c.spec)
		}
		if err := c.spec.Check(); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestASoundSpecPassesAndSurvivesJSON(t *testing.T) {
	crowded := New(KindRates)
	crowded.SetCrowd(scenarios.Crowd{JoinRate: scenarios.Burst, Groups: []scenarios.Group{{Name: "far", Seats: 20}}})
	needsSecret := gameSpec(KindPlay, "protocol: tickflare\ntickflare: {secretEnv: SET_ONLY_ON_AGENTS}")
	for _, spec := range []Spec{crowded, needsSecret, New(KindSoak), New(KindLimits), New(KindMeasure)} {
		if err := spec.Check(); err != nil {
			t.Errorf("%s: %v", spec.Kind, err)
		}
		var decoded Spec
		encoded, _ := json.Marshal(spec)
		if err := json.Unmarshal(encoded, &decoded); err != nil || !reflect.DeepEqual(decoded, spec) {
			t.Errorf("%+v came back as %+v (%v)", spec, decoded, err)
		}
	}
}
