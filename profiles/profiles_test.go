package profiles

import (
	"bytes"
	"compress/gzip"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime/pprof"
	"strconv"
	"strings"
	"testing"
	"time"
)

// pprofTool is the program behind "go tool pprof". Go's own copy would compile the standard library once more.
const pprofTool = "github.com/google/pprof"

var pprofRow = regexp.MustCompile(`(?m)^ *\S+ +([\d.]+)% +[\d.]+% +\S+ +([\d.]+)%  (.*?)(?: \((?:partial-)?inline\))?$`)

func agreesWithPprof(t *testing.T, path string) Summary {
	t.Helper()
	output, err := exec.Command("go", "tool", pprofTool, "-top", "-nodefraction=0", "-symbolize=none", path).CombinedOutput()
	parsed, readErr := Read(path)
	if err != nil || readErr != nil {
		t.Fatalf("%v, %v: %s", err, readErr, output)
	}
	summary, rows := Top(parsed), pprofRow.FindAllStringSubmatch(string(output), -1)
	ours := map[string]Function{}
	for _, function := range summary.Functions {
		ours[function.Name] = function
	}
	if len(rows) != len(ours) {
		t.Errorf("%d functions, where pprof has %d:\n%s", len(ours), len(rows), output)
	}
	for _, row := range rows {
		flat, _ := strconv.ParseFloat(row[1], 64)
		cum, _ := strconv.ParseFloat(row[2], 64)
		if function := ours[row[3]]; math.Abs(function.FlatPercent-flat) > 0.06 || math.Abs(function.CumPercent-cum) > 0.06 {
			t.Errorf("pprof has %q, and we have %+v", row[0], function)
		}
	}
	return summary
}

var sink int

func inlined(n int) int { return n*n%7 + n/3 }

func recurse(depth int) (sum int) {
	for i := range 20_000 {
		sum += inlined(i + sum)
	}
	if depth > 0 {
		sum += recurse(depth - 1)
	}
	return sum
}

func TestTopAgreesWithPprofOnAGoProfile(t *testing.T) {
	var recorded bytes.Buffer
	if err := pprof.StartCPUProfile(&recorded); err != nil {
		t.Skip(err)
	}
	for range 300 {
		sink += recurse(5)
	}
	pprof.StopCPUProfile()
	path := filepath.Join(t.TempDir(), "go.pb.gz")
	_ = os.WriteFile(path, recorded.Bytes(), 0o644)
	if names := fmt.Sprint(agreesWithPprof(t, path).Functions); !strings.Contains(names, "profiles.inlined") {
		t.Errorf("the inlined function is missing from %s", names)
	}
}

// recursive has walk call itself, and a long pause before its last sample.
const recursive = `{"startTime":0,"endTime":5000000,"samples":[3,3,4,5,6],"timeDeltas":[1000,1000,1000,1000,4000000],"nodes":[
{"id":1,"callFrame":{"functionName":"(root)"},"children":[2,5]},
{"id":2,"callFrame":{"functionName":"walk","url":"b.js","lineNumber":0,"columnNumber":0},"children":[3,6]},
{"id":3,"callFrame":{"functionName":"walk","url":"b.js","lineNumber":0,"columnNumber":0},"children":[4]},
{"id":4,"callFrame":{"functionName":"","url":"b.js","lineNumber":1,"columnNumber":0}},
{"id":5,"callFrame":{"functionName":"(idle)"}},
{"id":6,"callFrame":{"functionName":"send"}}]}`

func TestTopAgreesWithPprofOnConvertedProfiles(t *testing.T) {
	sample, _ := os.ReadFile("testdata/room.cpuprofile")
	for _, text := range []string{string(sample), "\ufeff" + recursive} {
		parsed, err := Parse(strings.NewReader(text))
		path := filepath.Join(t.TempDir(), "v8.pb.gz")
		if err != nil || Write(path, parsed) != nil {
			t.Fatal(err)
		}
		agreesWithPprof(t, path)
	}
}

func TestSharesAreBySampleAndNamelessFramesByPlace(t *testing.T) {
	v8, _ := ParseV8([]byte(recursive))
	// Line 2 of the bundle is line 10 of game.ts, where the map offers a neighbour's name.
	if err := v8.MapSources("b.js", []byte(`{"version":3,"sources":["game.ts"],"names":["neighbour"],"mappings":"AAAA;AASAA"}`)); err != nil {
		t.Fatal(err)
	}
	var got []string
	summary := Top(v8.Profile())
	for _, f := range summary.Functions {
		got = append(got, fmt.Sprintf("%s %s:%d %g %g", f.Name, f.File, f.Line, f.FlatPercent, f.CumPercent))
	}
	const want = "walk game.ts:1 50 100|(anonymous) game.ts:10:1 game.ts:10 25 25|send :0 25 25"
	if strings.Join(got, "|") != want || fmt.Sprint(summary.Kinds) != "[{game code 75} {sending 25}]" {
		t.Errorf("%q %v", got, summary.Kinds)
	}
	if culprit, _ := Culprit(v8.Between(time.Second, 5*time.Second)); culprit.Name != "walk" {
		t.Errorf("the caller of send is %+v", culprit)
	}
}

func TestBadFilesGetAClearError(t *testing.T) {
	gzipped := func(data []byte) string {
		var out bytes.Buffer
		writer, _ := gzip.NewWriterLevel(&out, gzip.BestSpeed)
		_, _ = writer.Write(data)
		_ = writer.Close()
		return out.String()
	}
	for want, text := range map[string]string{
		"is empty":              " \n",
		"cut off or damaged":    recursive[:200],
		"is cut off":            gzipped([]byte(recursive))[:60],
		"cycle":                 `{"nodes":[{"id":1,"children":[2],"hitCount":1},{"id":2,"children":[1]}]}`,
		"does not have":         `{"nodes":[{"id":1}],"samples":[9]}`,
		"no samples":            `{"nodes":[{"id":1,"callFrame":{"functionName":"(idle)"},"hitCount":5}]}`,
		"no nodes":              `{"traceEvents":[]}`,
		"not a pprof":           "hello",
		"larger than the limit": gzipped(make([]byte, maxBytes+1)),
	} {
		if _, err := Parse(strings.NewReader(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func taken(players int, ticks float64, samples map[string]int64) Taken {
	t := Taken{Summary: Summary{Unit: "nanoseconds"}, Ticks: ticks, Players: players}
	for _, count := range samples {
		t.Samples, t.Total = t.Samples+count, t.Total+count*1e6
	}
	for name, count := range samples {
		t.Functions = append(t.Functions, Function{Name: name, File: "a.js", Flat: count * 1e6, Cum: count * 1e6, FlatPercent: 100 * float64(count) / float64(t.Samples)})
	}
	return t
}

func TestDiffIsForEachTickAndKnowsItsNoise(t *testing.T) {
	difference, _ := Diff(
		taken(1, 100, map[string]int64{"grew": 100, "shrank": 400, "same": 500, "too few samples": 3}),
		taken(1, 200, map[string]int64{"grew": 600, "shrank": 400, "same": 1020, "too few samples": 12}))
	for _, change := range difference.Changes {
		if change.Verdict != change.Name {
			t.Errorf("%+v", change)
		}
	}
	if difference.Unit != "ms/tick" || len(difference.Changes) != 4 {
		t.Errorf("%+v", difference)
	}
}

func TestOnlyGrowthBeyondThePlayersAndTheNoiseIsNamed(t *testing.T) {
	growths, err := FasterThanPlayers([]Taken{
		taken(100, 50, map[string]int64{"linear": 50, "square": 20, "flat": 100, "lucky": 8}),
		taken(400, 50, map[string]int64{"linear": 230, "square": 320, "flat": 100, "lucky": 60}),
	})
	if err != nil || len(growths) != 1 || growths[0].Name != "square" || math.Abs(growths[0].Exponent-2) > 1e-9 {
		t.Errorf("%+v, %v", growths, err)
	}
}

func TestALightRoomThatWasHardlySampledIsNotTakenForGrowth(t *testing.T) {
	small, large := taken(100, 40, map[string]int64{"send": 9, "rest": 9}), taken(600, 40, map[string]int64{"send": 300, "rest": 200})
	small.CPUMsPerTick, large.CPUMsPerTick = 6, 30
	if growths, err := FasterThanPlayers([]Taken{small, large}); err != nil || len(growths) > 0 {
		t.Errorf("%+v, %v", growths, err)
	}
}
