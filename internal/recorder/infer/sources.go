package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// source is one way to get a move's value from what the room has said.
type source struct {
	// from is "msg" for the message that is being answered, and otherwise names the capture of root in the kind of
	// the message kept.
	from string
	kept *message
	root string
	// path leads from there to the value, or to the list in whose items it is at field.
	path, field string
	isPick      bool
	sameKey     bool
}

func (s source) id() string {
	return fmt.Sprint(s.from == "msg", s.root, " ", s.path, " ", s.field, s.isPick, s.keptKind())
}

func (s source) keptKind() string {
	if s.kept == nil {
		return ""
	}
	return s.kept.kind.name
}

func (s source) reference() string { return dotted(s.from, s.path) }

func dotted(parts ...string) string {
	return strings.Join(filter(parts, func(part string) bool { return part != "" }), ".")
}

// derive looks for one place in the room's messages that had the value of every sample.
func (f *filling) derive(samples []sample, isFixed bool) (node, bool) {
	const enoughForChance = 3
	common := f.sourcesOf(samples[0])
	for _, s := range samples[1:] {
		if len(common) == 0 {
			break
		}
		own := f.sourcesOf(s)
		common = filter(common, func(a source) bool {
			return slices.ContainsFunc(own, func(b source) bool { return a.id() == b.id() })
		})
	}
	first := samples[0]
	mustChange := looksLikeID(first.text()) && first.isText() || f.isForeign(first.message, first.text())
	follows := f.choice.Moves == replayedByPlace
	common = filter(common, func(s source) bool {
		inList := s.isPick || placeInList.MatchString(s.path)
		switch {
		case f.exact:
			isEcho := s.sameKey && !inList && s.from == "msg"
			return !s.isPick && (mustChange || follows && (inList || s.sameKey) || isEcho)
		case mustChange:
			return true
		case isFixed:
			return s.sameKey && !inList && first.isNumber() && s.from == "msg"
		}
		return len(samples) >= enoughForChance || s.sameKey || first.isText()
	})
	if len(common) == 0 {
		return node{}, false
	}
	return f.use(slices.MinFunc(common, func(a, b source) int { return cmp.Compare(f.rank(a), f.rank(b)) })), true
}

var choicesKey = regexp.MustCompile(`(?i)legal|valid|avail|option|choice|moves|hand|playable|possible|free|open`)

// rank is lower for the likelier source.
func (f *filling) rank(s source) (rank int) {
	reference := s.root + s.path
	for _, unlikely := range []bool{
		s.from != "msg", s.from != "msg", !s.sameKey && !choicesKey.MatchString(reference),
		!s.isPick && placeInList.MatchString(s.path), strings.Contains(reference, "{seat}"),
		!strings.Contains(reference, "{") && strings.Count(reference, ".") > 2,
	} {
		if unlikely {
			rank++
		}
	}
	return rank
}

func (f *filling) use(s source) node {
	if s.kept != nil {
		s.from = f.keep(s.kept, s.root)
	}
	if !s.isPick {
		return text("{" + s.reference() + "}")
	}
	// A pick is as random as a guess, though every reading allows it.
	f.reading.guessed = true
	list := s.reference()
	if f.picks[list] < 0 {
		name := fmt.Sprint("choice", strings.Repeat("2", len(filter(f.sets.items, func(n node) bool {
			return n.text != "{pick "+list+"}"
		}))))
		f.sets = f.sets.with(name, text("{pick "+list+"}"))
		return text("{" + dotted(name, s.field) + "}")
	}
	f.picks[list]++
	if s.field == "" {
		return text("{pick " + list + "}")
	}
	return text("{pick " + list + ".#." + s.field + "}")
}

// keeping is a rule that captures part of each message of a kind, for moves that come later.
type keeping struct {
	from       *message
	name, path string
}

func (r *reading) keep(from *message, path string) (name string) {
	for _, k := range r.keepings {
		if k.from.kind == from.kind && k.path == path {
			return k.name
		}
	}
	steps := filter(strings.Split(path, "."), func(step string) bool { return !strings.HasPrefix(step, "{") })
	wish := nameFor(cmp.Or(steps...))
	if len(steps) > 0 {
		wish = nameFor(steps[len(steps)-1])
	}
	name = r.freeName(wish)
	r.keepings = append(r.keepings, keeping{from, name, path})
	return name
}

// freeName returns a name that no variable or capture has yet.
func (r *reading) freeName(wish string) (name string) {
	isTaken := func(name string) bool {
		isVariable := func(p *player) bool {
			return slices.ContainsFunc(r.variables[p], func(v *variable) bool { return v.name == name })
		}
		return slices.ContainsFunc(r.players, isVariable) ||
			slices.ContainsFunc(r.keepings, func(k keeping) bool { return k.name == name })
	}
	name = wish
	for n := 2; isTaken(name); n++ {
		name = fmt.Sprint(wish, n)
	}
	return name
}

// sourcesOf lists where a sample's player had seen its value: in the cause, and in the newest message of each kind.
func (f *filling) sourcesOf(s sample) (sources []source) {
	var cause *message
	if f.causes != nil {
		cause = f.causes[s.nth]
	}
	newest := map[string]bool{}
	talk := s.player.talk
	for _, m := range slices.Backward(talk[:max(0, slices.Index(talk, s.message))]) {
		if m.sent || m.form != asJSON || newest[m.kind.name] && m != cause {
			continue
		}
		newest[m.kind.name] = true
		for _, l := range m.leaves {
			if l.text() == s.text() && l.isText() == s.isText() && !l.isSize && l.path != m.kind.path {
				sources = append(sources, f.sourcesAt(m, l, m == cause, sameKeys(l.key(), s.key()))...)
			}
		}
	}
	return sources
}

func sameKeys(heard, sent string) bool {
	heard, sent = strings.ToLower(heard), strings.ToLower(sent)
	return heard != "" && (heard == sent || heard == sent+"s" || heard == "id" && strings.HasSuffix(sent, "id"))
}

var fitsPlaceholder = regexp.MustCompile(`^[^\s"]*$`)

func (f *filling) sourcesAt(m *message, l leaf, isCause, sameKey bool) (sources []source) {
	for _, steps := range f.spellings(m, l) {
		base := source{from: "msg", sameKey: sameKey}
		rootEnd := 0
		if !isCause {
			rootEnd = len(steps)
			if l.inList() {
				rootEnd = l.lastList
			}
			base = source{kept: m, root: strings.Join(steps[:rootEnd], "."), sameKey: sameKey}
		}
		exact := base
		exact.path = strings.Join(steps[rootEnd:], ".")
		if !fitsPlaceholder.MatchString(exact.path) {
			continue
		}
		sources = append(sources, exact)
		// The item may itself be a list, such as a pair of coordinates.
		for _, at := range slices.Compact([]int{l.lastList, l.lastList - 1}) {
			if l.inList() && at >= max(rootEnd, l.firstList) && plainJSON.MatchString(steps[at]) {
				picked := base
				picked.path = strings.Join(steps[rootEnd:at], ".")
				picked.field = strings.Join(steps[at+1:], ".")
				picked.isPick = true
				sources = append(sources, picked)
			}
		}
	}
	return sources
}

// spellings returns a leaf's path, and the same with one step as a variable of the player, such as its seat.
func (f *filling) spellings(m *message, l leaf) (all [][]string) {
	steps, isPersonal := f.fillSteps(m, l.steps)
	if slices.ContainsFunc(l.steps, looksLikeID) && !isPersonal {
		return nil
	}
	all = append(all, steps)
	for i, step := range l.steps[:max(0, len(steps)-1)] {
		for _, v := range f.variables[m.player] {
			if v.weak && v.value == step && v.known <= m.at && i != l.lastList {
				spelt := slices.Clone(steps)
				spelt[i] = v.placeholder()
				all = append(all, spelt)
			}
		}
	}
	return all
}
