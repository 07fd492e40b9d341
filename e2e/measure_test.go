package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestMeasureFindsTheGameInItsFolderAndPrintsItsCard(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	if err := os.CopyFS(u.dir, os.DirFS("../examples/arena")); err != nil {
		t.Fatal(err)
	}
	out := u.run("roomscope measure --duration 1s --max-players 8 --out run")
	out.says("Holds ", "Survives hibernation", "Costs ", "The report is run/report.html")
	equal(t, "one screen", strings.Count(out.stdout.String(), "\n") <= 24, true)
	all := u.run("roomscope report run").exits(0).says("Holds ", "How rooms ended").stdout.String()
	// So light a room may run no tick that a sample falls in.
	hasProfile := strings.Contains(all, "Most in:") || strings.Contains(all, "profile-failed")
	equal(t, "a profile, or why there is none", hasProfile, true)
	report, _ := os.ReadFile(filepath.Join(u.dir, "run", "report.html"))
	for _, chart := range []string{"Ticks held", "by percentile", "over time", "Time awake", "by kind of frame", "monthly bill"} {
		equal(t, "the report has "+chart, strings.Contains(string(report), chart), true)
	}
	u.run("roomscope report run --format csv").exits(0).says("commandMs.p99", "heaviest room,1,")
	u.run("roomscope report run --format markdown").exits(0).says("## Limits")
}

// The release check reads flags from roomscope's commands, so this test extends it to the other programs.
func TestEachSmallProgramHasTheFlagsOfItsCommand(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	for _, name := range []string{"rates", "soak", "rooms-report"} {
		_, flags, _ := strings.Cut(u.run("roomscope "+name+" --help").exits(0).stdout.String(), "\nFlags:\n")
		equal(t, name+" lists flags", strings.Contains(flags, "--json"), true)
		help := u.run(name + " --help").exits(0).says("-v, --version")
		for line := range strings.Lines(flags) {
			help.says(strings.Join(strings.Fields(line), " "))
		}
		u.run(name + " -v").exits(0).says(name + " version")
	}
}

func TestEveryCommandHasAnExampleInItsHelp(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.run("roomscope --version").exits(0).says("roomscope version")
	u.run("roomscope -v").exits(0).says("roomscope version")
	u.run("roomscope completion bash").exits(0).says("__start_roomscope")
	for _, command := range strings.Split("measure,rates,soak,limits,play,init,estimate,rooms-report,report,compare,merge,agent,"+
		"profile top,profile diff,profile growth,profile convert,profile capture,bench up,bench down,bench list,bench sweep", ",") {
		u.run("roomscope " + command + " --help").exits(0).says("Examples:")
	}
}
