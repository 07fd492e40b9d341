package template

import (
	"errors"
	"fmt"
	"strings"
	"testing"
)

// inPlay is a compiler and a scope for the command with this id.
func inPlay(id int) (*Compiler, *Scope) {
	scope := newScope()
	scope.Message = `{"a":{"p1":{"b":5,"hand":[9]},"x.y":6},"list":[0,1,2,300],"größe":4}`
	scope.Names = names{"player": {Text: "p1"}, "seat": {"3", true}, "key": {Text: "x.y"}, "id": number(float64(id))}
	return &Compiler{Names: []string{"player", "seat", "key", "id"}}, scope
}

func TestNestedPlaceholdersAreResolvedAndOtherBracesKept(t *testing.T) {
	c, scope := inPlay(1)
	for source, want := range map[string]string{
		"{msg.a.{player}.b}":                  "5",
		"{msg.list[{seat}]}!":                 "300!",
		"{msg.a.{key}}":                       "6",
		"{msg.list.{int {seat} {seat}}}":      "300",
		"{pick msg.a.{player}.hand}":          "9",
		"{pick {msg.a.p1.hand}}":              "9",
		"{pick to-{player} to-{player}}":      "to-p1",
		"{msg.größe}":                         "4",
		`{"a":{"b":{seat}}}`:                  `{"a":{"b":3}}`,
		"{id:{id},to:1} {{player} {} {1,2} {": "{id:1,to:1} {player} {} {1,2} {",
		"query { id name }":                   "query { id name }",
	} {
		text, err := c.Text(source)
		if err != nil {
			t.Errorf("%s: %v", source, err)
			continue
		}
		if got, err := text.Value(scope); got.Text != want {
			t.Errorf("%s: %q, %v", source, got.Text, err)
		}
	}
}

func TestWhatOnlyLooksLikeAPlaceholderIsRefused(t *testing.T) {
	c, _ := inPlay(1)
	for _, source := range []string{
		"{ player }", "{player", "{{player}}", "{env:NAME}", "{int(0,9)}", "{mgs.a.{player}}", "{msg.a.{playr}}",
		"{msg.a.{player}", "{int {seat}}", "{env {player}}", "{seat{seat}}", "{seat {seat}}", `{pick "a b" c}`,
		"{mgs.größe}", "{msg.a.{ seat }}", strings.Repeat("{msg.", 20_000) + strings.Repeat("}", 20_000),
	} {
		if _, err := c.Text(source); err == nil {
			t.Errorf("%.40s is taken", source)
		}
	}
}

func TestHexNeverSendsAnotherNumber(t *testing.T) {
	c, scope := inPlay(300)
	for source, want := range map[string]string{
		"01 FF {seat} {int -1 -1}": "01ff03ff",
		"{id}":                     "2c",
		"a{seat} 0{id}":            "a32c",
		"{msg.list.3}":             "in play",
		"{player}":                 "in play",
		"{hex 3}":                  "in play",
		"{int 0 256}":              "refused",
		"{int -129 0}":             "refused",
		"{pick 1 1000}":            "refused",
		"{float 0 1}":              "refused",
		"{time}":                   "refused",
		"012":                      "refused",
	} {
		got := "refused"
		if fill, err := c.Hex(source); err == nil {
			data, err := fill(scope)
			got = fmt.Sprintf("%x", data)
			if errors.Is(err, ErrUnsendable) {
				got = "in play"
			}
		}
		if got != want {
			t.Errorf("%s: %s, want %s", source, got, want)
		}
	}
}

func TestAnIDInAPatternIsTheWholeID(t *testing.T) {
	for _, test := range []struct {
		pattern, message string
		id               int
		want             bool
	}{
		{"ok c{id}*", "ok c1 at 5", 1, true},
		{"ok c{id}*", "ok c10", 1, false},
		{"*{id}*", "21 12 1", 1, true},
		{"*{id}", "21", 1, false},
		{"hex:81{id}*", "hex:810a00", 10, true},
		{"hex:810{id}", "hex:8110", 16, true},
		{"hex:81 {id} FF", "hex:812cff", 300, true},
		{"hex:*{id}*", "hex:1010", 1, false},
		{"a*a", "a", 1, false},
	} {
		c, scope := inPlay(test.id)
		pattern, err := c.Pattern(fmt.Appendf(nil, "%q", test.pattern))
		if err != nil || pattern.Matches(Message(test.message, false), scope) != test.want {
			t.Errorf("%s on %s for %d: want %v (%v)", test.pattern, test.message, test.id, test.want, err)
		}
	}
}

func TestAMessageIsBounded(t *testing.T) {
	c, scope := inPlay(1)
	scope.Message = strings.Repeat("x", 1<<20)
	text, _ := c.Text(strings.Repeat("{msg}", 1000))
	if _, err := text.Value(scope); !errors.Is(err, ErrUnsendable) {
		t.Error(err)
	}
}
