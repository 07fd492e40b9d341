package job

import (
	"cmp"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
)

func TestAReplayPlaysThePartThatShowedTheFault(t *testing.T) {
	local := Where{Project: &project.Options{
		Dir: "my game", Env: "qa",
		Vars:    map[string]string{"MODE": "hard", "API_KEY": "abc", "a.b": "s3cr3t-Value"},
		Defines: map[string]string{"FIXED": "true"},
	}}
	const localFlags = `--project 'my game' --env qa --var API_KEY="${API_KEY:?}" --var MODE=hard ` +
		`--var a.b="${a_b:?}" --define FIXED=true `
	probe := record.TrialSpec{Name: "64 players", Probe: true, PlayersAtOnce: 64}
	for _, test := range []struct {
		kind       Kind
		where      Where
		matchTime  time.Duration
		trial      record.TrialSpec
		with, want string
	}{
		{kind: KindPlay, where: local, want: "play FILE " + localFlags},
		{kind: KindPlay, where: Where{URL: new("wss://a.example")}, want: "play FILE --url wss://a.example "},
		{kind: KindPlay, where: Where{URL: new("wss://a.example/?k=1")}, want: `play FILE --url "${GAME_URL:?}" `},
		{kind: KindMeasure, want: "play FILE --duration 30s "},
		{kind: KindMeasure, trial: record.TrialSpec{Name: soakName}, want: "soak --scenario FILE --lanes 4 --duration 20s "},
		{kind: KindMeasure, trial: probe,
			want: "limits --scenario FILE --start 64 --max-players 64 --repeat 1 --duration 4s "},
		{kind: KindSoak, with: "--disturb hibernate",
			want: "soak --scenario FILE --disturb hibernate "},
		{kind: KindSoak, matchTime: 5 * time.Minute,
			want: "soak --scenario FILE --lanes 10 --duration 2m0s --match-time 5m0s "},
	} {
		spec := New(test.kind)
		spec.Seed = 7
		spec.MatchTime = cmp.Or(test.matchTime, spec.MatchTime)
		spec.Where = test.where
		spec.ScenarioFile = &File{Path: "it's.yaml", Text: []byte("path: /{room}\nduration: 30s")}
		scenario, err := spec.scenario()
		if err != nil {
			t.Fatal(err)
		}
		secrets := &redact.List{}
		plan, err := spec.plan(scenario, budgetPlan{}, Hooks{}.OrDefaults(), secrets)
		if err != nil {
			t.Fatal(err)
		}
		got := replayer{spec, plan, secrets}.command(runs.Finding{ReplayWith: test.with}, test.trial)
		want := "roomscope " + strings.Replace(test.want, "FILE", `'it'"'"'s.yaml'`, 1) + "--seed 7 --trace"
		if got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}
