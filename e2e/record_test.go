package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// recording is a record command that is serving.
type recording struct {
	*outcome
	addresses []string
	keyboard  io.Writer
}

func (u *user) record(players int, flags ...string) recording {
	u.t.Helper()
	o := u.prepare("roomscope record", flags...)
	o.command.Stdout = nil
	keyboard, _ := o.command.StdinPipe()
	printed, _ := o.command.StdoutPipe()
	if err := o.command.Start(); err != nil {
		u.t.Fatal(err)
	}
	r := recording{outcome: o, keyboard: keyboard}
	for lines := bufio.NewScanner(printed); len(r.addresses) < players && lines.Scan(); {
		r.addresses = append(r.addresses, lines.Text())
	}
	if len(r.addresses) < players {
		u.t.Fatalf("it printed %v: %s", r.addresses, r.wait().stderr.String())
	}
	return r
}

func (r recording) pressEnter() *outcome {
	_, _ = io.WriteString(r.keyboard, "\n")
	return r.wait()
}

func (u *user) read(name string) string {
	text, err := os.ReadFile(filepath.Join(u.dir, name))
	if err != nil {
		u.t.Fatal(err)
	}
	return string(text)
}

// timeForAMatchOfCards is enough for every room to finish a match of a recorded scenario.
// Its players think for as long as the browser took to click, which on a busy machine is many times longer.
func timeForAMatchOfCards(t *testing.T, written string) time.Duration {
	const plays, forTheRooms = 9, 10 * time.Second
	scenario, err := scenarios.Parse("roomscope.yaml", []byte(written))
	if err != nil {
		t.Fatal(err)
	}
	deal, play := scenario.Kinds[0].Rules[0], scenario.Rules[0]
	return time.Duration(deal.After.Most+plays*play.After.Most) + forTheRooms
}

func TestAMatchInChromiumBecomesAScenarioThatPlaysInTwentyRooms(t *testing.T) {
	t.Parallel()
	chromium, err := exec.LookPath("chromium")
	if _, missing := os.Stat("../node_modules/playwright-core"); err != nil || missing != nil {
		t.Skip("it needs chromium on the PATH, and npm ci")
	}
	u := newUser(t).timed()
	project, _ := filepath.Abs("../examples/cards")
	r := u.record(3, "--players", "3", "--project", project)
	browser := exec.CommandContext(t.Context(), "node",
		append([]string{"testdata/browser/play.mjs", chromium, "cards"}, r.addresses...)...)
	browser.Env = append(os.Environ(), "HAR_FOLDER="+u.dir)
	if output, err := browser.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	r.pressEnter().exits(0).says("p3 is in", "played to the end")
	written := u.read("roomscope.yaml")
	contains(t, written, `turn: "{player}"`, "{pick msg.hand}", "until: {type: over}", "name: host")
	between(t, "lines", strings.Count(written, "\n"), 20, 60)

	u.write("many.yaml", strings.Replace(written, "rooms: 2", "rooms: 20", 1)+
		"accept: [generator-lag, runtime-starved, runtime-shared, stall]\n")
	duration := timeForAMatchOfCards(t, written)
	run := u.run("roomscope play many.yaml --json --duration", duration.String(), "--project", project).saved()
	equal(t, "verdict", run.Verdict, runs.Pass)
	between(t, "matches", run.Results[0].Matches.Completed, 20, 100_000)
	equal(t, "refused", run.Results[0].Commands.Rejected+run.Results[0].Joins.Failed, 0)

	u.run("roomscope record --project", project).exits(2).says("already there", "--force")
	u.run("roomscope record --har p0.har --har p1.har --har p2.har --force --project", project).exits(0)
	contains(t, u.read("roomscope.yaml"), "{pick msg.hand}")
}
