package meter

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

func TestStorageIsCountedExactly(t *testing.T) {
	for _, date := range []string{recentDate, oldDate} {
		m := startMetered(t, knownConfig(date))

		byCursors := estimator.Usage{Requests: 1}
		if err := json.Unmarshal([]byte(m.get("/ROOM/sql/sql")), &byCursors); err != nil || byCursors.RowsWritten < 12 {
			t.Fatalf("the cursors counted %+v, %v", byCursors, err)
		}
		m.wantCounts(date+" SQL", m.object("sql").Usage, byCursors)

		m.get("/ROOM/a/table")
		m.get("/PLAIN/b/nothing")
		for _, step := range []struct {
			binding, name, action string
			want                  estimator.Usage
		}{
			{"ROOM", "a", "statements", estimator.Usage{RowsWritten: 3}},
			{"ROOM", "a", "migration", estimator.Usage{RowsWritten: 4, RowsRead: 1}},
			{"ROOM", "a", "syncKeys", estimator.Usage{RowsWritten: 3, RowsRead: 3}},
			{"ROOM", "a", "keys", estimator.Usage{RowsWritten: 5, RowsRead: 8}},
			{"ROOM", "a", "deleteAll", estimator.Usage{}},
			{"PLAIN", "b", "keys", estimator.Usage{KVWriteUnits: 6, KVReadUnits: 10, KVDeletes: 2}},
			{"PLAIN", "b", "deleteAll", estimator.Usage{KVDeletes: 3}},
		} {
			before := m.object(step.name).Usage
			if got := m.get("/" + step.binding + "/" + step.name + "/" + step.action); got != "done" {
				t.Fatalf("%s: %s", step.action, got)
			}
			step.want.Requests = 1
			m.wantCounts(date+" "+step.binding+" "+step.action, m.object(step.name).Usage.Minus(before), step.want)
		}
	}
}

func TestMessagesAreCountedAndClosesAreNot(t *testing.T) {
	m := startMetered(t, knownConfig(recentDate))
	for kind, wantBecause := range map[string]string{"hibernatable": "", "accepted": BecauseAcceptedSocket} {
		socket := m.dial("/ROOM/" + kind + "/" + kind)
		m.echo(socket, 50)
		if got := m.object(kind).AwakeBecause; got != wantBecause {
			t.Errorf("with an idle %s socket it is awake because %q, want %q", kind, got, wantBecause)
		}
		if err := socket.Close(websocket.StatusNormalClosure, ""); err != nil {
			t.Fatal(err)
		}
		object := m.await(kind, func(o Object) bool { return o.Events == 52 && !o.Awake })
		m.wantCounts(kind, object.Usage, estimator.Usage{Requests: 1, MessagesIn: 50})
	}
	m.wantCounts("total", m.read().Total, estimator.Usage{Requests: 2, MessagesIn: 100, WorkerRequests: 2})
}

func TestOnlyCallsFromOutsideAreRequests(t *testing.T) {
	m := startMetered(t, knownConfig(recentDate))
	if got, want := m.get("/ROOM/a/rpc"), `[40,"Room",7]`; got != want {
		t.Errorf("RPC gave %s, want %s", got, want)
	}
	usage := m.await("a", asleep).Usage
	m.wantCounts("RPC", usage, estimator.Usage{Requests: 3})
	if usage.AwakeSeconds < 0.19 {
		t.Errorf("awake for %.3f s, which leaves out the RpcTarget's timer", usage.AwakeSeconds)
	}
}

func TestAlarms(t *testing.T) {
	m := startMetered(t, knownConfig(recentDate))
	later := time.Now().Add(time.Hour).Truncate(time.Millisecond)
	for _, cancel := range []string{"deleteAlarm", "deleteAll", fmt.Sprint("alarm?at=", time.Now().UnixMilli())} {
		m.get(fmt.Sprint("/ROOM/a/alarm?at=", later.UnixMilli()))
		if got := m.object("a").AlarmAt; !got.Equal(later) {
			t.Errorf("the alarm is at %v, want %v", got, later)
		}
		m.get("/ROOM/a/" + cancel)
		m.await("a", func(o Object) bool { return o.AlarmAt.IsZero() })
	}
	m.wantCounts("alarms", m.object("a").Usage, estimator.Usage{Requests: 7, Alarms: 1, RowsWritten: 4})
}

func TestExceptionsAreKeptAndRethrown(t *testing.T) {
	m := startMetered(t, knownConfig(recentDate))
	for range 2 {
		if got := m.get("/ROOM/a/throw"); got != "RangeError: on purpose" {
			t.Errorf("the Worker caught %q", got)
		}
	}
	if diff := cmp.Diff(map[string]int{"RangeError: on purpose": 2}, m.read().Exceptions); diff != "" {
		t.Error(diff)
	}
	if object := m.object("a"); object.Exceptions != 2 || object.Awake {
		t.Errorf("after two exceptions: %+v", object)
	}
}

func TestOtherExportsAndAnEntrypointClassAreKept(t *testing.T) {
	config := knownConfig(recentDate)
	main := workerd.Module{Name: "main.js", Source: []byte(`export * from "./src/known.js"; export { Side as default } from "./src/known.js";`)}
	config.Workers[0].Modules = append([]workerd.Module{main}, config.Workers[0].Modules...)
	m := startMetered(t, config)
	if got := m.get("/") + m.getURL(m.runtime.EntrypointURL("Side")); got != "sideside" {
		t.Errorf("the two entrypoints answered %q", got)
	}
	m.wantCounts("total", m.read().Total, estimator.Usage{WorkerRequests: 1})
}

func TestAMissingClassIsNamed(t *testing.T) {
	config := knownConfig(recentDate)
	config.Workers[0].Namespaces[0].Class = `Lobby"`
	rt, err := workerd.Start(t.Context(), Wrap(config))
	if err == nil {
		_ = rt.Close()
	}
	if err == nil || !strings.Contains(err.Error(), `no Durable Object class named Lobby"`) {
		t.Errorf("got %v", err)
	}
}
