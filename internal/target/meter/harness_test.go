package meter

import (
	_ "embed"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

//go:embed testdata/known.js
var knownWorker []byte

const recentDate, oldDate = "2026-12-01", "2021-11-10"

// patience bounds a wait that should end at once; no test depends on how long one takes.
const patience = time.Minute

func knownConfig(date string) workerd.Config {
	return workerd.Config{Workers: []workerd.Worker{{
		Modules:           []workerd.Module{{Name: "src/known.js", Source: knownWorker}},
		CompatibilityDate: date,
		Namespaces: []workerd.Namespace{
			{Binding: "ROOM", Class: "Room"}, {Binding: "ALIAS", Class: "Room"}, {Binding: "PLAIN", Class: "Plain", KeyValue: true},
		},
		Entrypoints: []string{"Side"},
	}},
		AllowOutbound: true,
	}
}

// metered is a wrapped Worker and its meter.
type metered struct {
	*Meter
	t *testing.T
}

func startMetered(t *testing.T, config workerd.Config) metered {
	t.Helper()
	return startMeteredVia(t, config, &http.Transport{})
}

func startMeteredVia(t *testing.T, config workerd.Config, transport http.RoundTripper) metered {
	t.Helper()
	config.Output = func(line string) { t.Log(line) }
	rt, err := workerd.Start(t.Context(), Wrap(config))
	if err != nil {
		t.Fatal(err)
	}
	m := watch(rt, transport)
	t.Cleanup(func() {
		m.Close()
		if err := rt.Close(); err != nil {
			t.Error(err)
		}
	})
	return metered{m, t}
}

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}}

func (m metered) get(path string) string {
	m.t.Helper()
	return m.getURL(m.runtime.URL() + path)
}

func (m metered) getURL(address string) string {
	m.t.Helper()
	response, err := client.Get(address)
	if err != nil {
		m.t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		m.t.Fatal(err)
	}
	return string(body)
}

func (m metered) dial(path string) *websocket.Conn {
	m.t.Helper()
	socket, _, err := websocket.Dial(m.t.Context(), m.runtime.URL()+path, nil) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		m.t.Fatal(err)
	}
	m.t.Cleanup(func() { _ = socket.CloseNow() })
	return socket
}

func (m metered) echo(socket *websocket.Conn, messages int) {
	m.t.Helper()
	for range messages {
		if err := socket.Write(m.t.Context(), websocket.MessageText, []byte("hello")); err != nil {
			m.t.Fatal(err)
		}
		if _, _, err := socket.Read(m.t.Context()); err != nil {
			m.t.Fatal(err)
		}
	}
}

func (m metered) read() Reading {
	m.t.Helper()
	reading, err := m.Read(m.t.Context())
	if err != nil {
		m.t.Fatal(err)
	}
	return reading
}

func (m metered) object(name string) Object {
	m.t.Helper()
	for _, object := range m.read().Objects {
		if object.Name == name {
			return object
		}
	}
	m.t.Fatalf("no object named %q", name)
	return Object{}
}

func (m metered) await(name string, reached func(Object) bool) Object {
	m.t.Helper()
	for deadline := time.Now().Add(patience); ; time.Sleep(20 * time.Millisecond) {
		if object := m.object(name); reached(object) {
			return object
		} else if time.Now().After(deadline) {
			m.t.Fatalf("gave up waiting at %+v", object)
		}
	}
}

// waited is how long the runtime has been ready to run but without a core. A room is awake through such a wait,
// so a busy machine may add that much to any awake time.
func (m metered) waited() time.Duration {
	m.t.Helper()
	load, err := m.runtime.Load()
	if err != nil {
		m.t.Fatal(err)
	}
	return load.MainThreadWaited
}

func asleep(object Object) bool { return !object.Awake }

// wantCounts compares all but awake time.
func (m metered) wantCounts(what string, got, want estimator.Usage) {
	m.t.Helper()
	want.AwakeSeconds, want.Source = got.AwakeSeconds, estimator.SourceLocal
	if diff := cmp.Diff(want, got); diff != "" {
		m.t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}
