package roomscope_test

import (
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

func TestAScenarioBuiltInGoTakesTheDefaultsAndIsLeftAsItWas(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if conn, err := websocket.Accept(w, r, nil); err == nil {
			<-conn.CloseRead(r.Context()).Done()
		}
	}))
	defer server.Close()
	scenario := &scenarios.Scenario{Path: "/{room}", Duration: scenarios.Duration(200 * time.Millisecond)}
	dir := t.TempDir()
	if _, err := roomscope.Play(t.Context(), scenario, roomscope.URL(server.URL), roomscope.SaveIn(dir)); err != nil {
		t.Fatal(err)
	}
	run, err := runs.Read(dir)
	if err != nil {
		t.Fatal(err)
	}
	if result := run.Results[0]; result.Name != "game" || result.Joins.OK != 1 {
		t.Errorf("%d joined %q, want 1 and game", result.Joins.OK, result.Name)
	}
	if scenario.Players != 0 || scenario.Linger != nil {
		t.Errorf("the scenario was changed: %+v", scenario)
	}
}

func TestPlayRefusesWhatItCannotPlay(t *testing.T) {
	good := &scenarios.Scenario{Path: "/{room}"}
	for _, c := range []struct {
		scenario *scenarios.Scenario
		target   roomscope.Target
		want     string
	}{
		{nil, roomscope.Project("."), "no scenario"},
		{good, roomscope.Target{}, "no target"},
		{good, roomscope.URL(""), "must look like"},
		{&scenarios.Scenario{}, roomscope.Project("."), "path is missing"},
		{&scenarios.Scenario{Path: "/", Players: -1}, roomscope.Project("."), "players is -1"},
	} {
		run, err := roomscope.Play(t.Context(), c.scenario, c.target, roomscope.SaveIn(t.TempDir()))
		if run != nil || err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("want %q, got %v", c.want, err)
		}
	}
}

func TestTheLibraryLinksNoServerAndNoView(t *testing.T) {
	packages, err := exec.Command("go", "list", "-deps", ".").Output()
	if err != nil {
		t.Fatal(err)
	}
	for _, unwanted := range []string{"nats-io", "bubbletea", "cobra", "roomscope/reports"} {
		if strings.Contains(string(packages), unwanted) {
			t.Errorf("the library links %s", unwanted)
		}
	}
}

func TestWorkersReadsEveryConfig(t *testing.T) {
	target := roomscope.Workers("examples/relay", "examples/cards/wrangler.toml", "absent.toml")
	_, err := roomscope.Play(t.Context(), &scenarios.Scenario{Path: "/{room}"}, target, roomscope.SaveIn(t.TempDir()))
	if err == nil || !strings.Contains(err.Error(), "absent.toml") {
		t.Errorf("got %v", err)
	}
}
