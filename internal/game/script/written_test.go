package script

import (
	"fmt"
	"strings"
	"testing"
)

func TestAnIDIsMatchedInEveryFormPastOneByte(t *testing.T) {
	const commands = 300
	for _, test := range []struct{ step, sent, answer string }{
		{`send: {id: "c{id}"}, reply: {idAt: re}`, `{"id":"c%d"}`, `{"re":"c%d"}`},
		{`send: "go c{id}", reply: {when: "done c{id}*"}`, `go c%d`, `done c%d!`},
		{`sendHex: "01 {id}", reply: {when: "hex:81 {id}*"}`, `hex:01%02x`, `hex:81%02xff`},
	} {
		c := converse(t, "path: /\nonOpen: [&step {"+test.step+"}"+strings.Repeat(", *step", commands-1)+"]")
		written := func(id int) int {
			if strings.HasPrefix(test.sent, "hex:") {
				return id % 256
			}
			return id
		}
		for id := 1; id <= commands; id++ {
			c.expect(fmt.Sprintf(test.sent, written(id)))
		}
		// The first is never answered, and must not take the answer of 10 or of 100.
		for id := 2; id <= commands; id++ {
			c.say(fmt.Sprintf(test.answer, written(id)))
		}
		c.hangUp()
		if got := c.seen().Commands; got.Acked != commands-1 || got.Unanswered != 1 {
			t.Errorf("%s: the commands are %+v", test.step, got)
		}
	}
}

func TestNestedPlaceholdersReachRulesAndCaptures(t *testing.T) {
	c := converse(t, `
path: /
rules:
  - when: {t: state}
    oncePer: "turns.{player}"
    capture: {card: "hands[{seat}]"}
    send: ["{msg.turns.{player}}", "{card}"]
`)
	c.say(`{"t":"state","turns":{"p0":1},"hands":[7]}`)
	c.expect(`[1,7]`)
	c.say(`{"t":"state","turns":{"p0":2},"hands":[8]}`)
	c.expect(`[2,8]`)
}

func TestAQuietPlayerStillCapturesAndMakesNoMove(t *testing.T) {
	compiled, err := compileText(t, `
path: /
rules:
  - {when: {t: welcome}, capture: {token: token}}
  - {when: {t: turn}, send: move}
`)
	if err != nil {
		t.Fatal(err)
	}
	kept := compiled.parts[0].quiet().rules
	if len(kept) != 1 || kept[0].sends() {
		t.Errorf("a quiet player keeps %d rules, and should keep only the one that captures", len(kept))
	}
}
