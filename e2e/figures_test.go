package e2e

import (
	"net/http"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/runs"
)

func TestAFreezeShowsInTheUpperPercentiles(t *testing.T) {
	t.Parallel()
	room := &knownRoom{freezeAfter: 100, freezeFor: 2 * time.Second}
	u, url := room.serve(t)
	result := u.timed().run("roomscope rates --players 10 --cps 100 --duration 6s --json --url", url).
		findsOnly("stall").Results[0]

	equal(t, "commands sent", result.Commands.Sent, 600)
	equal(t, "commands that the room saw", room.commands.Load(), 600)
	equal(t, "commands acked", result.Commands.Acked, 600)
	// A third of the commands fall due in the freeze, and wait evenly from 2 s down to nothing.
	between(t, "max", result.CommandMs.Max, 1900, 3500)
	between(t, "p99", result.CommandMs.P99, 1800, 3500)
	between(t, "p95", result.CommandMs.P95, 1500, 3200)
	between(t, "p50", result.CommandMs.P50, 0, 700)
	between(t, "longest frame gap", result.FrameGapMs.Max, 1900, 3500)
}

func TestOneStarvedPlayerShowsInWorst(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{frame: func(player string, tick int, patch []byte) []byte {
		if player == "p17" && tick%5 != 0 {
			return nil
		}
		return patch
	}}).serve(t)
	result := u.timed().run("roomscope rates --players 30 --duration 4s --json --url", url).
		findsOnly("starved-player").Results[0]

	between(t, "median frames", result.FramesPerSecond.Median, 9, 11)
	between(t, "worst frames", result.FramesPerSecond.Worst, 1.5, 2.5)
	between(t, "KB as sent", result.SentKBPerSecond.Median, 4.5, 5.5)
	between(t, "framing", result.WireKBPerSecond.Median/result.SentKBPerSecond.Median, 1.005, 1.011)
	if result.Usage != nil || result.ListCostUSD != nil || result.CommandMs != nil {
		t.Errorf("figures that were not measured: %+v", result)
	}
}

func TestTicksRunAreNotFramesReceivedAndSilenceIsCounted(t *testing.T) {
	t.Parallel()
	room := &knownRoom{ticksForEachFrame: 2, ignoreEvery: 4}
	u, url := room.serve(t)
	run := u.timed().run("roomscope rates --players 4 --cps 8 --duration 4s --json --url", url).saved()
	findingOf(t, run, "ignored-commands")
	result := run.Results[0]

	between(t, "ticks", result.TicksPerSecond.Median, 9, 11)
	between(t, "frames", result.FramesPerSecond.Median, 4.5, 5.5)
	equal(t, "ignored by the room", room.ignored.Load(), 8)
	equal(t, "unanswered", result.Commands.Unanswered, 8)
	equal(t, "acked", result.Commands.Acked, 24)
	equal(t, "closed by players", result.Closes.ByPlayer["1000"], 4)
}

func TestTLSWithEachKindOfCompression(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("SSL_CERT_FILE is read only on Linux")
	}
	t.Parallel()
	for name, mode := range map[string]websocket.CompressionMode{
		"none": websocket.CompressionDisabled, "history": websocket.CompressionContextTakeover,
	} {
		u, url := (&knownRoom{compression: mode}).serveTLS(t)
		result := u.run("roomscope rates --players 3 --cps 6 --duration 2s --json --url", url).healthy().Results[0]
		equal(t, "TLS handshakes", result.JoinStageMs.TLS.Count, 3)
		equal(t, "acked", result.Commands.Acked, 12)
		equal(t, name+" shrinks the wire", result.WireKBPerSecond.Median < result.SentKBPerSecond.Median/2, name == "history")
	}
}

func TestRefusalsAreCountedByReason(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{refuse: func(player string) int {
		return map[string]int{"p0": http.StatusUnauthorized, "p1": 4001, "p2": 4001}[player]
	}}).serve(t)
	run := u.run("roomscope rates --players 8 --duration 1s --json --url", url).saved()

	joins := run.Results[0].Joins
	equal(t, "joins", [4]int64{joins.OK, joins.Failed, joins.Refusals["HTTP 401"], joins.Refusals["room full"]}, [4]int64{5, 3, 1, 2})
	findingOf(t, run, "joins-refused")
}

func TestABadFrameEndsOnlyItsOwnConnection(t *testing.T) {
	t.Parallel()
	bad := map[string]string{"p1": `{"t":"patch","p":{`, "p2": `{"t":"patch","p":` + strings.Repeat("[", 100_000)}
	u, url := (&knownRoom{frame: func(player string, tick int, patch []byte) []byte {
		if tick == 10 && bad[player] != "" {
			return []byte(bad[player])
		}
		return patch
	}}).serve(t)
	out := u.run("roomscope rates --players 6 --duration 2s --json --url", url)
	run := out.saved()

	equal(t, "verdict", run.Verdict, runs.Fail)
	equal(t, "both named", strings.Contains(findingOf(t, run, "bad-frame").Message, "2 players"), true)
	equal(t, "cut off", run.Results[0].Closes.CutOff["bad frame"], 2)
	equal(t, "the others stayed", run.Results[0].Closes.ByPlayer["1000"], 4)
	equal(t, "the key is in the output", strings.Contains(out.stdout.String()+out.stderr.String(), knownKey), false)
}
