package survival

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
)

const (
	mostNamed    = 3
	longestValue = 40
)

// describe says what went wrong, as a clause.
func (q *Inquiry) describe(h harm) string {
	var clauses []string
	symptoms := slices.SortedFunc(maps.Keys(h.symptoms), func(a, b symptom) int {
		return cmp.Or(cmp.Compare(a.trouble, b.trouble), cmp.Compare(a.seat, b.seat), cmp.Compare(b.kind, a.kind))
	})
	for i, found := range symptoms {
		// One player who is not reached stands for them all.
		if i < mostNamed && (i == 0 || found.trouble != symptoms[i-1].trouble) {
			clauses = append(clauses, h.symptoms[found])
		}
	}
	losses := h.faults()
	if len(losses) == 0 && len(clauses) == 0 {
		losses = slices.Collect(maps.Values(h.losses))
	}
	losses = distinct(losses)
	for _, gone := range losses[:min(len(losses), mostNamed)] {
		if clause := q.describeLoss(gone); !slices.Contains(clauses, clause) {
			clauses = append(clauses, clause)
		}
	}
	if more := len(losses) - mostNamed; more > 0 {
		clauses = append(clauses, format.Plural(more, "more place")+" changed too")
	}
	return strings.Join(clauses, "; ")
}

// distinct keeps one loss for each path, with those first that are easiest to read.
func distinct(losses []loss) (kept []loss) {
	flag := func(set bool) string { return format.Either(set, "1", "0") }
	slices.SortFunc(losses, func(a, b loss) int {
		return cmp.Or(comparePaths(a.path, b.path), cmp.Compare(flag(a.ofControl), flag(b.ofControl)),
			cmp.Compare(b.seat, a.seat), cmp.Compare(a.kind, b.kind))
	})
	for _, gone := range losses {
		switch end := len(kept) - 1; {
		case end < 0 || kept[end].path != gone.path:
			kept = append(kept, gone)
		case gone.unmoved && !kept[end].unmoved:
			// A welcome shows the value itself, and an answer only what a move has made of it.
			kept[end].is = gone.is
			kept[end].unmoved = true
		}
	}
	return kept
}

func comparePaths(a, b string) int {
	depth := func(path string) int { return strings.Count(strings.TrimSuffix(path, "."+sizeOf), ".") }
	return cmp.Or(cmp.Compare(depth(a), depth(b)), cmp.Compare(a, b))
}

func (q *Inquiry) describeLoss(gone loss) string {
	name := nameOf(gone.path)
	switch gone.path {
	case "", sizeOf:
		name = "the message `" + gone.kind + "`"
	case anyKey:
		name = "what `" + gone.kind + "` holds"
	}
	was, is := q.show(gone.was), q.show(gone.is)
	if end := strings.LastIndex(gone.path, "."+anyKey); end > 0 && isSize(gone.path) && gone.was.count != gone.is.count {
		// The sizes of a list's items tell a reader less than how many items there are.
		name = nameOf(gone.path[:end])
		was, is = format.Count(gone.was.count), format.Count(gone.is.count)
	}
	switch {
	case isSize(gone.path) && gone.ofControl:
		return fmt.Sprintf("the size of %s was %s, where an undisturbed room's was %s", name, is, was)
	case isSize(gone.path):
		return fmt.Sprintf("the size of %s went from %s to %s", name, was, is)
	case gone.redrawn:
		return fmt.Sprintf("%s, which an undisturbed room keeps, changed from %s to %s", name, was, is)
	case gone.ofControl:
		return fmt.Sprintf("%s was %s, where an undisturbed room's was %s", name, is, was)
	}
	return fmt.Sprintf("%s went from %s to %s", name, was, is)
}

// nameOf calls a list's size and its items by the list's name.
func nameOf(path string) string {
	if word, kind, _ := strings.Cut(path, " of "); isWord(path) {
		return word + " of `" + kind + "`"
	}
	if list, is := strings.CutSuffix(path, "."+sizeOf); is {
		return "`" + list + "`"
	}
	return "`" + cmp.Or(strings.TrimRight(path, "."+anyKey), path) + "`"
}

func (q *Inquiry) show(told value) string {
	if !isText(told.text) {
		return format.Plural(len(told.text), "byte")
	}
	text := []rune(q.Hide(told.text))
	if len(text) > longestValue {
		text = append(text[:longestValue], '…')
	}
	if told.count > 1 {
		return "[" + string(text) + "]"
	}
	return string(text)
}

// listPaths names the first few of some paths.
func listPaths(paths map[string]bool) string {
	var names []string
	for _, path := range slices.SortedFunc(maps.Keys(paths), comparePaths) {
		name := nameOf(strings.TrimSuffix(path, "."+sizeOf))
		if strings.Trim(path, "."+sizeOf+anyKey) == "" {
			name = "what players are told"
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	if len(names) > mostNamed {
		return strings.Join(names[:mostNamed], ", ") + " and more"
	}
	return strings.Join(names, ", ")
}
