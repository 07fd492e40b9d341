package infer

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
)

// Of one message, only so much is looked at. widest is for each list or set of keys that a player heard.
const (
	mostLeaves  = 800
	mostWaiting = 4 * mostLeaves
	deepest     = 12
	widest      = 128
)

// leaf is one value in a message, or the size of a list.
type leaf struct {
	steps []string
	path  string
	// firstList and lastList are the steps that are places in a list, or -1. A whole message that is a list is none.
	firstList, lastList int
	value               gjson.Result
	isSize              bool
}

func (l leaf) text() string {
	if l.value.Type == gjson.String {
		return l.value.Str
	}
	return l.value.Raw
}

func (l leaf) isText() bool   { return l.value.Type == gjson.String }
func (l leaf) isNumber() bool { return l.value.Type == gjson.Number && !l.isSize }
func (l leaf) inList() bool   { return l.firstList >= 0 }

// key is the last step that is a name.
func (l leaf) key() string {
	for _, step := range slices.Backward(l.steps) {
		if _, err := strconv.Atoi(step); err != nil && step != "#" {
			return step
		}
	}
	return ""
}

// slot is the path, with each key that is an id left out, so that it is the same in messages of one shape.
func (l leaf) slot() string {
	steps := slices.Clone(l.steps)
	for i, step := range steps {
		if looksLikeID(step) {
			steps[i] = "*"
		}
	}
	return strings.Join(steps, ".")
}

func pathOf(steps []string) string {
	escaped := make([]string, len(steps))
	for i, step := range steps {
		escaped[i] = step
		if step != "#" {
			escaped[i] = gjson.Escape(step)
		}
	}
	return strings.Join(escaped, ".")
}

// takeApart finds the leaves of a document. The shallow ones come first, so that long lists cannot crowd them out.
func (m *message) takeApart(document string) {
	m.document = gjson.Parse(document)
	waiting := []leaf{{value: m.document, firstList: -1, lastList: -1}}
	for ; len(waiting) > 0 && len(m.leaves) < mostLeaves; waiting = waiting[1:] {
		at := waiting[0]
		at.path = pathOf(at.steps)
		if at.value.Type != gjson.JSON {
			m.leaves = append(m.leaves, at)
		} else if len(at.steps) < deepest && len(waiting) < mostWaiting {
			waiting = append(waiting, m.partsOf(at)...)
		}
	}
}

// partsOf returns what is directly in a list or a set of keys. Of a list that was heard, that includes its size.
func (m *message) partsOf(whole leaf) (parts []leaf) {
	isList := whole.value.IsArray() && len(whole.steps) > 0
	if isList && !m.sent {
		size := whole
		size.steps = append(slices.Clone(whole.steps), "#")
		size.value = whole.value.Get("#")
		size.isSize = true
		parts = append(parts, size)
	}
	whole.value.ForEach(func(key, child gjson.Result) bool {
		part := whole
		part.steps = append(slices.Clone(whole.steps), key.String())
		part.value = child
		if isList {
			part.lastList = len(whole.steps)
			if part.firstList < 0 {
				part.firstList = part.lastList
			}
		}
		parts = append(parts, part)
		return len(parts) < widest || m.sent && len(parts) < mostLeaves
	})
	return parts
}

func (m *message) leafAt(slot string) (leaf, bool) {
	i := slices.IndexFunc(m.leaves, func(l leaf) bool { return l.slot() == slot })
	if i < 0 {
		return leaf{}, false
	}
	return m.leaves[i], true
}
