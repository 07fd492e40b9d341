package scenarios

import (
	"bytes"
	"cmp"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/santhosh-tekuri/jsonschema/v6"
)

var update = flag.Bool("update", false, "rewrite the published schema")

func TestThePublishedSchemaIsCurrentAndTakesEveryExample(t *testing.T) {
	const published = "../docs/scenario.schema.json"
	if *update {
		_ = os.WriteFile(published, Schema(), 0o644)
	}
	if text, _ := os.ReadFile(published); !bytes.Equal(text, Schema()) {
		t.Fatal("the schema has changed; run: go test ./scenarios -update")
	}
	schema := jsonschema.NewCompiler().MustCompile(published)
	examples, _ := filepath.Glob("../examples/*/roomscope.yaml")
	for _, path := range append(examples, "../internal/cli/initcmd/roomscope.yaml") {
		text, _ := os.ReadFile(path)
		var value any
		if err := cmp.Or(yaml.Unmarshal(text, &value), schema.Validate(value)); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
	if schema.Validate(map[string]any{"actions": []any{map[string]any{"rat": "1/s"}}}) == nil {
		t.Error("a misspelt key passes")
	}
}

func TestABadScenarioIsRefusedAtItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"path: /a\nactions:\n  - send: a\n    rate: 2":        `s.yaml:4:11: rate "2" has no unit; write 2/s or 2/m`,
		"path: /a\nplayers: 0":                                "s.yaml:2:10: players is 0",
		"path: /a\nprotocol: websockets":                      `did you mean "websocket"?`,
		"players: 2":                                          "path is missing",
		"path: /a\nplayers: 2\nstages: {players: 1, over: 1}": "stages take the place of",
		"path: /a\ngroups: [{name: host, seats: 2}]":          "s.yaml:2:30: seats come to 2 with the group \"host\"",
		"path: /a\nmatch: {perDay: 5}":                        "length is missing",
		"path: /a\nrules: {when: a, after: 3s..1s}":           "runs backwards",
		"path: /a\naccept: [awake-alone, awake-alon]":         `2:23: accept "awake-alon" is not the code of a`,
	} {
		path := filepath.Join(t.TempDir(), "s.yaml")
		_ = os.WriteFile(path, []byte(text), 0o644)
		if _, err := Read(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q, got %v", want, err)
		}
	}
}

func TestSeatingPutsExactSeatsFirstAndSharesLast(t *testing.T) {
	groups := []Group{{Name: "mobile", Share: 0.25}, {Name: "host", Seats: 1}, {Name: "rare", Share: 0.01}}
	if got := Seating(groups, 8); !slices.Equal(got, []int{1, -1, -1, -1, -1, 0, 0, 2}) {
		t.Error(got)
	}
}
