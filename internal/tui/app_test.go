package tui

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/exp/golden"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/runs"
)

// TestScreens rewrites its golden files when given -update. Reports' own text is left to their tests.
func TestScreens(t *testing.T) {
	world := offline(savedRuns(t))
	for name, keys := range map[string]string{
		"start": "n right down 500", "limits": "3 down", "limits-charts": "3 right", "rooms": "4", "room": "4 enter",
		"profile": "5 down down", "estimator": "6", "estimator-chart": "6 c", "help": "4 ?",
	} {
		t.Run(name, func(t *testing.T) { golden.RequireEqual(t, newUser(t, world).press(keys).screen()) })
	}
	for name, keys := range map[string]string{"limits": "3", "estimator": "6"} {
		t.Run(name+"-160x48", func(t *testing.T) { golden.RequireEqual(t, newUser(t, world).resize(160, 48).press(keys).screen()) })
	}
	t.Run("empty", func(t *testing.T) { golden.RequireEqual(t, newUser(t, offline("nowhere")).screen()) })
}

func TestAnyKeysAtAnySizeFillTheScreen(t *testing.T) {
	keys := strings.Fields("1 2 3 4 5 6 tab enter enter esc up down left right pgdown backspace G g / s S o m n r ? 界")
	random := rand.New(rand.NewPCG(1, 2))
	for _, world := range []outside{offline(savedRuns(t)), offline("nowhere")} {
		world.launch = func(job.Spec) tea.Cmd { return send(finishedMsg{}) }
		world.record = func([]string) tea.Cmd { return send(finishedMsg{}) }
		u := newUser(t, world)
		for range 400 {
			u.resize(40+random.IntN(130), 10+random.IntN(45)).press(keys[random.IntN(len(keys))]).screen()
		}
	}
}

func TestRunsAreListedOpenedAndCompared(t *testing.T) {
	u := newUser(t, offline(savedRuns(t))).press("2").sees("▸ Dec 10 12:00 rates FAIL 20.0 s 1 50 players", "Dec 10 11:00 rates PASS", "r200 was awake")
	u.press("down enter").sees("20261210-110000-rates-a", "Roomscope rates: PASS")
	u.press("esc c").sees("◆ baseline").press("up c").sees("rates-a → 20261210-120000-rates-b", "commandMs.p50")
	if u.press("q"); !u.quit {
		t.Error("q does not quit")
	}
}

func TestOtherScreensFollowTheChosenRun(t *testing.T) {
	newUser(t, offline(savedRuns(t))).press("5").sees("encode").press("2 down 5").sees("This run has no profile")
	u := newUser(t, offline("nowhere"))
	for _, tab := range []string{"3", "4", "5"} {
		u.press(tab).sees("Press 1, and then m")
	}
}

func TestADamagedRunIsListedWithItsReason(t *testing.T) {
	runsDir := savedRuns(t)
	if err := os.WriteFile(filepath.Join(runsDir, "20261210-120000-rates-b", "run.json"), []byte("{"), 0o644); err != nil {
		t.Fatal(err)
	}
	newUser(t, offline(runsDir)).resize(200, 30).sees("damaged").press("2").sees("UNREADABLE", "rates PASS", "damaged").press("3").sees("damaged")
}

func TestTheFormStartsWhatItShows(t *testing.T) {
	t.Chdir(t.TempDir())
	var launched job.Spec
	world := offline("nowhere")
	problem := "It could not run: try again"
	world.launch = func(spec job.Spec) tea.Cmd {
		launched = spec
		return send(finishedMsg{problem})
	}
	u := newUser(t, world).press("n left enter").sees("Name the scenario to play")
	u.press("quest1.yaml down game down 5s enter").sees("cannot read quest1.yaml")
	if err := os.WriteFile("quest1.yaml", []byte("path: /{room}"), 0o644); err != nil {
		t.Fatal(err)
	}
	u.press("enter").sees("$ roomscope play quest1.yaml --project game --duration 5s", problem)
	if u.quit || !launched.HasScenario() || launched.Project.Dir != "game" || *launched.Duration != 5*time.Second {
		t.Errorf("launched %+v", launched)
	}
	problem = ""
	u.press("enter").sees("No runs have been saved")
}

func TestTheFormShowsABadSettingInPlace(t *testing.T) {
	t.Chdir(t.TempDir())
	newUser(t, offline("nowhere")).press("n right down many enter").sees(`It could not run: --players "many"`)
	newUser(t, offline("nowhere")).press("n right down -5 enter").sees("It could not run: --players is -5")
	newUser(t, offline("nowhere")).press("n left down --json enter").sees(`no file or built-in scenario "--json"`)
}

func TestProfileFollowsCalls(t *testing.T) {
	u := newUser(t, offline(savedRuns(t))).press("5").sees("outside JavaScript 40%", "▸ encode 36%", "broadcast 36%")
	u.press("right enter").sees("Callers of broadcast", "tick 45%", "encode 36%").press("s").sees("▸ tick 0% 60%")
}

func TestEstimatorShowsTheBillOfTheNumbersShown(t *testing.T) {
	game := newEstimatorScreen().game
	bill := func(matches float64) string {
		game.MatchesPerDay = matches
		estimate, err := estimator.ListPrices().EstimateGame(game, estimator.DefaultPeak)
		if err != nil {
			t.Fatal(err)
		}
		return fmt.Sprintf("%s a month, %s unrounded", format.USD(estimate.TotalUSD), format.USD(estimate.UnroundedUSD))
	}
	u := newUser(t, offline(savedRuns(t))).press("6").sees(bill(1000))
	u.press("right").sees("Matches a day 1,200", bill(1200))
	u.press("enter 25000 enter").sees("Matches a day 25,000", bill(25000))
	u.press("down down enter 0 enter").sees("Players 10", "Players is 0", bill(25000))
	u.press("up left").sees("Mode event", "Rows for a move")
	u.press("m").sees("Measured: 50 players", "The run did not pass").press("m").sees("The game, modelled")
}

func TestPagerRewrapsSentencesAndScrollsTables(t *testing.T) {
	sentence := strings.Repeat("word ", 19) + "five\nwords"
	u := newUser(t, offline("nowhere"))
	u.run(send(openMsg{&pager{text: sentence + "\nfirst" + strings.Repeat(" ", 90) + "last"}}))
	u.sees("word five words", "first").press("right right").sees("word five words", "last")
}

func TestEstimatorShowsTheDearestLinesOfAWholeMatch(t *testing.T) {
	place := estimator.Place{File: "room.ts", Line: 7, What: "INSERT \x1b[2J", Cause: "alarm"}
	year := 365 * 24 * time.Hour.Seconds()
	// Each room writes a row every 10 s for good, and the first month has 1,521 such rooms on average.
	leak := estimator.Use{
		UseKey: estimator.UseKey{Place: place, Quantity: "rowsWritten", Endless: true}, After: [][2]float64{{year, year / 10}},
	}
	whole := &estimator.Whole{Matches: 1, Marks: []float64{0, 300}, Uses: []estimator.Use{leak}}
	run := &runs.Run{Format: runs.Format, Verdict: runs.Fail, Results: []runs.Result{{
		Rooms: 1, Played: &estimator.Played{MatchesPerDay: 100},
		PerMatch: &estimator.Measured{Whole: whole, Players: 2, Seconds: 300, EndsByItself: true},
	}}}
	runsDir := t.TempDir()
	if err := runs.Write(filepath.Join(runsDir, "a"), run); err != nil {
		t.Fatal(err)
	}
	newUser(t, offline(runsDir)).press("6 m").
		sees("room.ts:7 INSERT", "$349.68", "the twelfth month is $9,147.5", "Stop the alarms", "Whole matches of 5 min")
}
