package e2e

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/runs"
)

const (
	tinyRates  = "roomscope rates --units 5 --players 3 --cps 6 --duration 1s --json"
	keptKey    = "5ecre7-key-of-the-kept-bench"
	namedBench = "roomscope-bench-ci-1"
	// hurried is for tests in which no figure depends on the analytics' pace.
	hurried = "ROOMSCOPE_POLL=50ms"
)

// customer is a user with an account on the Free plan, whose analytics come late and count no hibernated socket.
type customer struct {
	*user
	*cloudflaretest.Platform
}

func newCustomer(t *testing.T, options cloudflaretest.PlatformOptions, env ...string) customer {
	if options.Lag == 0 {
		options.Lag = 2500 * time.Millisecond
	}
	options.FreePlan = true
	platform := cloudflaretest.NewPlatform(t, options)
	platform.HideHibernatedSockets()
	return customer{newUser(t, append(append(platform.Env(), "ROOMSCOPE_POLL=1s"), env...)...), platform}
}

func (c customer) hasWorkers(names ...string) {
	c.t.Helper()
	equal(c.t, "the account's Workers", strings.Join(c.Workers(), " "), strings.Join(names, " "))
}

// keptSecrets looks through the output and every file that was saved. Each secret of these tests has 5ecre7 in it.
func (c customer) keptSecrets(o *outcome) {
	c.t.Helper()
	all := o.stdout.String() + o.stderr.String()
	err := filepath.WalkDir(c.dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			var content []byte
			content, err = os.ReadFile(path)
			all += string(content)
		}
		return err
	})
	if at := max(strings.Index(all, "5ecre7"), strings.Index(all, "key=")); at >= 0 || err != nil {
		c.t.Errorf("a secret is shown: %.200s (%v)", all[max(0, at-100):], err)
	}
}

func TestCloudflareRound(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{Nameless: true})
	// The upload's answer is lost, the API is slow to know the Worker, and so are its address and its profiler.
	c.Play(cloudflaretest.Fault{On: cloudflaretest.Upload, Times: 1, Status: http.StatusBadGateway, WithData: true})
	c.Play(cloudflaretest.Fault{On: cloudflaretest.OpenWorker, Times: 2, Message: cloudflaretest.UnknownWorker})
	c.Play(cloudflaretest.Fault{On: cloudflaretest.Visit, Times: 3, Status: http.StatusNotFound})
	c.Play(cloudflaretest.Fault{On: cloudflaretest.Profile, Times: 1, Status: http.StatusBadRequest, Message: "no loaded isolate"})
	c.write("table.json", `[{"units": 5, "sight": 0, "players": 3, "rate": 10, "cps": 6, "hint": "weur", "profile": "cpu"},
		{"units": 5, "sight": 0, "players": 5, "rate": 10, "hint": "enam"}]`)
	o := c.run("roomscope rates --table table.json --cloudflare --duration 1s --json --out run").
		says("should cost no more than", "of the Free plan's", "2 of 2 rooms counted")
	run := o.healthy()
	c.hasWorkers()
	c.keptSecrets(o)
	equal(t, "target", run.Target.Kind, "cloudflare")
	equal(t, "times opened", c.Calls(cloudflaretest.OpenWorker), 3)
	equal(t, "results", len(run.Results), 2)
	for _, result := range run.Results {
		usage, room, players := result.Usage, result.RoomRows[0], float64(result.Players)
		equal(t, "source", usage.Source, estimator.SourceCloudflare)
		between(t, "awake seconds", usage.AwakeSeconds, 2.4, room.PlayedSeconds+2)
		equal(t, "requests", usage.Requests, players)
		// Cloudflare counts each close as a message, and the set-up is one.
		between(t, "messages", usage.MessagesIn-players, float64(result.Commands.Sent), float64(result.Commands.Sent+1))
		equal(t, "the room's awake seconds", room.Usage.AwakeSeconds, usage.AwakeSeconds)
		between(t, "cost", *result.ListCostUSD, 1e-6, 1e-4)
	}
	equal(t, "hottest", run.Results[0].Profiles[0].Hottest[0].Name, "cpuWork")
	c.run("roomscope report run").says("By place", "weur", "enam", "counted by Cloudflare")
}

func TestCloudflareLeavesNoWorkerAfterAFailure(t *testing.T) {
	const refusal = "the stand-in says no"
	for name, step := range map[string]struct {
		fault    cloudflaretest.Fault
		says     string
		uploaded bool
	}{
		"rights":      {cloudflaretest.Fault{On: cloudflaretest.Periodic + "(", Message: cloudflaretest.NotAuthorized}, "Account Analytics: Read", false},
		"subdomain":   {cloudflaretest.Fault{On: cloudflaretest.ReadSubdomain, Message: refusal}, refusal, false},
		"list":        {cloudflaretest.Fault{On: cloudflaretest.ListWorkers, Message: refusal}, refusal, false},
		"upload":      {cloudflaretest.Fault{On: cloudflaretest.Upload, Status: http.StatusForbidden}, "the role Admin", false},
		"lost answer": {cloudflaretest.Fault{On: cloudflaretest.Upload, Status: http.StatusBadGateway, WithData: true}, "uploading the bench", true},
		"open":        {cloudflaretest.Fault{On: cloudflaretest.OpenWorker, Message: refusal}, refusal, true},
		"answer":      {cloudflaretest.Fault{On: cloudflaretest.Visit, Status: http.StatusBadGateway}, "did not come to answer", true},
	} {
		t.Run(name, func(t *testing.T) {
			c := newCustomer(t, cloudflaretest.PlatformOptions{}, hurried)
			c.Play(step.fault)
			if step.fault.On != cloudflaretest.Visit {
				// Until it has opened a Worker, the API may not know it.
				c.Play(cloudflaretest.Fault{On: cloudflaretest.Delete, Times: 1, Message: cloudflaretest.UnknownWorker})
			}
			c.keptSecrets(c.run(tinyRates + " --cloudflare").exits(2).says(step.says))
			c.hasWorkers()
			equal(t, "a delete was sent", c.Calls(cloudflaretest.Delete) > 0, step.uploaded)
		})
	}
}

func TestCloudflareRefusesBeforeDeploying(t *testing.T) {
	c := newCustomer(t, cloudflaretest.PlatformOptions{}, hurried)
	c.AddWorker(namedBench, time.Now())
	c.write("big.yaml", "path: /{room}\nrooms: 2\nplayers: 30\nduration: 10m\nactions: [{send: move, rate: 2/s}]\n")
	for line, says := range map[string]string{
		"soak --cloudflare --duration 12h --lanes 100":              "--max-cost is $1",
		"limits --cloudflare --max-cost 0.0001":                     "play less, or raise it",
		"measure --cloudflare --max-cost 0":                         "play less, or raise it",
		"play wire --cloudflare --max-cost 0":                       "play less, or raise it",
		"rates --cloudflare --bench-name game":                      "is not a bench's name",
		"rates --cloudflare --bench-name " + namedBench:             "already",
		"rates --cloudflare --url ws://127.0.0.1:1":                 "does not go with --url",
		"rates --max-cost 2":                                        "needs --cloudflare",
		"rates --cloudflare --players 100 --cps 100 --duration 10m": "give --paid",
		"rates --worker " + namedBench + " --max-free-share 0.0001": "of the Free plan's",
		"rates --cloudflare --max-free-share 0":                     "must be over 0",
		"rates --paid":                                              "needs --cloudflare, --worker or --url",
		// 2 rooms of 30 players send 2 messages a second for 600 s, and join: 72,060 of 100,000.
		"play big.yaml --worker game --url " + c.Address("game"): "timed actions could use 72%",
		"play big.yaml --url " + c.Address("game"):               "timed actions could use 72%",
		"rates --worker game":                                    "needs --url",
		"bench up":                                               "BENCH_KEY",
	} {
		c.run("roomscope " + line).exits(2).says(says)
	}
	equal(t, "uploads and deletes", c.Calls(cloudflaretest.Upload)+c.Calls(cloudflaretest.Delete), 0)
	equal(t, "visits", c.Calls(cloudflaretest.Visit), 0)

	// A paid account gets as far as its token's rights.
	const large = "roomscope rates --cloudflare --players 100 --cps 100 --duration 10m"
	c.Grant(cloudflaretest.Rights{NoAnalytics: true})
	c.run(large+" --paid").exits(2).says("A paid account has no such limit", "Account Analytics: Read")
	paid := newCustomer(t, cloudflaretest.PlatformOptions{}, hurried, "ROOMSCOPE_PAID=1")
	paid.Grant(cloudflaretest.Rights{Workers: cloudflaretest.Editor})
	paid.run(large).exits(2).says("the role Admin for all Workers")
	paid.hasWorkers()
}

func TestCloudflareFailedDeleteIsLoud(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{Lag: time.Hour}, hurried)
	c.Play(cloudflaretest.Fault{On: cloudflaretest.Delete, Times: 1, Message: "not now"})
	c.Play(cloudflaretest.Fault{On: cloudflaretest.Profile, Message: "this Worker does not support runtime profiling"})
	o := c.run(tinyRates + " --profile heap --cloudflare --bench-name " + namedBench)
	// A busy machine makes the run inconclusive, which keeps its own code.
	want := 2
	if strings.Contains(o.stdout.String(), `"verdict": "inconclusive"`) {
		want = 3
	}
	o.exits(want).says("WAS NOT DELETED", "roomscope bench down "+namedBench, "profile-failed")
	c.hasWorkers(namedBench)
	c.run("roomscope bench down " + namedBench).exits(0).says("is deleted")
	c.hasWorkers()
	c.run("roomscope bench down " + namedBench).exits(0).says("already gone")
}

func TestCloudflareDeletesOnASignal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("signals cannot be sent")
	}
	t.Parallel()
	for _, moment := range []struct {
		signal os.Signal
		step   string
		calls  int
	}{{syscall.SIGTERM, cloudflaretest.Visit, 6}, {os.Interrupt, cloudflaretest.Upload, 1}} {
		c := newCustomer(t, cloudflaretest.PlatformOptions{})
		o := c.start("roomscope rates --units 5 --players 3 --duration 2m --cloudflare")
		eventually(t, moment.step, func() bool { return c.Calls(moment.step) >= moment.calls })
		queries, signalled := c.Queries(), time.Now()
		if err := o.command.Process.Signal(moment.signal); err != nil {
			t.Fatal(err)
		}
		o.wait().exits(130).says("Deleting")
		between(t, "seconds to exit", time.Since(signalled).Seconds(), 0, 7)
		equal(t, "queries", c.Queries(), queries)
		c.hasWorkers()
	}
}

const tinySoak = "roomscope soak --cloudflare --lanes 2 --duration 5s --slack 2s --json"

func TestCloudflareSoakFindsALeakInTheAnalytics(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{})
	run := c.run(tinySoak + " --fault leak").exits(1).saved()
	leak := findingOf(t, run, "awake-alone")
	between(t, "dollars a month for each room", leak.MonthlyUSD/float64(len(leak.Rooms())), 4, 4.3)
	equal(t, "check", run.Results[0].Checks["awake-alone"], runs.Found)
	c.hasWorkers()
}

func TestCloudflareSoakRestartsByDeploying(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{})
	o := c.run(tinySoak + " --lanes 7")
	result := o.healthyAfar().Results[0]
	var forecast float64
	if _, err := fmt.Sscanf(o.stderr.String(), "This run should cost no more than $%f", &forecast); err != nil {
		t.Fatal(err)
	}
	between(t, "cost", *result.ListCostUSD, forecast/100, forecast)
	equal(t, "endings", len(result.Soak.Endings), 7)
	equal(t, "check", result.Checks["awake-alone"], runs.Clear)
	equal(t, "rooms through a deploy", result.Soak.Restarts["deploy"].Count+result.Soak.Restarts["deploy in event mode"].Count, 7)
	equal(t, "rooms through an abort", result.Soak.Restarts["abort"].Count, 2)
	between(t, "seconds alone", *result.Soak.Endings["clean"].LongestAloneSeconds, 0, 2)
	between(t, "seconds until silent players were dismissed", *result.Soak.Endings["silent"].LongestAloneSeconds, 1, 7)
	c.hasWorkers()
}

func TestCloudflareSoakWithoutAnalyticsIsInconclusive(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{Lag: time.Hour}, hurried)
	c.Play(cloudflaretest.Fault{On: cloudflaretest.Upload, After: 1, Message: "no more deploys"})
	c.run(tinySoak).exits(3).says("no more deploys")
	c.hasWorkers()

	c = newCustomer(t, cloudflaretest.PlatformOptions{Lag: time.Hour}, hurried)
	run := c.run(tinySoak + " --lanes 1 --slack 100ms").exits(3).saved()
	equal(t, "severity", findingOf(t, run, "analytics-missing").Severity, runs.SeverityInconclusive)
	equal(t, "check", run.Results[0].Checks["awake-alone"], runs.NotChecked)
	equal(t, "usage", run.Results[0].Usage, nil)
	c.hasWorkers()
}

func TestCloudflareKeptBench(t *testing.T) {
	t.Parallel()
	// A scenario's rooms may stay awake for a minute, which this run waits out at the same time as the others.
	unlucky, lossy := startWithALostRoom(t)
	c := newCustomer(t, cloudflaretest.PlatformOptions{Lag: time.Second}, "BENCH_KEY="+keptKey)
	up := c.run("roomscope bench up").exits(0)
	c.keptSecrets(up)
	name := strings.TrimSpace(up.stdout.String())
	c.write("game.yaml", "protocol: tickflare\npath: /rooms/{room}?player={player}\nrooms: 1\nplayers: 3\nduration: 2s\n"+
		"actions:\n  - send: {type: move}\n    rate: 5/s\nmatch: {length: 10m, perDay: 1000}\n")
	for _, o := range []*outcome{
		c.start(tinyRates + " --worker " + name),
		c.start(fmt.Sprintf("roomscope play game.yaml --json --out deployed --worker %s --url %s?key=%s", name, c.Address(name), keptKey)),
	} {
		equal(t, "requests", o.wait().healthyAfar().Results[0].Usage.Requests, 3)
		c.keptSecrets(o)
	}
	c.checkBillOfSleepingRoom("deployed")
	c.hasWorkers(name)

	c.Add(cloudflaretest.Workers, cloudflaretest.Row{Time: time.Now(), Values: map[string]float64{"requests": 100_000}})
	c.run(tinyRates + " --worker " + name).exits(2).says("past a limit of Cloudflare's Free plan")
	unlucky.checkNineRoomsWereKept(lossy)
}

// startWithALostRoom plays ten rooms on an account of its own, whose analytics are sampled and lose one.
func startWithALostRoom(t *testing.T) (customer, *outcome) {
	c := newCustomer(t, cloudflaretest.PlatformOptions{Lag: 200 * time.Millisecond}, "BENCH_KEY="+keptKey, "ROOMSCOPE_POLL=500ms")
	name := strings.TrimSpace(c.run("roomscope bench up").exits(0).stdout.String())
	c.AddRoom(cloudflaretest.Room{Worker: name, Preview: "pr-7", Start: time.Now(), Length: time.Hour, Activity: cloudflaretest.Leaking})
	c.LoseRooms(1)
	c.Sample(2)
	c.write("game.yaml", "protocol: tickflare\npath: /rooms/{room}?player={player}\nrooms: 10\nplayers: 2\nduration: 500ms\n"+
		"actions:\n  - send: {type: move}\n    rate: 4/s\nbudgets: {usage.requests: '< 19'}\n")
	const play = "roomscope play game.yaml --json --out run --worker %s --url %s?key=%s"
	return c, c.start(fmt.Sprintf(play, name, c.Address(name), keptKey))
}

func (c customer) checkNineRoomsWereKept(o *outcome) {
	t := c.t
	run := o.wait().says("cannot be forecast", "9 of 10 rooms counted").saved()
	result := run.Results[0]
	equal(t, "severity", findingOf(t, run, "analytics-missing").Severity, runs.SeverityWarning)
	equal(t, "rooms counted", result.Counted.Rooms, 9)
	equal(t, "requests", result.Usage.Requests, 18)
	equal(t, "check", result.Checks["awake-alone"], runs.Clear)
	// The ten rooms had 20, so the nine's total must not meet it.
	equal(t, "the budget", run.BudgetOutcomes[0].Outcome, runs.BudgetNotMeasured)
	c.run("roomscope report run").says("9 of 10 rooms counted", "sampled as few as 1 in 2")
}

func TestCloudflareSweepTakesOnlyOldBenches(t *testing.T) {
	c := newCustomer(t, cloudflaretest.PlatformOptions{})
	old := time.Now().Add(-48 * time.Hour)
	c.AddWorker("game", old, "roomscope-bench")
	c.AddWorker("roomscope-bench-new", time.Now(), "roomscope-bench")
	c.AddWorker("roomscope-bench-old", old, "roomscope-bench")
	c.AddWorker("roomscope-bench-untagged", old)
	equal(t, "benches", strings.Count(c.run("roomscope bench list").exits(0).says("-old", "-new").stdout.String(), "\n"), 2)
	c.run("roomscope bench down game").exits(2).says("is not a bench's name")
	c.run("roomscope bench down roomscope-bench-untagged").exits(2).says("lacks the tag")
	c.run("roomscope bench sweep --older-than 1d").exits(0)
	c.hasWorkers("game", "roomscope-bench-new", "roomscope-bench-untagged")
}

func TestCloudflareProfileCapture(t *testing.T) {
	const capture = "roomscope profile capture --worker game "
	c := newCustomer(t, cloudflaretest.PlatformOptions{}, hurried)
	room := cloudflaretest.Room{Name: "lobby-7", Start: time.Now().Add(-time.Hour), Length: 30 * time.Minute, Activity: cloudflaretest.Ticking}
	preview := room
	preview.Preview = "pr-7"
	c.AddRoom(preview)
	c.AddRoom(room)
	for _, fault := range []cloudflaretest.Fault{
		{Status: http.StatusNotFound}, {Status: http.StatusTooManyRequests}, {Status: http.StatusServiceUnavailable},
		{Status: http.StatusBadRequest, Message: "could not start profiling"},
	} {
		fault.On, fault.Times = cloudflaretest.Profile, 1
		c.Play(fault)
	}
	c.run(capture + "--room lobby-7 --out room.pb.gz").exits(0)
	equal(t, "tries", c.Calls(cloudflaretest.Profile), 5)
	c.run("roomscope profile top room.pb.gz").exits(0).says("cpuWork")
	c.run(capture + "--room lobby-8").exits(2).says("no room of that name")
	c.run(capture + "--object-id 00").exits(2).says("only while it is getting traffic")
	c.run(capture + "--room lobby-7 --duration 1m").exits(2).says("--duration")

	room.Class = "Lobby"
	c.AddRoom(room)
	c.run(capture + "--room lobby-7").exits(2).says("--class")
	c.run(capture + "--class Lobby --profile heap --object-id " + room.ObjectID()).exits(0).says("heapWork")

	c.Play(cloudflaretest.Fault{On: cloudflaretest.Profile, Status: http.StatusServiceUnavailable, Message: "Profiling is unavailable in this environment"})
	before := c.Calls(cloudflaretest.Profile)
	c.run(capture + "--class Lobby --room lobby-7").exits(2).says("cannot be profiled")
	equal(t, "tries", c.Calls(cloudflaretest.Profile)-before, 1)
}
