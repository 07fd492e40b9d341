package template

import (
	"errors"
	"math/rand/v2"
	"strings"
	"testing"
)

type names map[string]Value

func (n names) Lookup(name string) (Value, bool) {
	value, found := n[name]
	return value, found
}

var compiler = Compiler{Names: []string{"player", "odd", "seat", "url"}, Env: func(name string) (string, error) {
	if name != "REGION" {
		return "", errors.New("not set")
	}
	return "eu", nil
}}

func newScope() *Scope {
	return &Scope{Rand: rand.New(rand.NewPCG(1, 2)), Message: `{"hand":[7],"none":[],"me":{"id":"a"}}`, Names: names{
		"player": {Text: "p1"}, "odd": {Text: `a/b&"*`}, "seat": {"3", true}, "url": {Text: "wss://elsewhere.example/ws?x=1"},
	}}
}

func TestAPlaceholderAloneKeepsItsTypeAndTextStaysText(t *testing.T) {
	for source, want := range map[string]string{
		`{"n":"{int 4 4}","s":"{seat}","t":"#{seat}"}`:           `{"n":4,"s":3,"t":"#3"}`,
		`["{pick msg.hand}","{msg.hand[0]}","{msg.me}"]`:         `[7,7,{"id":"a"}]`,
		`{"{seat}":"{pick x x}","e":"{env REGION}{env.REGION}"}`: `{"3":"x","e":"eueu"}`,
		`["{{player}","{\"a\":1}","{odd}"]`:                      `["{player}","{\"a\":1}","a/b\u0026\"*"]`,
	} {
		compiled, err := compiler.JSON([]byte(source))
		if err != nil {
			t.Fatal(err)
		}
		if got, err := compiled.Fill(newScope()); string(got) != want {
			t.Errorf("%s: %s, %v", source, got, err)
		}
	}
}

func TestAPathEscapesValuesAndNeverLeavesTheTarget(t *testing.T) {
	for source, want := range map[string]string{"/r/{odd}?q={odd}": "/r/a%2Fb&%22%2A?q=a%2Fb%26%22%2A", "{url}&p={player}": "/ws?x=1&p=p1"} {
		text, _ := compiler.Text(source)
		if got, err := text.Path(newScope()); err != nil || got.String() != want {
			t.Errorf("%s: %v, %v", source, got, err)
		}
	}
}

func TestBadPlaceholdersAreRefused(t *testing.T) {
	for source, want := range map[string]string{
		"{playr}": `did you mean "player"?`, "{int 9 1}": "like {int 0 9}", "{hex}": "like {hex 8}", "{env NOPE}": "not set", "{pick hnd}": "unknown",
	} {
		if _, err := compiler.Text(source); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestPatterns(t *testing.T) {
	const state = `{"type":"state","turn":"p1","n":3.0,"seats":[{"id":"p1"},{"id":"p2"}],"winner":null,"deep":{"a":true}}`
	for _, c := range []struct {
		pattern, message string
		want             bool
	}{
		{`{"type":"state","turn":"{player}","n":3}`, state, true},
		{`{"turn":{"$not":"{player}"}}`, state, false},
		{`{"seats":[{"id":"p2"}],"deep.a":true}`, state, true},
		{`{"seats":[{"id":"p3"}]}`, state, false},
		{`{"seats":[]}`, state, false},
		{`{"winner":"*"}`, state, false},
		{`{"winner":null,"absent":null,"deep":"*"}`, state, true},
		{`[{"type":"over"},{"type":"st*"}]`, state, true},
		{`"JOINED * as {player}"`, "JOINED r1 as p1", true},
		{`"JOINED"`, "JOINED r1", false},
		{`"{odd}"`, `a/b&"anything`, false},
		{`{"type":"state"}`, "state", false},
	} {
		pattern, err := compiler.Pattern([]byte(c.pattern))
		if err != nil {
			t.Fatal(err)
		}
		message, scope := Message(c.message, c.message[0] == '{'), newScope()
		if got := pattern.Matches(message, scope); got != c.want {
			t.Errorf("%s on %s: %v", c.pattern, c.message, got)
		}
	}
}
