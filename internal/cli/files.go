package cli

import (
	"errors"
	"io"

	"github.com/spf13/cobra"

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

// AddPricesFlag gives a command the --prices flag.
func AddPricesFlag(command *cobra.Command, path *string) {
	command.Flags().StringVar(path, "prices", "",
		"take prices from a YAML or JSON `FILE`; those that it leaves out stay as built in")
}

// ReadPrices returns the list prices, with those in the file at path, if there is one, in their place.
func ReadPrices(path string) (estimator.Prices, error) {
	prices := estimator.ListPrices()
	if path == "" {
		return prices, nil
	}
	prices.AsOf = "your own file"
	err := DecodeFile(path, &prices, func() error { return prices.Check() })
	return prices, err
}

// WriteJSON prints a value as --json does.
func WriteJSON(w io.Writer, value any) error { return format.WriteJSON(w, value, "  ") }
