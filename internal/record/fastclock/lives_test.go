package fastclock

import (
	"context"
	"maps"
	"net/url"
	"strconv"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/swarm"
)

// live is testdata/worker.js on a clock that is an hour ahead.
type live struct {
	followed
	*Clock
}

func begin(t *testing.T, env string) live {
	t.Helper()
	f, clock := open(t, env)
	return live{f, clock}
}

// pass plays so much game time.
func (l live) pass(length time.Duration) {
	l.t.Helper()
	until := l.Now().Add(length)
	_, err := l.Follow(l.t.Context(), Pursuit{Horizon: length, PlayUntil: time.Now().Add(time.Hour)})
	l.check(err)
	l.check(l.Leap(l.t.Context(), until.Sub(l.Now())))
}

func (l live) check(err error) {
	l.t.Helper()
	if err != nil {
		l.t.Fatal(err)
	}
}

func (l live) join(name string) *websocket.Conn {
	l.t.Helper()
	//nolint:bodyclose // The library closes it.
	conn, _, err := websocket.Dial(l.t.Context(), l.site.At(&url.URL{Path: "/" + name + "/join"}).String(), nil)
	l.check(err)
	l.t.Cleanup(func() { _ = conn.CloseNow() })
	return conn
}

// say returns the answer, or "dropped". A room answers "life" with the number of its life.
func (l live) say(conn *websocket.Conn, text string) string {
	_ = conn.Write(l.t.Context(), websocket.MessageText, []byte(text))
	_, answer, err := conn.Read(l.t.Context())
	if err != nil {
		return "dropped"
	}
	return string(answer)
}

func (l live) hear(conn *websocket.Conn, text, want string) {
	l.t.Helper()
	if got := l.say(conn, text); got != want {
		l.t.Errorf("%s was answered with %q, want %q", text, got, want)
	}
}

func TestARestartKeepsTimeAlarmsAndStorage(t *testing.T) {
	l := begin(t, "")
	for _, name := range []string{"chain", "cancelled", "expiry", "slowAlarm", "throws"} {
		l.get(name + "/start")
	}
	conn := l.join("seat")
	l.pass(10*time.Minute + 20*time.Second)
	// The clock has not seen this alarm being set.
	l.get("once/start")
	alarm := l.get("once/alarm")

	var killedAt time.Time
	l.check(l.Restart(t.Context(), func(ctx context.Context) error {
		killedAt = l.Now()
		err := l.site.Restart(ctx)
		pausedAt := l.Now()
		// A request that comes before the clock has been taken again.
		loaded, _ := strconv.ParseInt(l.get("early/loaded"), 10, 64)
		if loaded < killedAt.UnixMilli() || !l.Now().Equal(pausedAt) {
			t.Errorf("killed at %v, loaded at %v, paused at %v until %v", killedAt, fromMillis(loaded), pausedAt, l.Now())
		}
		return err
	}))
	if l.Now().Before(killedAt) || l.get("once/alarm") != alarm {
		t.Errorf("the time went from %v to %v, and the alarm from %s to %s", killedAt, l.Now(), alarm, l.get("once/alarm"))
	}
	l.hear(conn, "life", "dropped")

	l.pass(5 * time.Minute)
	conn = l.join("seat")
	l.check(conn.Write(t.Context(), websocket.MessageText, []byte("save")))
	l.check(l.Deploy(t.Context(), l.site.Restart))
	l.pass(time.Hour)
	l.expect("chain", "10 alarm of chain, life 2; 20 alarm of chain, life 3; 30 alarm of chain, life 4")
	l.expect("cancelled", "")
	l.expect("expiry", "10 kept; 20 null")
	l.expect("once", "10 alarm")
	l.expect("slowAlarm", "10 try 0; 10 try 1; 11 done")
	l.expect("throws", "10 try 0; 10 try 1; 10 try 2; 10 try 3; 10 try 4; 11 try 5; 12 try 6")
	l.expect("seat", "0 saved")
	reading, _ := l.site.Meter().Read(t.Context())
	if reading.Total.Alarms != 3+2+1+2+7 {
		t.Errorf("the meter counted %v alarms", reading.Total.Alarms)
	}

	lostBefore := l.Lives().QueueLost
	l.get("queue/start")
	l.check(l.Restart(t.Context(), l.site.Restart))
	if lostBefore || !l.Lives().QueueLost {
		t.Errorf("QueueLost was %v with nothing queued, and %v with a message", lostBefore, l.Lives().QueueLost)
	}
}

func TestAnObjectHibernatesWhenCloudflareWouldLetIt(t *testing.T) {
	l := begin(t, "")
	l.KeepInMemory(true)
	kept := l.join("kept")
	l.pass(time.Minute)
	l.hear(kept, "life", "1")
	l.KeepInMemory(false)

	answered, handled, alarmed := l.join("answered"), l.join("handled"), l.join("often")
	l.get("often/start")
	l.get("nobody")
	for range 6 {
		l.pass(4 * time.Second)
		l.hear(answered, "ping", "pong")
		l.hear(handled, "life", "1")
	}
	if lives := l.Lives(); lives.Hibernated["Room"] != 2 || len(lives.Refused)+len(lives.Held) > 0 {
		t.Errorf("got %+v", lives)
	}
	l.hear(kept, "life", "2")
	l.hear(answered, "life", "2")
	l.hear(alarmed, "life", "1")
}

func TestOnlyALargeUnreadResponseKeepsItsSenderInMemory(t *testing.T) {
	for _, env := range []string{"old", "new"} {
		t.Run(env, func(t *testing.T) { leaveResponsesUnread(t, begin(t, env)) })
	}
}

func leaveResponsesUnread(t *testing.T, l live) {
	callee, hoarded := l.join("callee"), l.join("hoarded")
	l.get("caller/start")
	l.get("hoarder/start")
	l.get("listener/start")
	l.pass(2 * time.Minute)
	if lives := l.Lives(); lives.Hibernated["Room"] != 1 || lives.Refused["Room"] != 1 {
		t.Errorf("got %+v", lives)
	}
	l.hear(callee, "life", "2")
	// The try that failed does not strike later, once the response has been read.
	for range 20 {
		l.hear(hoarded, "life", "1")
		time.Sleep(5 * time.Millisecond)
	}
	l.pass(2 * time.Minute)
	l.hear(hoarded, "life", "2")
	l.expect("listener", "3 one two three")
	if reading, _ := l.site.Meter().Read(t.Context()); len(reading.Exceptions)+len(l.site.Console()) > 0 {
		t.Errorf("it threw %v, and printed %v", reading.Exceptions, l.site.Console())
	}
}

func TestPlayGoesOnOverRestarts(t *testing.T) {
	l := begin(t, "")
	players, err := swarm.Start(swarm.Options{Fast: true})
	l.check(err)
	defer players.Stop()
	l.Sync(players)
	done := make(chan struct{})
	played := make(chan error)
	go func() { played <- l.Play(t.Context(), players, done, nil) }()
	before := players.Now()
	for _, restart := range []func(context.Context, func(context.Context) error) error{l.Restart, l.Deploy} {
		l.get("interval/start")
		l.check(restart(t.Context(), l.site.Restart))
		now := players.Now()
		if apart := l.Now().Sub(now.Time()); now < before || apart.Abs() > time.Minute {
			t.Errorf("the players' time moved by %v, and is %v behind the game's", now.Sub(before), apart)
		}
		before = now
	}
	close(done)
	l.check(<-played)
}

func TestAHeldObjectIsEvictedWhenItsPlayersAreSilent(t *testing.T) {
	for env, lasts := range map[string]time.Duration{"old": evictAfter, "new": timerKeepsFor + evictAfter} {
		t.Run(env, func(t *testing.T) {
			l := begin(t, env)
			conn := l.join("interval")
			l.get("interval/start")
			l.get("interval/setAlarm")
			l.EvictTheSilent(true)
			l.pass(lasts - 20*time.Second)
			lives := l.Lives()
			if len(lives.Evicted) > 0 || !lives.MayEvict || !maps.Equal(lives.Held, map[string]string{"Room": "timer"}) {
				t.Errorf("before its time: %+v", lives)
			}
			l.pass(40 * time.Second)
			if lives = l.Lives(); lives.Evicted["Room"] != 1 || lives.MayEvict || len(lives.Held) > 0 {
				t.Errorf("after its time: %+v", lives)
			}
			l.hear(conn, "life", "dropped")

			l.join("timeouts")
			l.get("timeouts/start")
			l.pass(time.Minute)
			if lives = l.Lives(); lives.MayEvict != (env == "old") {
				t.Errorf("with a chain of timeouts: %+v", lives)
			}
			l.pass(30 * time.Minute)
			l.expect("interval", "30 alarm")
			if lives = l.Lives(); len(lives.Hibernated)+len(l.site.Console()) > 0 {
				t.Errorf("got %+v, and the lines %v", lives, l.site.Console())
			}
		})
	}
}
