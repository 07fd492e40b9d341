package tui

import (
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/runs"
)

// inGameFolder moves to a folder that has some of a game's files.
func inGameFolder(t *testing.T, files ...string) outside {
	t.Chdir(t.TempDir())
	texts := map[string]string{"wrangler.toml": `name = "arena"`, "roomscope.yaml": "path: /{room}\nrooms: 2\nplayers: 4"}
	for _, name := range files {
		if err := os.WriteFile(name, []byte(texts[name]), 0o644); err != nil {
			t.Fatal(err)
		}
		if err := os.Chtimes(name, noon.Add(-48*time.Hour), noon.Add(-48*time.Hour)); err != nil {
			t.Fatal(err)
		}
	}
	world := offline("nowhere")
	world.findGame = findGame
	return world
}

// withFailingGame saves a measure of a game that loses its state, and after it two runs of the bench.
func withFailingGame(t *testing.T) outside {
	world := inGameFolder(t, "wrangler.toml", "roomscope.yaml")
	world.runsDir = savedRuns(t)
	place := estimator.Place{File: "src/room.ts", Line: 41, What: "put", Cause: "move"}
	use := estimator.Use{UseKey: estimator.UseKey{Place: place, Quantity: "rowsWritten"}, After: [][2]float64{{60, 5000}}}
	whole := &estimator.Whole{Matches: 1, Marks: []float64{0, 300}, Uses: []estimator.Use{use}}
	written := runs.Result{
		Name: "arena", Rooms: 1, Players: 4, Played: &estimator.Played{MatchesPerDay: 5000},
		PerMatch: &estimator.Measured{Whole: whole, Players: 4, Seconds: 300, EndsByItself: true},
	}
	written.Derive(estimator.ListPrices())
	written.CostLines[0].Source = "this.storage.put(key, move);\x1b[2J"
	run := &runs.Run{
		Format: runs.Format, Verdict: runs.Fail, Command: "measure", StartedAt: noon.Add(-2 * time.Hour),
		Scenario: []byte(`{"game":{"name":"arena","protocol":"json"}}`),
		Results: []runs.Result{
			written, {Name: "soak", Survival: []runs.Survival{{Of: "restart", Outcome: runs.SurvivalFailed}}},
		},
		Findings: []runs.Finding{{Code: "state-lost", Severity: runs.SeverityFail, Message: "A restart empties pile."}},
	}
	if err := runs.Write(filepath.Join(world.runsDir, "20261210-100000-measure-c"), run); err != nil {
		t.Fatal(err)
	}
	return world
}

func TestItOpensOnTheCardOfTheGamesLatestRun(t *testing.T) {
	u := newUser(t, withFailingGame(t)).resize(100, 24)
	u.sees("arena: FAIL", "restart NO", "Fix first", "A restart empties pile", "2 rooms of 4 players")
	u.press("G").sees("src/room.ts:41 put", "this.storage.put(key, move);", "restart fails")
	if screen := u.screen(); strings.Contains(screen, "Round trip") {
		t.Errorf("a chart with nothing to draw:\n%s", screen)
	}
	u.press("6").sees("Measured: arena", "Matches a day 5,000", "this.storage.put(key, move);")
	u.press("2 up 1").sees("not of a game's scenario", "Roomscope rates: PASS").press("2 down enter").sees("Fix first", "o report")
	random := rand.New(rand.NewPCG(1, 2))
	for _, tab := range slices.Repeat([]string{"1", "1 G", "3", "6"}, 20) {
		u.resize(55+random.IntN(130), 16+random.IntN(45)).press(tab).screen()
	}
}

func TestAProjectIsRecordedAndThenMeasured(t *testing.T) {
	world := inGameFolder(t, "wrangler.toml")
	var recorded []string
	world.record = func(flags []string) tea.Cmd {
		recorded = flags
		if err := os.WriteFile("roomscope.yaml", []byte("path: /{room}\nplayers: 3"), 0o644); err != nil {
			t.Fatal(err)
		}
		return send(finishedMsg{})
	}
	var measured job.Spec
	world.launch = func(spec job.Spec) tea.Cmd {
		measured = spec
		return send(finishedMsg{})
	}
	u := newUser(t, world).sees("This project has no roomscope.yaml", "Press r")
	u.press("r down 3").sees("$ roomscope record --players 3").press("enter").sees("of 3 players", "Press m")
	u.press("m").sees("$ roomscope measure --scenario roomscope.yaml --project .").press("enter")
	if !slices.Equal(recorded, []string{"--players", "3"}) || measured.Kind != job.KindMeasure || !measured.HasScenario() {
		t.Errorf("recorded with %q, and launched %+v", recorded, measured)
	}
}
