package template

import (
	"encoding/json"
	"slices"

	"github.com/tidwall/gjson"
)

// Pattern tells whether a message, or part of one, is of some kind. A nil pattern matches nothing.
type Pattern struct {
	match func(value gjson.Result, scope *Scope) bool
}

// Message prepares a message for matching, without copying it.
func Message(text string, isJSON bool) gjson.Result {
	if isJSON {
		return gjson.Parse(text)
	}
	return gjson.Result{Type: gjson.String, Str: text, Raw: text}
}

// Matches reports whether the message fits.
func (p *Pattern) Matches(message gjson.Result, scope *Scope) bool {
	return p != nil && p.match(message, scope)
}

// Pattern compiles a pattern, or a list of them of which any may match. It is nil for no source.
func (c *Compiler) Pattern(source json.RawMessage) (*Pattern, error) {
	if len(source) == 0 {
		return nil, nil
	}
	options, err := c.patterns(gjson.ParseBytes(source), wholeMessage)
	return &Pattern{func(message gjson.Result, scope *Scope) bool {
		return slices.ContainsFunc(options, func(option *Pattern) bool { return option.match(message, scope) })
	}}, err
}

// reach says what a pattern is tried on. Only a whole message can be binary.
type reach bool

const (
	wholeMessage  reach = true
	partOfMessage reach = false
)

// patterns compiles each item of a list. Anything else is a list of one.
func (c *Compiler) patterns(list gjson.Result, on reach) (patterns []*Pattern, err error) {
	for _, item := range list.Array() {
		pattern, err := c.pattern(item, on)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func (c *Compiler) pattern(want gjson.Result, on reach) (*Pattern, error) {
	switch {
	case want.IsObject():
		return c.objectPattern(want, on)
	case want.IsArray():
		return c.listPattern(want)
	case want.Type == gjson.String:
		return c.textPattern(want.Str, on)
	case want.Type == gjson.Number && on == wholeMessage:
		// A message that is only a number, such as a ping, is a text.
		return c.textPattern(want.Raw, on)
	}
	// Null also matches a key that is not there.
	same := func(value gjson.Result, _ *Scope) bool { return value.Type == want.Type && value.Num == want.Num }
	return &Pattern{same}, nil
}

func (c *Compiler) objectPattern(want gjson.Result, on reach) (*Pattern, error) {
	type member struct {
		key     *Text
		negated bool
		*Pattern
	}
	var members []member
	var err error
	want.ForEach(func(key, value gjson.Result) bool {
		next := member{negated: key.Str == "$not"}
		if next.key, err = c.Text(key.Str); err == nil {
			next.Pattern, err = c.pattern(value, on && reach(next.negated))
		}
		members = append(members, next)
		return err == nil
	})
	return &Pattern{func(value gjson.Result, scope *Scope) bool {
		for _, member := range members {
			if member.negated {
				if member.match(value, scope) {
					return false
				}
				continue
			}
			key, err := member.key.Value(scope)
			if err != nil || value.Type != gjson.JSON || !member.match(value.Get(key.Text), scope) {
				return false
			}
		}
		return len(members) > 0 || value.IsObject()
	}}, err
}

// listPattern matches a list in which each of its items matches some element. An empty one matches an empty list.
func (c *Compiler) listPattern(want gjson.Result) (*Pattern, error) {
	items, err := c.patterns(want, partOfMessage)
	return &Pattern{func(value gjson.Result, scope *Scope) bool {
		found := value.IsArray() && (len(items) > 0 || !value.Get("0").Exists())
		for _, item := range items {
			if !found {
				break
			}
			found = false
			value.ForEach(func(_, element gjson.Result) bool {
				found = item.match(element, scope)
				return !found
			})
		}
		return found
	}}, err
}
