package har

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// began is Unix time 1767225600.
const began = "2026-01-01T00:00:00.000Z"

func entryOf(method, address, headers, rest string) string {
	return fmt.Sprintf(`{"startedDateTime": %q, "request": {"method": %q, "url": %q, "headers": [%s]}, %s}`,
		began, method, address, headers, rest)
}

func call(address string) string { return entryOf("POST", address, "", `"response": {"status": 200}`) }

func socket(frames string) string {
	return entryOf("GET", "wss://game.test/ws", `{"name": "cookie", "value": "sid=1"}`,
		`"response": {"status": 101}, "_webSocketMessages": [`+frames+`]`)
}

func exportOf(creator string, entries ...string) string {
	return fmt.Sprintf(`{"log": {"creator": {"name": %q}, "entries": [%s]}}`, creator, strings.Join(entries, ","))
}

func read(t *testing.T, text string) (*tape.Tape, string, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "game.har")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	recorded := &tape.Tape{}
	warnings, err := Read(path, 0, recorded)
	return recorded, strings.Join(warnings, "\n"), err
}

func TestFramesAreTimedInSecondsOrMilliseconds(t *testing.T) {
	for creator, at := range map[string]string{"WebInspector": "1767225601.5", "Playwright": "1767225601500"} {
		recorded, warnings, err := read(t, "\ufeff"+exportOf(creator, socket(strings.ReplaceAll(`
			{"type": "send", "time": AT, "opcode": 1, "data": "hi"},
			{"type": "receive", "time": AT, "opcode": 9, "data": ""},
			{"type": "error", "time": AT, "opcode": -1, "data": "lost"},
			{"type": "receive", "time": AT, "opcode": 2, "data": "AP8="}`, "AT", at))))
		events := recorded.Events()
		if err != nil || warnings != "" || len(events) != 3 {
			t.Fatalf("%s: %d events, %q, %v", creator, len(events), warnings, err)
		}
		if sent := events[1]; sent.Kind != tape.Send || sent.At.Sub(events[0].At) != 1500*time.Millisecond {
			t.Errorf("%s: the send is %+v", creator, sent)
		}
		if heard := events[2]; heard.Kind != tape.Receive || !heard.Binary || string(heard.Data) != "\x00\xff" {
			t.Errorf("%s: the binary frame is %+v", creator, heard)
		}
	}
}

func TestAssetsAndOtherHostsAreLeftOut(t *testing.T) {
	script := `"response": {"status": 200, "content": {"text": "cGxheSgp", "encoding": "base64"}}`
	recorded, warnings, err := read(t, exportOf("WebInspector",
		entryOf("GET", "https://cdn.test/app.js", "", script),
		entryOf("GET", "https://game.test/logo", "", `"_resourceType": "image", "response": {"status": 200}`),
		call("https://ads.test/a"), call("https://ads.test/b"), call("https://game.test/rooms"),
		socket(`{"type": "send", "data": "hi"}`)))
	events := recorded.Events()
	if err != nil || len(events) != 3 || events[0].URL.Path != "/rooms" || recorded.Code() != "play()" {
		t.Errorf("got %+v, the code %q, and %v", events, recorded.Code(), err)
	}
	if !strings.Contains(warnings, "calls to ads.test") {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestASanitisedExportIsNamed(t *testing.T) {
	recorded, warnings, err := read(t, exportOf("WebInspector", call("https://game.test/rooms")))
	if err != nil || !strings.Contains(warnings, "sanitised") || !recorded.Events()[0].Sanitised {
		t.Errorf("got %q and %v", warnings, err)
	}
}

func TestWhatCannotBeReadSaysWhy(t *testing.T) {
	tooMany := strings.Repeat(`{"type": "send"},`, tape.MaxEvents) + `{"type": "send"}`
	badFrame := `{"type": "send", "opcode": 2, "data": "!"}`
	for _, c := range []struct{ text, want string }{
		{"<html>", "not a HAR file"},
		{`{"entries": []}`, "it has no log"},
		{exportOf("WebInspector"), "no request to a game"},
		{exportOf("Firefox", socket("")), "Firefox exports none;"},
		{exportOf("WebInspector", socket("")), "Network panel"},
		{exportOf("WebInspector", socket(badFrame)), "not in base64"},
		{exportOf("WebInspector", socket(tooMany)), "50,000 messages"},
	} {
		if _, _, err := read(t, c.text); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%.60q: got %v, want %q", c.text, err, c.want)
		}
	}
}
