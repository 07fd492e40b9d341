package template

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// arguments is the fewest that each placeholder with arguments takes. Only pick takes more.
var arguments = map[string]int{"int": 2, "float": 2, "hex": 1, "letters": 1, "digits": 1, "pick": 1, "env": 1}

func isNested(word string) bool { return strings.Contains(word, "{") }

// compile makes the filler of a placeholder, from its name and its arguments.
func (c *Compiler) compile(words []string) (filler, error) {
	name, args := words[0], words[1:]
	switch {
	case name == "seat" && len(args) > 0:
		return c.bySeat(args)
	case !slices.ContainsFunc(words, isNested):
		return c.placeholder(name, args)
	case rootName.FindString(name) == "env":
		return nil, errors.New("{env NAME} is read before play begins, so its name can hold no placeholder")
	case isNested(name) && len(args) == 0:
		return c.nestedReference(name)
	case name == "pick" && len(args) == 1:
		list, err := c.nestedReference(args[0])
		return pickFrom(list, args[0]), err
	case name == "pick":
		return c.choose(args, func(scope *Scope) int { return scope.Rand.IntN(len(args)) })
	case len(args) == arguments[name]:
		return c.nestedArguments(name, args)
	}
	if _, err := c.placeholder(rootName.FindString(name), args); err != nil {
		return nil, err
	}
	return nil, fmt.Errorf("{%s} is not valid; write it like {msg.scores.{player}}", strings.Join(words, " "))
}

// nestedReference follows a path such as msg.scores.{player}. A value is one key, even if it holds a dot.
func (c *Compiler) nestedReference(path string) (filler, error) {
	text, err := c.Text(path)
	if err != nil {
		return nil, err
	}
	if len(text.parts) == 1 {
		return text.Value, nil
	}
	start, _, _ := strings.Cut(path, "{")
	rootLength := strings.IndexAny(start, ".[")
	if rootLength < 0 {
		return nil, fmt.Errorf("{%s} must begin with a whole name; write it like {msg.scores.{player}}", path)
	}
	if !c.knows(start[:rootLength]) {
		return nil, c.unknown(path, start[:rootLength])
	}
	return func(scope *Scope) (Value, error) {
		filled, err := text.Fill(scope, func(_ string, value Value) string { return gjson.Escape(value.Text) })
		if err != nil {
			return Value{}, err
		}
		fill, err := c.reference(filled, nil)
		if err != nil {
			return Value{}, err
		}
		return fill(scope)
	}, nil
}

func (c *Compiler) texts(words []string) ([]*Text, error) {
	texts := make([]*Text, len(words))
	for i, word := range words {
		var err error
		if texts[i], err = c.Text(word); err != nil {
			return nil, err
		}
	}
	return texts, nil
}

// choose takes one of some words, and fills in only that one.
func (c *Compiler) choose(words []string, which func(*Scope) int) (filler, error) {
	choices, err := c.texts(words)
	return func(scope *Scope) (Value, error) {
		chosen := which(scope)
		if isNested(words[chosen]) {
			return choices[chosen].Value(scope)
		}
		return wordValue(words[chosen]), nil
	}, err
}

// wordValue takes a word of pick as JSON if it is that, such as 7 or true.
func wordValue(word string) Value { return Value{word, json.Valid([]byte(word))} }

// nestedArguments makes a random value, such as {int 0 {msg.most}}, whose arguments are known only in play.
func (c *Compiler) nestedArguments(name string, words []string) (filler, error) {
	texts, err := c.texts(words)
	return func(scope *Scope) (Value, error) {
		args := make([]string, len(texts))
		for i, text := range texts {
			value, err := text.Value(scope)
			if err != nil {
				return Value{}, err
			}
			args[i] = value.Text
		}
		fill, err := c.placeholder(name, args)
		if err != nil {
			return Value{}, err
		}
		return fill(scope)
	}, err
}
