package cli

import (
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

// value is a flag that is read as the same value in a file is.
type value[T comparable] struct {
	to    *T
	kind  string
	parse func(string) (T, error)
}

func (v value[T]) Type() string { return v.kind }

func (v value[T]) Set(text string) (err error) {
	*v.to, err = v.parse(text)
	return err
}

func (v value[T]) String() string {
	var zero T
	if *v.to == zero {
		return "0"
	}
	if number, ok := any(*v.to).(float64); ok && v.kind == "TIME" {
		return time.Duration(number * float64(time.Second)).String()
	} else if ok {
		return strconv.FormatFloat(number, 'f', -1, 64)
	}
	return fmt.Sprint(*v.to)
}

// Whole is a flag for a whole number.
func Whole(to *int) pflag.Value { return value[int]{to, "N", quantity.Whole} }

// Number is a flag for any number.
func Number(to *float64) pflag.Value { return value[float64]{to, "N", quantity.Number} }

// Seconds is a flag for a length of time that is kept in seconds.
func Seconds(to *float64) pflag.Value {
	return value[float64]{to, "TIME", func(text string) (float64, error) {
		length, err := quantity.Duration(text)
		return length.Seconds(), err
	}}
}

// Share is a flag for a part of a whole.
func Share(to *float64) pflag.Value { return value[float64]{to, "SHARE", quantity.Share} }

// Duration is a flag for a length of time.
func Duration(to *time.Duration) pflag.Value {
	return value[time.Duration]{to, "TIME", quantity.Duration}
}

// ExplainFlagError rewords an error from parsing flags, so that it says what to write.
func ExplainFlagError(command *cobra.Command, err error) error {
	if invalid, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		return fmt.Errorf("--%s %w", invalid.GetFlag().Name, invalid.Unwrap())
	}
	if unknown, ok := errors.AsType[*pflag.NotExistError](err); ok {
		var names []string
		command.Flags().VisitAll(func(flag *pflag.Flag) { names = append(names, "--"+flag.Name) })
		return fmt.Errorf("%w; %s", err, suggest.Hint(unknown.GetSpecifiedName(), names))
	}
	return err
}

// RefuseEmpty fails if one of the named flags was given an empty text, as a shell variable that was never set gives.
func RefuseEmpty(command *cobra.Command, names ...string) error {
	for _, name := range names {
		if flag := command.Flags().Lookup(name); flag != nil && flag.Changed && flag.Value.String() == "" {
			return fmt.Errorf("--%s is empty; give it a value, or leave it out", name)
		}
	}
	return nil
}

// Changed returns the first of the named flags that was given, or "".
func Changed(command *cobra.Command, names ...string) string {
	for _, name := range names {
		if command.Flags().Changed(name) {
			return "--" + name
		}
	}
	return ""
}
