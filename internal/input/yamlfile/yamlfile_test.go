package yamlfile

import (
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

type sample struct {
	Name    string          `json:"name"`
	Players int             `json:"players"`
	Deflate *bool           `json:"deflate"`
	Rates   []float64       `json:"rates"`
	Send    json.RawMessage `json:"send"`
}

func read(text string) (sample, error) {
	var got sample
	document, err := Parse("f.yaml", []byte(text))
	if err == nil {
		err = document.Decode(&got)
	}
	return got, err
}

const clean = "name: 007\nplayers: 1000\ndeflate: false\nrates: [1.5, 2]\nsend: {z: 1, a: \"<{id}>\", n: null, b: [true]}\n"

func TestFilesAsPeopleSaveThemReadTheSame(t *testing.T) {
	want := sample{"007", 1000, new(false), []float64{1.5, 2}, json.RawMessage(`{"z":1,"a":"<{id}>","n":null,"b":[true]}`)}
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	for name, text := range map[string]string{
		"clean":    clean,
		"windows":  "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"utf-16":   utf16,
		"comments": "# top\n---\n" + strings.ReplaceAll(clean, "\n", "  # note\n\n") + "...\n",
		"quoted":   strings.NewReplacer("1000", `"1,000"`, "false", "'no'", "1.5", `"1.5"`).Replace(clean),
		"merged":   "<<: {name: other, players: 1k}\n" + strings.Replace(clean, "players: 1000\n", "", 1),
		"json": "// note\n{\n\t\"$schema\": \"x\", \"name\": \"007\", \"players\": 1e3, \"deflate\": false, \"rates\": [1.5, 2,],\n" +
			"\t\"send\": {\"z\": 1, \"a\": \"<{id}>\", \"n\": null, \"b\": [true]},\n}",
	} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %+v %s, %v", name, got, got.Send, err)
		}
	}
}

func TestErrorsGiveThePlaceAndTheCause(t *testing.T) {
	bomb := "send:\n  a0: &a0 [1,1,1,1,1,1,1,1,1]\n"
	for i := 1; i < 10; i++ {
		bomb += fmt.Sprintf("  a%d: &a%d [%s1]\n", i, i, strings.Repeat(fmt.Sprintf("*a%d,", i-1), 9))
	}
	for text, want := range map[string]string{
		"name: a\nplayer: 2":                    `f.yaml:2:1: unknown key "player"; did you mean "players"?`,
		"{\n \"players\": \"many\"}":            `f.yaml:2:13: players "many" is not a number`,
		"players: [1]":                          "f.yaml:1:10: players must be a single value",
		"name: a\nname: b":                      `f.yaml:2:1: key "name" is already on line 1`,
		"send: {who: {player}}":                 "f.yaml:1:13: {player} needs quotes",
		"name: {room}":                          "f.yaml:1:7: {room} needs quotes",
		"name: a\n---\nname: b":                 "a second document",
		"name: 'a":                              "f.yaml:1:7:",
		"send:\n\ta: 1":                         "f.yaml:2:1: this line is indented with a tab",
		"# nothing\n":                           "f.yaml is empty",
		"name: caf\xe9":                         "f.yaml:1: this is not UTF-8",
		"send: &a [*a]":                         "nested deeper",
		bomb:                                    "more than the limit",
		"send: " + strings.Repeat("[", 100_000): "nested deeper",
		strings.Repeat("- ", 100_000):           "nested deeper",
		strings.Repeat("[", 99) + strings.Repeat("]", 99): "nested deeper",
		strings.Repeat("#", MaxBytes+1):                   "larger than the limit",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: want %q, got %v", text, want, err)
		}
	}
}

func TestErrorAtFindsAValueOrItsParent(t *testing.T) {
	document, _ := Parse("f.yaml", []byte(clean))
	for path, want := range map[string]string{"rates.1": "f.yaml:4:14: bad", "send.missing": "f.yaml:5:7: bad"} {
		if got := document.ErrorAt(path, errors.New("bad")).Error(); got != want {
			t.Errorf("%s: %s", path, got)
		}
	}
}

func TestNothingWrittenIsDropped(t *testing.T) {
	repeated := "name: &a " + strings.Repeat("x", 200_000) + "\nsend: [" + strings.Repeat("*a,", 15_000) + "1]"
	for text, want := range map[string]string{
		"players:":           "f.yaml:1:1: players has no value",
		`{"players": null}`:  "players has no value",
		"deflate: ~":         "deflate has no value",
		"name: ''":           "name has no value",
		"name: a\nsend:":     "f.yaml:2:1: send has no value",
		"<<: 5":              "<< takes a set of keys",
		"send: !!str {a: 1}": "f.yaml:1:",
		"name: &a b\n*a : c": "f.yaml:2:",
		repeated:             "more than the limit of 4 MiB of text",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.30q: want %q, got %.200v", text, want, err)
		}
	}
	if got, err := read("rates:\nsend: ''"); err != nil || got.Rates != nil || string(got.Send) != `""` {
		t.Errorf("an empty list and an empty message: %+v, %v", got, err)
	}
}
