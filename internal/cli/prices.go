package cli

import (
	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/input/quantity"
)

// mostLogBytes is the size at which Cloudflare cuts a log off.
const mostLogBytes = 256 << 10

// PriceFlags are --prices and --log-bytes, which every command that prices has.
type PriceFlags struct {
	command  *cobra.Command
	path     string
	logBytes float64
}

// Add gives a command the flags.
func (f *PriceFlags) Add(command *cobra.Command) {
	f.command = command
	command.Flags().StringVar(&f.path, "prices", "",
		"take prices from a YAML or JSON `FILE`; those that it leaves out stay as built in")
	command.Flags().Var(Number(&f.logBytes), "log-bytes", "price each log as this many bytes (default: 1000, a guess)")
}

// Given reports whether either flag was.
func (f *PriceFlags) Given() bool { return Changed(f.command, "prices", "log-bytes") != "" }

// Or returns the prices that the flags ask for. Without --prices, it starts from those that it is given.
func (f *PriceFlags) Or(prices estimator.Prices) (_ estimator.Prices, err error) {
	if f.path != "" {
		if prices, err = readPrices(f.path); err != nil {
			return prices, err
		}
	}
	if !f.command.Flags().Changed("log-bytes") {
		return prices, nil
	}
	prices.LogBytes = f.logBytes
	return prices, quantity.Between("log-bytes", f.logBytes, 1, mostLogBytes)
}

// readPrices returns the list prices, with those in the file in their place.
func readPrices(path string) (estimator.Prices, error) {
	prices := estimator.ListPrices()
	prices.AsOf = "your own file"
	err := DecodeFile(path, &prices, func() error {
		// To the estimator a size of 0 means that none was given, and here it would be ignored.
		if prices.LogBytes < 1 {
			return &estimator.FieldError{Field: "logBytes", Problem: "must be 1 or more"}
		}
		return prices.Check()
	})
	return prices, err
}
