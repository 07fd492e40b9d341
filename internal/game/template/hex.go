package template

import (
	"encoding/hex"
	"errors"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/roomscope/roomscope/internal/input/quantity"
)

const (
	// HexPrefix begins a binary message as patterns and traces see it.
	HexPrefix = "hex:"
	// StampPrefix begins the value of {stamp}.
	StampPrefix = "rs-"
)

var errOddDigits = fmt.Errorf("there is an odd number of hexadecimal digits, so %w", ErrUnsendable)

// Hex compiles bytes that are written as hexadecimal digits, spaces and placeholders.
// It refuses a placeholder that is known not to fit. One that turns out not to gives ErrUnsendable.
func (c *Compiler) Hex(source string) (func(*Scope) ([]byte, error), error) {
	text, err := c.Text(source)
	if err != nil {
		return nil, err
	}
	if err := text.checkHex("sendHex takes pairs of hexadecimal digits, spaces and placeholders"); err != nil {
		return nil, err
	}
	fill := func(scope *Scope) ([]byte, error) {
		digits, err := text.hexDigits(scope)
		if err != nil {
			return nil, err
		}
		if len(digits)%2 == 1 {
			return nil, errOddDigits
		}
		return hex.DecodeString(digits)
	}
	if text.Fixed() {
		_, err = fill(nil)
	}
	return fill, err
}

// checkHex puts the literal digits in the form that messages have, and tries what each placeholder may give.
func (t *Text) checkHex(rule string) error {
	for i, p := range t.parts {
		if p.fill == nil {
			digits, ok := plainHex(p.text)
			if !ok {
				return errors.New(rule)
			}
			t.parts[i].text = digits
			continue
		}
		for _, value := range p.extremes() {
			if _, err := p.appendHex(nil, value); err != nil {
				return err
			}
		}
	}
	return nil
}

// plainHex returns digits in lower case and without spaces. ok is false if the text has anything else.
func plainHex(text string) (digits string, ok bool) {
	digits = strings.ToLower(strings.Join(strings.Fields(text), ""))
	return digits, strings.Trim(digits, "0123456789abcdef") == ""
}

// extremes returns the values of a placeholder that are least likely to fit, as far as they are known before play.
func (p part) extremes() (values []Value) {
	words := strings.Fields(strings.Trim(p.text, "{}"))
	name, args := words[0], words[1:]
	switch {
	case slices.ContainsFunc(words, isNested):
	case (name == "pick" || name == "seat") && len(args) > 1:
		for _, arg := range args {
			values = append(values, wordValue(arg))
		}
	case name == "int":
		for _, arg := range args {
			bound, _ := quantity.Number(arg)
			values = append(values, number(bound))
		}
	case name == "float":
		values = []Value{number(0.5)}
	case name == "time":
		values = []Value{number(1e12)}
	case name == "letters":
		values = []Value{{Text: "Z"}}
	case name == "uuid":
		values = []Value{{Text: "-"}}
	}
	return values
}

func (t *Text) hexDigits(scope *Scope) (string, error) {
	var digits []byte
	for _, p := range t.parts {
		if p.fill == nil {
			digits = append(digits, p.text...)
			continue
		}
		value, err := p.fill(scope)
		if err != nil {
			return "", err
		}
		if digits, err = p.appendHex(digits, value); err != nil {
			return "", err
		}
		if len(digits) > 2*longestMessage {
			return "", errTooLong
		}
	}
	return string(digits), nil
}

// appendHex writes a number as one byte and a stamp as its text. Any other value must be hex already.
func (p part) appendHex(digits []byte, value Value) ([]byte, error) {
	if whole, err := strconv.ParseInt(value.Text, 10, 64); err == nil && value.IsJSON {
		return p.appendByte(digits, whole)
	}
	if strings.HasPrefix(value.Text, StampPrefix) {
		return hex.AppendEncode(digits, []byte(value.Text)), nil
	}
	plain, ok := plainHex(value.Text)
	if !ok {
		return nil, fmt.Errorf("%s gives neither a whole number nor hexadecimal digits, so %w", p.text, ErrUnsendable)
	}
	return append(digits, plain...), nil
}

// appendByte takes a negative number as a signed byte. After a lone digit, as in 0{seat}, it completes that byte.
func (p part) appendByte(digits []byte, whole int64) ([]byte, error) {
	if p.isID() {
		// An id only tells a command from its neighbours, so it starts again as any counter of one byte does.
		whole %= 256
	}
	if whole < math.MinInt8 || whole > math.MaxUint8 {
		return nil, fmt.Errorf("%s gives %d, and a number is one byte, so %w; keep it from 0 to 255, "+
			"or write its bytes one by one", p.text, whole, ErrUnsendable)
	}
	last := len(digits) - 1
	switch {
	case len(digits)%2 == 0:
	case digits[last] == '0':
		digits = digits[:last]
	case whole >= 0 && whole < 16:
		return strconv.AppendInt(digits, whole, 16), nil
	default:
		return nil, fmt.Errorf("%s gives %d, which does not fit in half a byte, so %w", p.text, whole, ErrUnsendable)
	}
	return hex.AppendEncode(digits, []byte{byte(whole)}), nil
}
