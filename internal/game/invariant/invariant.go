// Package invariant holds a room to a scenario's invariants.
//
// A Watch is fed one room's messages, and what its players send and are answered. It knows no protocol and reads no
// clock. Messages reach different players at different times, so a rule relies only on the order of one player's own
// messages, and on what all have heard once play is over.
package invariant

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/scenarios"
)

// Compiler compiles the parts of a scenario, and keeps the first mistake.
type Compiler interface {
	Fail(at string, err error)
	Text(at, source string) *template.Text
	Pattern(at string, source json.RawMessage) *template.Pattern
}

// Rule is a compiled invariant. Every room shares it.
type Rule struct {
	source scenarios.Invariant
	// key is its place in the file, such as invariants.0.
	key  string
	when *template.Pattern
	at   *template.Text
}

// wholeMessage is the path of a message itself.
const wholeMessage = "."

// Compile compiles invariants whose keys have been checked.
func Compile(c Compiler, sources []scenarios.Invariant) (rules []*Rule) {
	for i, source := range sources {
		key := fmt.Sprint("invariants.", i)
		path := source.At
		if path != wholeMessage {
			path = template.JSONPath(strings.TrimPrefix(path, "msg."))
		}
		if strings.HasPrefix(path, "{msg") && strings.Count(path, "}") == 1 && strings.HasSuffix(path, "}") {
			c.Fail(key+".at", errors.New("at is a path in the message; write it without braces, such as state.score"))
		}
		if source.Is == scenarios.Answered && strings.Contains(path, "{msg") {
			c.Fail(key+".at", errors.New("with answered, at cannot hold {msg}, since a command would count for no "+
				"one place; for each player's own count, write it like bets.{player}"))
		}
		rules = append(rules, &Rule{
			source: source, key: key, when: c.Pattern(key+".when", source.When), at: c.Text(key+".at", path),
		})
	}
	return rules
}
