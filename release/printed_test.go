package release

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/cli/rootcmd"
	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/runs"
)

// Some commands print a type that only they know, so these names are read from their output.
func TestPrintedJSONNamesAreKept(t *testing.T) {
	prepareFolder(t)
	useStandIn(t)
	var lines []string
	for _, line := range []string{
		"bench list",
		"compare saved saved --fail-on 5%",
		"estimate --preset rts",
		"profile top profiled",
		"profile diff profiled profiled",
		"profile growth profiled",
		"report saved",
		"rooms-report --run saved",
		"rooms-report --collect --since 2d",
	} {
		// The record's two days hold no whole day that Cloudflare has finished in the first minutes after midnight.
		asked := strings.Replace(line, "--since 2d", "--since 3d", 1)
		printed, err := execute(t.Context(), asked+" --json")
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		lines = append(lines, describeJSON(t, line+": ", printed)...)
	}
	keep(t, "printed.txt", lines)
}

// Under "scenario", run.json holds what was asked for, in a shape of each command's own.
func TestTheNamesOfWhatARunWasAskedAreKept(t *testing.T) {
	prepareFolder(t)
	var lines []string
	for _, line := range []string{
		"rates --players 2 --cps 2",
		"play idle",
		"play game.yaml",
		"soak --lanes 1",
		"soak --lanes 1 --scenario game.yaml",
		"limits",
		"limits --scenario game.yaml",
		"measure",
		"measure --scenario game.yaml",
	} {
		lines = append(lines, describeJSON(t, line+": scenario", firstSave(t, line).Scenario)...)
	}
	keep(t, "asked.txt", lines)
}

// prepareFolder moves to a new folder with a scenario, a saved run, and a run with profiles of a room at two sizes.
func prepareFolder(t *testing.T) {
	t.Chdir(t.TempDir())
	const game = "protocol: tickflare\npath: /rooms/{room}?player={player}\nrooms: 1\nplayers: 2\nduration: 1m\n" +
		"actions: {send: {type: move}, rate: 2/s}\n"
	check(t, os.WriteFile("game.yaml", []byte(game), 0o644))
	saved, err := runs.Read(filepath.Join(checkout, "runs", "testdata", "format1", "rates.json"))
	check(t, err)
	save(t, "saved", saved)

	profiled := &runs.Run{Format: runs.Format}
	for name, players := range map[string]int{"small": 10, "large": 100} {
		profile := runs.Profile{Kind: "cpu", File: "room.cpuprofile", Seconds: 1, Ticks: 10, Players: players}
		result := runs.Result{Name: name, Rooms: 1, Players: players, Profiles: []runs.Profile{profile}}
		profiled.Results = append(profiled.Results, result)
	}
	save(t, "profiled", profiled)
	check(t, os.CopyFS("profiled", os.DirFS(filepath.Join(checkout, "profiles", "testdata"))))
}

func save(t *testing.T, dir string, run *runs.Run) {
	var text bytes.Buffer
	check(t, run.Encode(&text))
	check(t, os.Mkdir(dir, 0o755))
	check(t, os.WriteFile(filepath.Join(dir, "run.json"), text.Bytes(), 0o644))
}

// useStandIn points the commands at a stand-in for Cloudflare, whose account has one bench.
func useStandIn(t *testing.T) {
	platform := cloudflaretest.NewPlatform(t, cloudflaretest.PlatformOptions{})
	platform.AddWorker("roomscope-bench-kept", time.Now(), "roomscope-bench")
	for _, setting := range platform.Env() {
		name, value, _ := strings.Cut(setting, "=")
		t.Setenv(name, value)
	}
}

func execute(ctx context.Context, line string) (printed []byte, err error) {
	var stdout bytes.Buffer
	root := rootcmd.New()
	root.SetArgs(strings.Fields(line))
	root.SetOut(&stdout)
	root.SetErr(io.Discard)
	err = root.ExecuteContext(ctx)
	return stdout.Bytes(), err
}

// firstSave starts a run on the local bench, and stops it as soon as it has been saved once.
func firstSave(t *testing.T, line string) *runs.Run {
	check(t, os.RemoveAll("run"))
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	ended := make(chan error, 1)
	go func() {
		_, err := execute(ctx, line+" --json --out run")
		ended <- err
	}()
	for {
		select {
		case ending := <-ended:
			run, err := runs.Read("run")
			if err != nil {
				t.Fatalf("%s ended with %v, and saved no run: %v", line, ending, err)
			}
			return run
		case <-time.After(20 * time.Millisecond):
			if _, err := runs.Read("run"); err == nil {
				stop()
			}
		}
	}
}

// describeJSON lists each place in a JSON text with the kind of its value, as namesOf does for a type.
func describeJSON(t *testing.T, root string, text []byte) []string {
	t.Helper()
	var value any
	if err := json.Unmarshal(text, &value); err != nil {
		t.Fatalf("%s%v in %.200q", root, err, text)
	}
	return describeValue(root, value)
}

func describeValue(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		lines = append(lines, path+" object")
		for name, member := range value {
			lines = append(lines, describeValue(path+"."+name, member)...)
		}
	case []any:
		lines = append(lines, path+" list")
		for _, item := range value {
			lines = append(lines, describeValue(path+"[]", item)...)
		}
	case string:
		lines = append(lines, path+" string")
	case float64:
		lines = append(lines, path+" number")
	case bool:
		lines = append(lines, path+" bool")
	}
	return lines
}
