// Package template fills the placeholders of a scenario, and matches messages against its patterns.
package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Value is what a placeholder stands for.
type Value struct {
	Text string
	// IsJSON is set when Text is a number, a boolean, a list or an object, and not a string.
	IsJSON bool
}

// ValueOf converts part of a JSON message. The value shares the message's bytes.
// A whole message with a prefix is its text.
func ValueOf(result gjson.Result) Value {
	if result.Type == gjson.String || HasPrefix(result) {
		return Value{Text: result.Str}
	}
	return Value{Text: result.Raw, IsJSON: true}
}

// Scope is what placeholders are filled from.
type Scope struct {
	Rand *rand.Rand
	// Names holds the values of names such as player, and of captures.
	Names interface {
		Lookup(name string) (Value, bool)
	}
	// Now reads the players' clock, which may be a fast one. If it is nil the time is the real one.
	Now func() time.Time
	// Message is the one that a rule matched.
	Message string
}

// Time is the players' time.
func (s *Scope) Time() time.Time {
	if s == nil || s.Now == nil {
		return time.Now()
	}
	return s.Now()
}

// ErrNothingToPick means that a list was empty, which in most games is a player with no move to make.
var ErrNothingToPick = errors.New("nothing to pick from")

// ErrUnsendable marks a message that cannot be made as the scenario wrote it, whatever the room does.
var ErrUnsendable = errors.New("it cannot be sent")

// longestMessage is the most that the runtime takes in one message.
const longestMessage = 32 << 20

var errTooLong = fmt.Errorf("the message is longer than 32 MiB once it is filled in, so %w", ErrUnsendable)

type filler func(*Scope) (Value, error)

// part is literal text, or a placeholder if fill is set. text is then the placeholder as it was written.
type part struct {
	text string
	fill filler
}

func (p part) isID() bool { return p.fill != nil && p.text == "{id}" }

// Text is a text with placeholders.
type Text struct{ parts []part }

// Text compiles a text. {{ stands for a brace. Braces that look like no placeholder are left alone,
// so that JSON can be written inside a text.
func (c *Compiler) Text(source string) (*Text, error) {
	text := &Text{}
	var literal strings.Builder
	for {
		before, _, found := strings.Cut(source, "{")
		literal.WriteString(before)
		if !found {
			text.addLiteral(literal.String())
			return text, nil
		}
		source = source[len(before):]
		words, length := c.scan(source, 0)
		if length == 0 {
			// Whoever doubles two braces in a row means both.
			areDoubled := strings.HasPrefix(source, "{{") && strings.HasSuffix(literal.String(), "{")
			if err := c.refuseLookalike(source); err != nil && !areDoubled {
				return nil, err
			}
			literal.WriteByte('{')
			source = strings.TrimPrefix(source[1:], "{")
			continue
		}
		fill, err := c.compile(words)
		if err != nil {
			return nil, err
		}
		text.addLiteral(literal.String())
		literal.Reset()
		text.parts = append(text.parts, part{"{" + strings.Join(words, " ") + "}", fill})
		source = source[length:]
	}
}

func (t *Text) addLiteral(text string) {
	if text != "" {
		t.parts = append(t.parts, part{text: text})
	}
}

// Fixed reports whether the text has no placeholder.
func (t *Text) Fixed() bool {
	return !slices.ContainsFunc(t.parts, func(p part) bool { return p.fill != nil })
}

// IsOnePlaceholder reports whether the text is a placeholder that stands alone. A nil text is not.
func (t *Text) IsOnePlaceholder() bool {
	return t != nil && len(t.parts) == 1 && t.parts[0].fill != nil
}

// Value fills the text. A placeholder that stands alone keeps its JSON type.
func (t *Text) Value(scope *Scope) (Value, error) {
	if len(t.parts) == 1 {
		return t.parts[0].value(scope)
	}
	text, err := t.Fill(scope, func(_ string, value Value) string { return value.Text })
	return Value{Text: text}, err
}

// Bytes fills the text, as a message or a body.
func (t *Text) Bytes(scope *Scope) ([]byte, error) {
	value, err := t.Value(scope)
	return []byte(value.Text), err
}

func (p part) value(scope *Scope) (Value, error) {
	if p.fill == nil {
		return Value{Text: p.text}, nil
	}
	return p.fill(scope)
}

// Fill fills the text, with each value written by a function that is told what comes before it.
func (t *Text) Fill(scope *Scope, write func(before string, value Value) string) (string, error) {
	var out strings.Builder
	for _, part := range t.parts {
		value, err := part.value(scope)
		if err != nil {
			return "", err
		}
		if part.fill != nil {
			value.Text = write(out.String(), value)
		}
		out.WriteString(value.Text)
		if out.Len() > longestMessage {
			return "", errTooLong
		}
	}
	return out.String(), nil
}

// Path fills a path and query, in which values stay values. A value at the very
// start is itself a path or an address, of which only the path and query are kept.
func (t *Text) Path(scope *Scope) (*url.URL, error) {
	text, err := t.Fill(scope, func(before string, value Value) string {
		switch {
		case before == "":
			return value.Text
		case strings.Contains(before, "?"):
			return url.QueryEscape(value.Text)
		}
		return url.PathEscape(value.Text)
	})
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(text)
	if err != nil || address.Host == "" && !strings.HasPrefix(address.Path, "/") {
		return nil, errors.New("the path is not valid once it is filled in")
	}
	query := strings.ReplaceAll(address.RawQuery, " ", "%20")
	return &url.URL{Path: address.Path, RawPath: address.RawPath, RawQuery: query}, nil
}

// JSON is a JSON value with placeholders in its strings and keys.
type JSON struct{ pieces []jsonPiece }

// jsonPiece is literal JSON, followed by a string if text is set.
type jsonPiece struct {
	literal string
	text    *Text
	isKey   bool
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// JSON compiles compact JSON.
func (c *Compiler) JSON(source json.RawMessage) (*JSON, error) {
	compiled := &JSON{}
	raw := string(source)
	end := 0
	for _, at := range jsonString.FindAllStringIndex(raw, -1) {
		content := gjson.Parse(raw[at[0]:at[1]]).Str
		text, err := c.Text(content)
		if err != nil {
			return nil, err
		}
		if text.Fixed() && !strings.Contains(content, "{{") {
			continue
		}
		compiled.pieces = append(compiled.pieces, jsonPiece{raw[end:at[0]], text, strings.HasPrefix(raw[at[1]:], ":")})
		end = at[1]
	}
	compiled.pieces = append(compiled.pieces, jsonPiece{literal: raw[end:]})
	return compiled, nil
}

// Fixed reports whether the JSON has no placeholder.
func (j *JSON) Fixed() bool {
	return !slices.ContainsFunc(j.pieces, func(p jsonPiece) bool { return p.text != nil && !p.text.Fixed() })
}

// Fill returns the JSON with its placeholders filled.
func (j *JSON) Fill(scope *Scope) (out []byte, err error) {
	for _, piece := range j.pieces {
		out = append(out, piece.literal...)
		if piece.text == nil {
			continue
		}
		value, err := piece.text.Value(scope)
		if err != nil {
			return nil, err
		}
		if value.IsJSON && !piece.isKey {
			out = append(out, value.Text...)
		} else {
			out = gjson.AppendJSONString(out, value.Text)
		}
		if len(out) > longestMessage {
			return nil, errTooLong
		}
	}
	return out, nil
}
