package scenarios

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func readMocks(t *testing.T, mocks string) (*Scenario, error) {
	path := filepath.Join(t.TempDir(), "s.yaml")
	if err := os.WriteFile(path, []byte("path: /a\nmocks: "+mocks), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path)
}

func TestMocksAreReadAsWritten(t *testing.T) {
	scenario, err := readMocks(t, `
  - {fetch: "https://api.example/*", delay: 300ms, status: 201, json: {ok: true, text: "{player}"}}
  - {binding: AI, delay: 0, body: 007}`)
	if err != nil {
		t.Fatal(err)
	}
	want := []Mock{
		{
			Fetch: "https://api.example/*", Delay: MockDelay(300 * time.Millisecond), Status: 201,
			JSON: []byte(`{"ok":true,"text":"{player}"}`),
		},
		{Binding: "AI", Body: "007"},
	}
	if diff := cmp.Diff(want, scenario.Mocks); diff != "" {
		t.Error(diff)
	}
}

func TestABadMockIsRefusedAtItsLine(t *testing.T) {
	for mocks, want := range map[string]string{
		`{delay: 1s}`:                         "has an entry with no fetch or binding",
		`{fetch: api.example/*}`:              `s.yaml:2:16: fetch "api.example/*" is not an HTTP address`,
		`{fetch: "*", binding: AI}`:           "binding does not go with fetch",
		`{binding: AI, delay: 300}`:           `s.yaml:2:29: delay "300" has no unit; write 300ms or 300s`,
		`{binding: AI, delay: 1s..2s}`:        "is a range",
		`{binding: AI, delay: -1s}`:           "is negative",
		`{fetch: "*", status: 101}`:           "status is 101; it must be from 200 to 599",
		`{fetch: "*", status: 204, json: {}}`: "status is 204, which has no body",
		`{fetch: "*", json: {}, body: a}`:     "body does not go with json",
		`[{binding: AI}, {binding: AI}]`:      `has a second entry for "AI"`,
	} {
		if _, err := readMocks(t, mocks); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", mocks, err, want)
		}
	}
}
