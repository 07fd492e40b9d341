package scenarios

import (
	"cmp"
	"encoding/json"
	"fmt"
	"strings"
)

// Invariant is a rule that a value in the room's messages must keep.
type Invariant struct {
	When json.RawMessage `json:"when" doc:"The pattern of the messages that hold the value"`
	At   string          `json:"at" doc:"The value's JSON path in such a message, or . for all of it"`
	// Is is Rising, Answered, Seated or Agreed.
	Is string `json:"is" doc:"The rule that the value keeps" enum:"rising,answered,seated,agreed"`
}

// The rules of invariants.
const (
	// Rising never goes back.
	Rising = "rising"
	// Answered reaches the number of commands that the room answered.
	Answered = "answered"
	// Seated is a list or a count no larger than the distinct players who have joined the room.
	Seated = "seated"
	// Agreed ends the same for all players.
	Agreed = "agreed"
)

func checkInvariants(invariants []Invariant) (err error) {
	for i, invariant := range invariants {
		err = cmp.Or(err, invariant.check(fmt.Sprint("invariants.", i)))
	}
	return err
}

func (i Invariant) check(path string) error {
	switch {
	case i.When == nil:
		return invalid(path, "each need when, the pattern of the messages that hold the value")
	case strings.TrimSpace(i.At) == "":
		return invalid(path, "each need at, the value's path in the message, such as state.score")
	case i.Is == "":
		return invalid(path, "each need is: rising, answered, seated or agreed")
	}
	return oneOf(path+".is", i.Is, Rising, Answered, Seated, Agreed)
}
