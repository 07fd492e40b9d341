package template

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

// Compiler turns a scenario's texts into templates and patterns, and refuses a placeholder that it does not know.
type Compiler struct {
	// Names lists what the scope will be able to look up.
	Names []string
	// Env returns the value of an environment variable.
	Env func(name string) (string, error)
}

// longestRandomText is the runtime's own limit on a message, near enough.
const longestRandomText = 1 << 20

var alphabets = map[string]string{
	"hex": "0123456789abcdef", "letters": "ABCDEFGHIJKLMNOPQRSTUVWXYZ", "digits": "0123456789",
}

var usages = map[string]string{
	"int": "{int 0 9}", "float": "{float 0 1}", "pick": "{pick a b c} or {pick msg.hand}", "env": "{env NAME}",
	"hex": "{hex 8}", "letters": "{letters 4}", "digits": "{digits 6}",
	"uuid": "{uuid}", "time": "{time}", "msg": "{msg.path}",
}

// Reserved reports whether a capture may not have this name.
func Reserved(name string) bool { return usages[name] != "" }

func usageOf(name string) string { return cmp.Or(usages[name], "{"+name+"}") }

func (c *Compiler) placeholder(name string, args []string) (filler, error) {
	if variable, dotted := strings.CutPrefix(name, "env."); dotted {
		name, args = "env", append(args, variable)
	}
	var fill filler
	switch {
	case name == "env" && len(args) == 1:
		text, err := c.Env(args[0])
		return constant(Value{Text: text}), err
	case name == "pick" && len(args) > 0:
		return c.pick(args)
	case name == "time" && len(args) == 0:
		fill = func(scope *Scope) (Value, error) { return number(float64(scope.Time().UnixMilli())), nil }
	case name == "uuid" && len(args) == 0:
		fill = randomUUID
	case name == "int" || name == "float":
		fill = randomNumber(name == "int", args)
	case alphabets[name] != "":
		fill = randomText(alphabets[name], args)
	case name == "msg" || !Reserved(name):
		return c.reference(name, args)
	}
	if fill == nil {
		written := strings.Join(append([]string{name}, args...), " ")
		return nil, fmt.Errorf("{%s} is not valid; write it like %s", written, usages[name])
	}
	return fill, nil
}

func constant(value Value) filler { return func(*Scope) (Value, error) { return value, nil } }

func number(value float64) Value { return Value{strconv.FormatFloat(value, 'f', -1, 64), true} }

var index = regexp.MustCompile(`\[(\d+|\{[^\[\]]+\})\]`)

// JSONPath turns $.a[0].b into gjson's a.0.b.
func JSONPath(path string) string {
	return strings.TrimPrefix(index.ReplaceAllString(strings.TrimPrefix(path, "$."), ".$1"), ".")
}

func (c *Compiler) knows(reference string) bool {
	root, _, _ := strings.Cut(JSONPath(reference), ".")
	return root == "msg" || slices.Contains(c.Names, root)
}

func (c *Compiler) unknown(reference, root string) error {
	known := slices.Concat(c.Names, slices.Sorted(maps.Keys(usages)))
	return fmt.Errorf("unknown placeholder {%s}; %s", reference, suggest.Hint(root, known))
}

func (c *Compiler) reference(reference string, args []string) (filler, error) {
	root, path, _ := strings.Cut(JSONPath(reference), ".")
	if !c.knows(reference) {
		return nil, c.unknown(reference, root)
	}
	if len(args) > 0 {
		return nil, fmt.Errorf("{%s} takes nothing after its name", reference)
	}
	missing := fmt.Errorf("{%s} has no value", reference)
	return func(scope *Scope) (Value, error) {
		value, found := Value{scope.Message, true}, scope.Message != ""
		if root != "msg" {
			value, found = scope.Names.Lookup(root)
		} else if path == "" {
			value.IsJSON = gjson.Valid(value.Text)
		}
		if found && path != "" {
			part := Get(value.Text, path)
			value, found = ValueOf(part), part.Exists()
		}
		if !found {
			return Value{}, missing
		}
		return value, nil
	}, nil
}

func (c *Compiler) pick(args []string) (filler, error) {
	if len(args) > 1 {
		choices := make([]Value, len(args))
		for i, arg := range args {
			choices[i] = wordValue(arg)
		}
		return func(scope *Scope) (Value, error) { return choices[scope.Rand.IntN(len(choices))], nil }, nil
	}
	list, err := c.reference(args[0], nil)
	return pickFrom(list, args[0]), err
}

func pickFrom(list filler, written string) filler {
	return func(scope *Scope) (Value, error) {
		value, err := list(scope)
		if err != nil {
			return value, err
		}
		parsed := gjson.Parse(value.Text)
		if !parsed.IsArray() {
			return value, fmt.Errorf("{pick %s} needs a list", written)
		}
		items := parsed.Array()
		if len(items) == 0 {
			return value, ErrNothingToPick
		}
		return ValueOf(items[scope.Rand.IntN(len(items))]), nil
	}
}

// randomNumber returns nil if the arguments are wrong, and so does randomText.
func randomNumber(whole bool, args []string) filler {
	if len(args) != 2 {
		return nil
	}
	least, leastErr := quantity.Number(args[0])
	most, mostErr := quantity.Number(args[1])
	switch {
	case leastErr != nil || mostErr != nil || least > most || max(-least, most) > 1<<53:
		return nil
	case !whole:
		return func(scope *Scope) (Value, error) { return number(least + scope.Rand.Float64()*(most-least)), nil }
	case least != math.Trunc(least) || most != math.Trunc(most):
		return nil
	}
	return func(scope *Scope) (Value, error) {
		return number(least + float64(scope.Rand.Int64N(int64(most-least)+1))), nil
	}
}

func randomText(alphabet string, args []string) filler {
	if len(args) != 1 {
		return nil
	}
	length, err := quantity.Whole(args[0])
	if err != nil || length < 1 || length > longestRandomText {
		return nil
	}
	return func(scope *Scope) (Value, error) {
		text := make([]byte, length)
		for i := range text {
			text[i] = alphabet[scope.Rand.IntN(len(alphabet))]
		}
		return Value{Text: string(text)}, nil
	}
}

func randomUUID(scope *Scope) (Value, error) {
	high, low := scope.Rand.Uint64(), scope.Rand.Uint64()
	return Value{Text: fmt.Sprintf("%08x-%04x-4%03x-%04x-%012x",
		high>>32, high>>16&0xffff, high&0xfff, low>>48&0x3fff|0x8000, low&(1<<48-1))}, nil
}
