package template

import (
	"encoding/json"
	"slices"
	"strings"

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
	options, err := c.patterns(gjson.ParseBytes(source))
	return &Pattern{func(message gjson.Result, scope *Scope) bool {
		return slices.ContainsFunc(options, func(option *Pattern) bool { return option.match(message, scope) })
	}}, err
}

// patterns compiles each item of a list. Anything else is a list of one.
func (c *Compiler) patterns(list gjson.Result) (patterns []*Pattern, err error) {
	for _, item := range list.Array() {
		pattern, err := c.pattern(item)
		if err != nil {
			return nil, err
		}
		patterns = append(patterns, pattern)
	}
	return patterns, nil
}

func (c *Compiler) pattern(want gjson.Result) (*Pattern, error) {
	switch {
	case want.IsObject():
		return c.objectPattern(want)
	case want.IsArray():
		return c.listPattern(want)
	case want.Type == gjson.String:
		return c.textPattern(want.Str)
	}
	// Null also matches a key that is not there.
	same := func(value gjson.Result, _ *Scope) bool { return value.Type == want.Type && value.Num == want.Num }
	return &Pattern{same}, nil
}

func (c *Compiler) objectPattern(want gjson.Result) (*Pattern, error) {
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
			next.Pattern, err = c.pattern(value)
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
	items, err := c.patterns(want)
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

// textPattern takes * as anything only where the user wrote it, never in a placeholder's value.
func (c *Compiler) textPattern(source string) (*Pattern, error) {
	var pieces []*Text
	for piece := range strings.SplitSeq(source, "*") {
		text, err := c.Text(piece)
		if err != nil {
			return nil, err
		}
		pieces = append(pieces, text)
	}
	return &Pattern{func(value gjson.Result, scope *Scope) bool {
		rest := ValueOf(value).Text
		found := value.Type != gjson.Null
		for i := 0; found && i < len(pieces); i++ {
			piece, err := pieces[i].Value(scope)
			switch {
			case err != nil:
				found = false
			case len(pieces) == 1:
				found = rest == piece.Text
			case i == 0:
				rest, found = strings.CutPrefix(rest, piece.Text)
			case i == len(pieces)-1:
				found = strings.HasSuffix(rest, piece.Text)
			default:
				_, rest, found = strings.Cut(rest, piece.Text)
			}
		}
		return found
	}}, nil
}
