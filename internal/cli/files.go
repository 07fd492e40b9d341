package cli

import (
	"errors"
	"io"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/input/yamlfile"
)

// DecodeFile fills a value from a YAML or JSON file, and gives the line of a field that check then refuses.
func DecodeFile(path string, into any, check func() error) error {
	document, err := yamlfile.Load(path)
	if err != nil {
		return err
	}
	if err := document.Decode(into); err != nil {
		return err
	}
	err = check()
	if bad, ok := errors.AsType[*estimator.FieldError](err); ok {
		return document.ErrorAt(bad.Field, bad)
	}
	return err
}

// WriteJSON prints a value as --json does.
func WriteJSON(w io.Writer, value any) error { return format.WriteJSON(w, value, "  ") }
