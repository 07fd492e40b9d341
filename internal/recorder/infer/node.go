package infer

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// node is a value of the scenario that is being written. Its keys keep their order.
type node struct {
	sort sortOfNode
	// text is a text with its placeholders, or the JSON of anything else that has no parts.
	text  string
	keys  []string
	items []node
	// comment goes on the first line of a step.
	comment string
}

type sortOfNode int

const (
	absent sortOfNode = iota
	textNode
	rawNode
	listNode
	mapNode
)

func text(value string) node  { return node{sort: textNode, text: value} }
func raw(json string) node    { return node{sort: rawNode, text: json} }
func list(items ...node) node { return node{sort: listNode, items: items} }

// escaped makes a text one that has no placeholders.
func escaped(value string) string { return braces.Replace(value) }

// braces doubles each but those that open JSON, which need not be.
var braces = strings.NewReplacer(`{"`, `{"`, "{", "{{")

var opensPlaceholder = regexp.MustCompile(`\{[^"]`)

func literal(value gjson.Result) node {
	if value.Type == gjson.String {
		return text(escaped(value.Str))
	}
	return raw(value.Raw)
}

func (n node) get(key string) node {
	if i := slices.Index(n.keys, key); i >= 0 {
		return n.items[i]
	}
	return node{}
}

// with returns a map that has a value at a key too, unless the value is absent.
func (n node) with(key string, value node) node {
	if value.sort == absent {
		return n
	}
	n.sort = mapNode
	n.items = slices.Clone(n.items)
	if i := slices.Index(n.keys, key); i >= 0 {
		n.items[i] = value
		return n
	}
	n.keys = append(slices.Clone(n.keys), key)
	n.items = append(n.items, value)
	return n
}

func (n node) without(key string) node {
	if i := slices.Index(n.keys, key); i >= 0 {
		n.keys = slices.Delete(slices.Clone(n.keys), i, i+1)
		n.items = slices.Delete(slices.Clone(n.items), i, i+1)
	}
	return n
}

// withAt is with for a path.
func (n node) withAt(steps []string, value node) node {
	if len(steps) == 1 {
		return n.with(steps[0], value)
	}
	return n.with(steps[0], n.get(steps[0]).withAt(steps[1:], value))
}

// merged returns a map with another's keys after its own.
func (n node) merged(other node) node {
	for i, key := range other.keys {
		n = n.with(key, other.items[i])
	}
	return n
}

// oneOrList leaves out the items that are repeated, and the list around a single one.
func oneOrList(items []node) node {
	var distinct []node
	for _, item := range items {
		if !slices.ContainsFunc(distinct, func(other node) bool { return other.flow() == item.flow() }) {
			distinct = append(distinct, item)
		}
	}
	switch len(distinct) {
	case 0:
		return node{}
	case 1:
		return distinct[0]
	}
	return list(distinct...)
}

var (
	plainText = regexp.MustCompile(`^[A-Za-z_/$][\w/.$-]*$`)
	yamlsOwn  = regexp.MustCompile(`(?i)^(true|false|null|yes|no|on|off|nan|inf)$`)
	// oddCharacter is allowed in JSON, and not in YAML.
	oddCharacter = regexp.MustCompile(`[\x7f-\x{9f}\x{feff}\x{fffe}\x{ffff}]`)
)

func quoted(value string) string {
	if plainText.MatchString(value) && !yamlsOwn.MatchString(value) {
		return value
	}
	return oddCharacter.ReplaceAllStringFunc(toJSON(value), func(odd string) string {
		return fmt.Sprintf(`\u%04x`, []rune(odd)[0])
	})
}

// flow writes it as YAML on one line.
func (n node) flow() string {
	var parts []string
	for i, item := range n.items {
		if n.sort == mapNode {
			parts = append(parts, quoted(n.keys[i])+": "+item.flow())
		} else {
			parts = append(parts, item.flow())
		}
	}
	switch n.sort {
	case textNode:
		return quoted(n.text)
	case listNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case mapNode:
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return n.text
}

// build copies a message's document. fill gives each value, and key each key.
func (m *message) build(fill func(leaf) node, key func(string) string) node {
	byPath := map[string]leaf{}
	for _, l := range m.leaves {
		byPath[l.path] = l
	}
	var copyOf func(value gjson.Result, steps []string) node
	copyOf = func(value gjson.Result, steps []string) node {
		if value.Type != gjson.JSON {
			l, known := byPath[pathOf(steps)]
			if !known {
				l = leaf{steps: steps, value: value, lastList: -1}
			}
			return fill(l)
		}
		made := node{sort: listNode}
		if value.IsObject() {
			made.sort = mapNode
		}
		value.ForEach(func(name, child gjson.Result) bool {
			if made.sort == mapNode {
				made.keys = append(made.keys, key(name.Str))
			}
			made.items = append(made.items, copyOf(child, append(slices.Clone(steps), name.String())))
			return true
		})
		return made
	}
	return copyOf(m.document, nil)
}
