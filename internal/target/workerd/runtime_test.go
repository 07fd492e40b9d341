package workerd

import (
	_ "embed"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

//go:embed testdata/worker.js
var testWorker []byte

func testConfig() Config {
	return Config{Workers: []Worker{{
		Modules:           []Module{{Name: "worker.js", Source: testWorker}},
		CompatibilityDate: "2026-12-01",
		Namespaces:        []Namespace{{Binding: "COUNTER", Class: "Counter"}, {Binding: "ALIAS", Class: "Counter"}},
	}}}
}

func start(t *testing.T, config Config) *Runtime {
	t.Helper()
	rt, err := Start(t.Context(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := rt.Close(); err != nil {
			t.Error(err)
		}
	})
	return rt
}

// patience bounds a wait that should end at once; no test depends on how long one takes.
const patience = time.Minute

var client = &http.Client{Transport: &http.Transport{DisableKeepAlives: true}, Timeout: patience}

func get(t *testing.T, address string) string {
	t.Helper()
	response, err := client.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		t.Fatal(err)
	}
	return string(body)
}

func getJSON[T any](t *testing.T, address string) (value T) {
	t.Helper()
	body := get(t, address)
	if err := json.Unmarshal([]byte(body), &value); err != nil {
		t.Fatalf("%v in %q", err, body)
	}
	return value
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got error %v, want one with %q", err, part)
		}
	}
}

type counter struct{ Count, Size int64 }

func TestRestartKeepsPortsStorageAndLoad(t *testing.T) {
	config := testConfig()
	config.Workers[0].Entrypoints, config.Inspector = []string{"side"}, true
	rt := start(t, config)
	get(t, rt.URL()+"/count")
	idle, _ := rt.Load()
	get(t, rt.URL()+"/burn")
	busy, err := rt.Load()
	if err != nil || busy.RSSBytes == 0 || busy.MainThreadCPU-idle.MainThreadCPU < 20*time.Millisecond {
		t.Errorf("the Worker's work is not on the main thread: %+v, then %+v, %v", idle, busy, err)
	}

	if err := rt.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	if got := getJSON[counter](t, rt.URL()+"/count").Count; got != 2 {
		t.Errorf("count after a restart is %d, want 2", got)
	}
	if got := get(t, rt.EntrypointURL("side")); got != "side" {
		t.Errorf("the entrypoint answered %q", got)
	}
	if got := get(t, rt.InspectorURL()+"/json"); !strings.Contains(got, "webSocketDebuggerUrl") {
		t.Errorf("the inspector answered %q", got)
	}
	if after, err := rt.Load(); err != nil || after.CPU <= busy.CPU || after.MainThreadCPU <= busy.MainThreadCPU {
		t.Errorf("load went from %+v to %+v, %v", busy, after, err)
	}
	if err := rt.Err(); err != nil {
		t.Errorf("a restart was taken for a death: %v", err)
	}

	if err := rt.Close(); err != nil || exists(rt.folder.path) || !rt.process.ended() {
		t.Errorf("Close left something behind: %v", err)
	}
	wantError(t, rt.Restart(t.Context()), "closed")
}

func TestStoredBytesIsWhatTheRoomSees(t *testing.T) {
	rt := start(t, testConfig())
	var last counter
	for range 10 {
		last = getJSON[counter](t, rt.URL()+"/count")
	}
	if stored, err := rt.StoredBytes(); err != nil || stored["Counter"] != last.Size {
		t.Errorf("stored %v, %v; the room says %d", stored, err, last.Size)
	}
}

func TestTextStaysTextAndSecretsStayOffDisk(t *testing.T) {
	const awkward = "a\"), (b = \\x41 \n# é🎲 %s"
	encoded, _ := json.Marshal(awkward)
	config := testConfig()
	config.Workers[0].Text = map[string]string{awkward: "hunter2" + awkward, "EMPTY": ""}
	config.Workers[0].JSON = map[string]string{"SETTING": string(encoded)}
	rt := start(t, config)
	for name, want := range map[string]string{awkward: "hunter2" + awkward, "EMPTY": "", "SETTING": awkward} {
		if got := getJSON[string](t, rt.URL()+"/binding?q="+url.QueryEscape(name)); got != want {
			t.Errorf("binding %q is %q, want %q", name, got, want)
		}
	}
	files, _ := filepath.Glob(filepath.Join(rt.folder.path, "*"))
	for _, file := range files {
		if content, _ := os.ReadFile(file); strings.Contains(string(content), "hunter2") {
			t.Errorf("%s holds the secret", file)
		}
	}
}

func TestEveryKindOfModuleLoads(t *testing.T) {
	rt := start(t, Config{Workers: []Worker{{CompatibilityDate: "2026-12-01", Modules: []Module{
		{Name: "main.js", Source: []byte(`import c from "c.cjs"; import t from "t.txt"; import d from "d.bin"; import w from "w.wasm"; import j from "j.json";
			export default { fetch: () => new Response([c.n, t, d.byteLength, w instanceof WebAssembly.Module, j.n].join()) };`)},
		{Name: "c.cjs", Kind: CommonJS, Source: []byte("module.exports = {n: 1}")},
		{Name: "t.txt", Kind: Text, Source: []byte("é")},
		{Name: "d.bin", Kind: Data, Source: []byte{0, 255, 0}},
		{Name: "w.wasm", Kind: Wasm, Source: []byte("\x00asm\x01\x00\x00\x00")},
		{Name: "j.json", Kind: JSON, Source: []byte(`{"n": 5}`)},
	}}}})
	if got, want := get(t, rt.URL()), "1,é,3,true,5"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestOutboundIsBlockedUnlessAllowed(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, "reached") }))
	defer server.Close()
	for allow, want := range map[bool]string{false: "blocked", true: "reached"} {
		config := testConfig()
		config.AllowOutbound = allow
		if got := get(t, start(t, config).URL()+"/outbound?q="+server.URL); got != want {
			t.Errorf("AllowOutbound %t: got %q, want %q", allow, got, want)
		}
	}
}

func TestFailedStartSaysWhyAndLeavesNothing(t *testing.T) {
	if _, err := Binary(t.Context()); err != nil {
		t.Fatal(err)
	}
	temp := t.TempDir()
	t.Setenv("TMPDIR", temp)
	config := testConfig()
	config.Workers[0].Modules[0].Source = []byte(`throw new Error("broken on purpose")`)
	_, err := Start(t.Context(), config)
	wantError(t, err, "did not start", "broken on purpose")
	if left, _ := os.ReadDir(temp); len(left) > 0 {
		t.Errorf("left behind: %v", left)
	}
}

func TestUnaskedDeathIsReportedWithTheLastOutput(t *testing.T) {
	printed := make(chan string, 100)
	config := testConfig()
	config.Output = func(line string) { printed <- line }
	rt := start(t, config)
	get(t, rt.URL()+"/log?q=farewell")
	if line := <-printed; line != "farewell" {
		t.Errorf("the first line of output is %q", line)
	}
	if err := rt.process.cmd.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	select {
	case <-rt.Exited():
		wantError(t, rt.Err(), "ended by itself", "farewell")
	case <-time.After(patience):
		t.Fatal("Exited was not closed")
	}
}
