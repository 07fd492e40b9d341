package scenarios

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/quantity"
	"github.com/roomscope/roomscope/internal/suggest"
)

// keyError is a bad value, with the path by which to find it in a file.
type keyError struct {
	path, problem string
}

func (e *keyError) Error() string {
	return e.path[strings.LastIndexByte(e.path, '.')+1:] + " " + e.problem
}

func invalid(path, format string, args ...any) error {
	return &keyError{path, fmt.Sprintf(format, args...)}
}

func firstError(errs ...error) error {
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

func within(path string, value, least, most float64) error {
	if value >= least && value <= most {
		return nil
	}
	return invalid(path, "is %g; it must be from %s to %s", value, humanize.Commaf(least), humanize.Commaf(most))
}

// oneOf lets an empty value pass.
func oneOf(path, value string, known ...string) error {
	if value == "" || slices.Contains(known, value) {
		return nil
	}
	return invalid(path, "%s is unknown; %s", quantity.Quote(value), suggest.Hint(value, known))
}
