package meter

import (
	_ "embed"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

//go:embed testdata/uncaught.js
var uncaughtWorker []byte

func startUncaught(t *testing.T) metered {
	t.Helper()
	return startMetered(t, workerd.Config{Workers: []workerd.Worker{{
		Modules:           []workerd.Module{{Name: "uncaught.js", Source: uncaughtWorker}},
		CompatibilityDate: recentDate,
		Namespaces:        []workerd.Namespace{{Binding: "ROOM", Class: "Room"}},
	}}})
}

func TestEachErrorAndRejectionIsCountedOnce(t *testing.T) {
	m := startUncaught(t)
	for _, action := range []string{"reject", "caught", "timer", "relay"} {
		m.get("/a/" + action)
	}
	m.Forget(m.object("a").ID)
	reading := m.read()
	want := map[string]int{"Error: rejected": 50, "Error: in a timer": 1, "Error: thrown": 1}
	if diff := cmp.Diff(want, reading.Exceptions); diff != "" {
		t.Error(diff)
	}
	// Four requests to the Worker, five to objects, and a timer.
	if reading.Events != 10 {
		t.Errorf("counted %v events, want 10", reading.Events)
	}
}

func TestAbortsAndDisconnectionsAreNotExceptions(t *testing.T) {
	m := startUncaught(t)
	for _, action := range []string{"abort", "relayAbort", "abortLater"} {
		m.get("/a/" + action)
	}
	_ = m.dial("/b/socket").CloseNow()
	m.await("b", asleep)
	if exceptions := m.read().Exceptions; len(exceptions) > 0 {
		t.Errorf("counted %v", exceptions)
	}
}
