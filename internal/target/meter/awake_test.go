package meter

import (
	"math"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strconv"
	"testing"
	"time"

	"github.com/coder/websocket"
)

// baseline is an object before the work that a test times, with the runtime's wait for a core until then.
type baseline struct {
	Object
	waited time.Duration
}

func (m metered) wantAwakeAsObserved(name string, before baseline) {
	m.t.Helper()
	object := m.await(name, asleep)
	observedMs, err := strconv.ParseFloat(m.get("/observed/"+name), 64)
	meteredMs := 1000 * (object.Usage.AwakeSeconds - before.Usage.AwakeSeconds)
	allowedMs := 0.05*observedMs + 1000*(m.waited()-before.waited).Seconds()
	if err != nil || observedMs < 200 || math.Abs(meteredMs-observedMs) > allowedMs {
		m.t.Errorf("%s: metered %.0f ms awake, and it observed %.0f ms, with %.0f ms allowed (%v)",
			name, meteredMs, observedMs, allowedMs, err)
	}
	if wakes := object.Wakes - before.Wakes; wakes != 1 {
		m.t.Errorf("%s woke %v times, want once", name, wakes)
	}
}

// started constructs an object, whose opening of a database it cannot observe.
func (m metered) started(name string) baseline {
	m.t.Helper()
	m.get("/ROOM/" + name + "/nothing")
	return baseline{m.object(name), m.waited()}
}

func TestAwakeTimeIsWhatTheRoomObserved(t *testing.T) {
	t.Parallel()
	slow := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		time.Sleep(150 * time.Millisecond)
		_ = http.NewResponseController(w).Flush()
		time.Sleep(150 * time.Millisecond)
	}))
	defer slow.Close()

	for date, more := range map[string][]string{recentDate: {"nodeTimer"}, oldDate: nil} {
		t.Run(date, func(t *testing.T) {
			m := startMetered(t, knownConfig(date))
			for _, action := range append(more, "handler", "interval", "loop", "outbound", "neighbour", "blocked") {
				before := m.started(action)
				m.get("/ROOM/" + action + "/" + action + "?url=" + slow.URL)
				m.wantAwakeAsObserved(action, before)
			}

			before := m.started("accepted")
			socket := m.dial("/ROOM/accepted/accepted")
			time.Sleep(100 * time.Millisecond)
			if err := socket.Close(websocket.StatusNormalClosure, ""); err != nil {
				t.Fatal(err)
			}
			m.wantAwakeAsObserved("accepted", before)
		})
	}
}

func TestShortHandlersAreNeitherFreeNorRoundedUp(t *testing.T) {
	const messages = 2000
	m := startMetered(t, knownConfig(recentDate))
	socket := m.dial("/ROOM/a/hibernatable")
	before := baseline{m.object("a"), m.waited()}
	began := time.Now()
	m.echo(socket, messages)
	after := m.object("a")
	awake := after.Usage.AwakeSeconds - before.Usage.AwakeSeconds
	roundedUp := messages*time.Millisecond + m.waited() - before.waited
	if elapsed := time.Since(began).Seconds(); awake <= 0 || awake >= min(elapsed, roundedUp.Seconds()) {
		t.Errorf("%d echoes in %.3f s kept it awake for %.3f s", messages, elapsed, awake)
	}
	if wakes := after.Wakes - before.Wakes; wakes != messages {
		t.Errorf("it woke %v times for %d messages", wakes, messages)
	}
}

func TestAnAcceptedSocketThatEndsBadlyLetsTheRoomSleep(t *testing.T) {
	m := startMetered(t, knownConfig(recentDate))
	_ = m.dial("/ROOM/dropped/accepted").CloseNow()
	m.await("dropped", asleep)

	if _, _, err := m.dial("/ROOM/refusing/refusing").Read(t.Context()); websocket.CloseStatus(err) != 4000 {
		t.Errorf("the refusal arrived as %v", err)
	}
	m.await("refusing", asleep)

	socket := m.dial("/ROOM/faulty/faulty")
	if err := socket.Write(t.Context(), websocket.MessageText, []byte("hello")); err != nil {
		t.Fatal(err)
	}
	m.await("faulty", func(o Object) bool { return o.Exceptions == 1 })
	_ = socket.CloseNow()
	m.await("faulty", asleep)
}

func TestAMeteredRoomStillHibernates(t *testing.T) {
	t.Parallel()
	const hibernatesAfter = 10 * time.Second
	m := startMetered(t, knownConfig(recentDate))
	socket := m.dial("/ROOM/a/hibernatable")
	// Only waking the room shows whether it hibernated, so the test cannot wait for that and leaves a margin.
	time.Sleep(hibernatesAfter + 3*time.Second)
	m.echo(socket, 1)
	if object := m.object("a"); object.Starts != 2 || object.Wakes != 2 || object.Usage.AwakeSeconds > 2 {
		t.Errorf("after a sleep and one message: %+v", object)
	}
}

func TestAnIncarnationEndsWithItsTimers(t *testing.T) {
	t.Parallel()
	m := startMetered(t, knownConfig(recentDate))
	for name, end := range map[string]func(){
		"abort": func() { m.get("/ROOM/abort/abort") },
		"reset": func() { m.get("/ROOM/reset/reset") },
		"restart": func() {
			if err := m.Restart(t.Context()); err != nil {
				t.Fatal(err)
			}
		},
	} {
		began := time.Now()
		m.get("/ROOM/" + name + "/forever")
		if got := m.object(name).AwakeBecause; got != BecauseTimer {
			t.Errorf("%s: awake because %q, want a timer", name, got)
		}
		time.Sleep(200 * time.Millisecond)
		end()
		ended := m.object(name)
		if awake := ended.Usage.AwakeSeconds; ended.Awake || awake < 0.199 || awake > time.Since(began).Seconds() {
			t.Errorf("%s: after %v it is %+v", name, time.Since(began), ended)
		}
		time.Sleep(100 * time.Millisecond)
		if later := m.object(name); !reflect.DeepEqual(later, ended) {
			t.Errorf("%s: it went on from %+v to %+v", name, ended, later)
		}
		m.get("/ROOM/" + name + "/nothing")
		if again := m.object(name); again.Starts != 2 || again.Awake || again.Usage.Requests != ended.Usage.Requests+1 {
			t.Errorf("%s: its next incarnation is %+v", name, again)
		}
	}
}
