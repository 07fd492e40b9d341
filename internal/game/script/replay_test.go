package script

import (
	"strings"
	"testing"
	"time"
)

func TestAReplayTakesEachStepOnceAndInOrder(t *testing.T) {
	c := converse(t, `
path: /
replay:
  - {when: {t: turn}, after: 20ms, send: "first {msg.n}"}
  - {send: second}
  - {when: {t: turn}, times: 2, capture: {n: n}, send: "third {n}"}
rules:
  - {when: {t: end}, send: bye}
`)
	// All come before the first step is taken.
	c.say(`{"t":"turn","n":1}`, `{"t":"other"}`, `{"t":"turn","n":2}`, `{"t":"turn","n":3}`)
	c.expect("first 1", "second", "third 3")
	c.say(`{"t":"turn","n":4}`, `{"t":"end"}`)
	c.expect("bye")
}

func TestMistakesInAReplayOrAnInvitationAreRefused(t *testing.T) {
	for text, want := range map[string]string{
		"replay: [{times: 2, send: a}]":            "times is how many",
		"rules: [{when: a, share: true, send: b}]": "share needs a capture",
	} {
		if _, err := compileText(t, "path: /\n"+text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestAGuestComesWithWhatItsHostHasShared(t *testing.T) {
	c := converse(t, twoPlayers+`
path: /join/{code}
groups:
  - name: host
    seats: 1
    path: /create
    rules: [{when: {t: made}, capture: {code: code}, share: true}]
`)
	c.say(`{"t":"made","code":"ABCD"}`)
	first := c.upgrade.URL.Path
	c.accept()
	if got := first + " " + c.upgrade.URL.Path; got != "/create /join/ABCD" {
		t.Errorf("the players came to %s", got)
	}
}

func TestWithHostFirstAGuestWaitsUntilItsHostIsIn(t *testing.T) {
	c := converse(t, twoPlayers+"path: /{seat}\nhostFirst: true\njoined: welcome")
	select {
	case <-c.sockets:
		t.Fatal("the guest came before its host was in")
	case <-time.After(200 * time.Millisecond):
	}
	c.say("welcome")
	c.accept()
	if c.upgrade.URL.Path != "/1" {
		t.Errorf("the second to come was %s", c.upgrade.URL.Path)
	}
}
