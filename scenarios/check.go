package scenarios

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/input/yamlfile"
)

// keyError is a bad value, with the path by which to find it in a file.
type keyError struct {
	path, problem string
}

func (e *keyError) Error() string {
	// An entry of a list goes by the list's name.
	path := strings.TrimRight(e.path, ".0123456789")
	return path[strings.LastIndexByte(path, '.')+1:] + " " + e.problem
}

func invalid(path, format string, args ...any) error {
	return &keyError{path, fmt.Sprintf(format, args...)}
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

// under puts an error's path below another.
func under(parent string, err error) error {
	if bad, ok := errors.AsType[*keyError](err); ok {
		return &keyError{parent + "." + bad.path, bad.problem}
	}
	return err
}

// place gives an error its line in the document.
func place(document *yamlfile.Document, err error) error {
	if bad, ok := errors.AsType[*keyError](err); ok {
		return document.ErrorAt(bad.path, bad)
	}
	return err
}

// textOrFile takes a flag's value as JSON text if it looks like some, and otherwise as a file's name.
func textOrFile(flag, source string) (*yamlfile.Document, error) {
	if text := strings.TrimLeft(source, " \t\r\n\ufeff"); strings.HasPrefix(text, "[") || strings.HasPrefix(text, "{") {
		return yamlfile.Parse(flag, []byte(source))
	}
	return yamlfile.Load(source)
}
