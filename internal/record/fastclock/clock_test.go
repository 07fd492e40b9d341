package fastclock

import (
	"io"
	"net/http"
	"net/url"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/project"
)

// followed is testdata/worker.js after some of its objects have been started and followed for a year.
type followed struct {
	t     *testing.T
	site  target.Site
	fates map[string]Fate
	began time.Time

	sqlReadsClock bool
}

// open returns testdata/worker.js on a clock that is an hour ahead.
func open(t *testing.T, env string) (followed, *Clock) {
	t.Helper()
	t.Parallel()
	loaded, err := project.Load(project.Options{Dir: "testdata", Env: env})
	if err != nil {
		t.Fatal(err)
	}
	site, err := target.Project{Project: loaded, Hidden: &redact.List{}}.Open(t.Context(), target.Needs{InMemory: true})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = site.Close() })
	clock, err := Take(t.Context(), site.FastRuntime(), nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(clock.Close)
	if err := clock.Leap(t.Context(), time.Hour); err != nil {
		t.Fatal(err)
	}
	return followed{t: t, site: site, fates: map[string]Fate{}, began: clock.Now()}, clock
}

func follow(t *testing.T, env string, names ...string) followed {
	t.Helper()
	f, clock := open(t, env)
	for _, name := range names {
		f.get(name + "/start")
	}
	// The counts of steps and alarms end the playing, however slow the machine is.
	aftermath, err := clock.Follow(t.Context(), Pursuit{Horizon: Year, PlayUntil: time.Now().Add(time.Hour), Leaps: true})
	if err != nil {
		t.Fatal(err)
	}
	f.sqlReadsClock = aftermath.SQLReadsClock
	for _, fate := range aftermath.Fates {
		f.fates[fate.Name] = fate
	}
	return f
}

func (f followed) get(path string) string {
	f.t.Helper()
	response, err := http.Get(f.site.At(&url.URL{Path: "/" + path}).String())
	if err != nil {
		f.t.Fatal(err)
	}
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	if response.StatusCode != http.StatusOK {
		f.t.Fatalf("%s: %s", path, body)
	}
	return string(body)
}

func (f followed) expect(name, notes string) {
	f.t.Helper()
	if got := f.get(name); got != notes {
		f.t.Errorf("%s noted %q, want %q", name, got, notes)
	}
}

func TestEveryKindOfTimerFollowsTheClock(t *testing.T) {
	for _, env := range []string{"old", "new"} {
		t.Run(env, func(t *testing.T) {
			f := follow(t, env, "waits")
			f.expect("waits", "1 timeout; 2 signal; 3 interval; 4 wait, by performance 4")
			reading, _ := f.site.Meter().Read(t.Context())
			if awake := reading.Total.AwakeSeconds; awake < 240 || awake > 300 || len(f.fates) > 0 {
				t.Errorf("awake for %v s, with the fates %+v", awake, f.fates)
			}
		})
	}
}

func TestNodesTimersAreMeteredAndFollowTheClock(t *testing.T) {
	f := follow(t, "new", "nodeWaits")
	f.expect("nodeWaits", "1 timeout; 2 promise; 3 interval; 4 AbortError")
	reading, _ := f.site.Meter().Read(t.Context())
	if awake := reading.Total.AwakeSeconds; awake < 240 || awake > 300 {
		t.Errorf("awake for %v s", awake)
	}
}

func TestAlarmsWakeAnObjectThatHasHibernated(t *testing.T) {
	f := follow(t, "", "chain", "cancelled")
	reading, _ := f.site.Meter().Read(t.Context())
	// The clock's own requests are not counted, and nor is the time that it skips.
	if used := reading.Total; used.Alarms != 3 || used.Requests != 5 || used.AwakeSeconds > 60 {
		t.Errorf("used %+v", used)
	}
	f.expect("chain", "10 alarm of chain, life 2; 20 alarm of chain, life 3; 30 alarm of chain, life 4")
	f.expect("cancelled", "")
}

func TestAnAlarmThatThrowsIsTriedSixMoreTimes(t *testing.T) {
	f := follow(t, "", "throws")
	reading, _ := f.site.Meter().Read(t.Context())
	if reading.Total.Alarms != 7 || len(f.fates) > 0 {
		t.Errorf("%v alarms, with the fates %+v: %s", reading.Total.Alarms, f.fates, f.get("throws"))
	}
}

func TestTheSimulatorsFollowTheClock(t *testing.T) {
	f := follow(t, "", "expiry", "queue")
	f.expect("expiry", "10 kept; 20 null")
	f.expect("queue", "10 delivered")
}

func TestALeapTellsAlarmsThatStopFromThoseThatDoNot(t *testing.T) {
	f := follow(t, "", "daily", "week")
	if every := f.fates["daily"].AlarmEvery; every.Round(time.Hour) != 24*time.Hour {
		t.Errorf("the daily alarm comes every %v", every)
	}
	week := f.fates["week"]
	var until time.Time
	for _, stretch := range week.Tail {
		if stretch.Pace > 0 {
			until = stretch.Until
		}
	}
	if days := until.Sub(f.began).Hours() / 24; week.AlarmEvery != 0 || days < 7 || days > 7*leapGrowth+0.1 {
		t.Errorf("the alarms of a week went on for %.1f days: %+v", days, week)
	}
}

func TestATimerLastsAsLongAsCloudflareWouldLetIt(t *testing.T) {
	for env, want := range map[string]map[string]time.Duration{
		"old": {"interval": evictAfter, "timeouts": evictAfter},
		"new": {"interval": timerKeepsFor + evictAfter, "timeouts": 0},
	} {
		t.Run(env, func(t *testing.T) {
			f := follow(t, env, "interval", "timeouts")
			for name, after := range want {
				fate := f.fates[name]
				if fate.AwakeBecause != meter.BecauseTimer || (fate.EvictedAfter-after).Abs() > 30*time.Second {
					t.Errorf("%s: %v by %q, want %v", name, fate.EvictedAfter, fate.AwakeBecause, after)
				}
			}
		})
	}
}

func TestSQLThatGoesByItsOwnClockIsNoticed(t *testing.T) {
	for name, want := range map[string]bool{"sqlStamps": false, "sqlDecides": true} {
		t.Run(name, func(t *testing.T) {
			if got := follow(t, "", name).sqlReadsClock; got != want {
				t.Errorf("got %v", got)
			}
		})
	}
}
