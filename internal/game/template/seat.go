package template

import (
	"errors"
	"strconv"
)

// bySeat compiles {seat X O}, which gives each seat its own word, and starts again after the last.
func (c *Compiler) bySeat(words []string) (filler, error) {
	if len(words) < 2 {
		return nil, errors.New("{seat} stands alone for the seat's number, or takes a value for each seat: {seat X O}")
	}
	return c.choose(words, func(scope *Scope) int {
		seat, _ := scope.Names.Lookup("seat")
		number, _ := strconv.Atoi(seat.Text) // A player always has a seat.
		return number % len(words)
	})
}
