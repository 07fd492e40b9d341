package survival

import (
	"regexp"
	"slices"
	"strings"
	"time"
)

// longWord matches what may be an id.
var longWord = regexp.MustCompile(`[\w-]{6,}`)

// loss is a place whose value went back.
type loss struct {
	place
	// was is what the room had last told. It is the control's value instead, if ofControl.
	was, is   value
	ofControl bool
	// unmoved is set if is was told before any new move.
	unmoved bool
	// partial is set if it went back by so much play, and not to the start.
	partial bool
	undone  time.Duration
	// redrawn is set if it did not go back, but was picked anew.
	redrawn bool
	// passing is set for a clock or a tick number, whose loss alone is no fault.
	passing bool
}

// fate is what a disturbance did to one place.
type fate int

const (
	unknown fate = iota
	kept
	lost
	// rebuilt was lost, and a few moves later was as if it had not been.
	rebuilt
	// dropped went back to a new room's in the control too, whose players only dropped and returned.
	dropped
)

// history is all that was told at one place, in a disturbed room and in its control.
type history struct {
	place
	test, control []sample
	// returned is set if the control's players dropped and came back, which shows what a new connection resets.
	returned bool
	// welcome is what the same player was told at the same path on coming back, in any kind of message.
	welcome sample
}

type seatsPath struct {
	seat int
	path string
}

// welcomesIn returns the last value that each player was told at each path, on coming back.
func welcomesIn(e Episode) map[seatsPath]sample {
	welcomes := map[seatsPath]sample{}
	for where, samples := range e.Told.samples() {
		key := seatsPath{where.seat, where.path}
		if back := in(samples, Back, Back); len(back) > 0 && last(back).at >= welcomes[key].at {
			welcomes[key] = last(back)
		}
	}
	return welcomes
}

// afterwards is what was told once everyone was back, or else first of all in play.
func afterwards(samples []sample) (sample, bool) {
	if back := in(samples, Back, Back); len(back) > 0 {
		return last(back), true
	}
	if play := in(samples, After, After); len(play) > 0 {
		return play[0], true
	}
	return sample{}, false
}

// fateOf is called with the baseline locked. The loss is meaningful only if the place was lost.
func (b *baseline) fateOf(h history) (fate, loss) {
	is, told := afterwards(h.test)
	usual, toldControl := afterwards(h.control)
	if !told || !toldControl || isNamedPresence(h.place) {
		return unknown, loss{}
	}
	// A word has no name to tell a score from a counter of messages, but no such counter is told to a joiner.
	if isWord(h.path) && is.phase != Back {
		return unknown, loss{}
	}
	found := loss{place: h.place, was: usual.value, is: is.value, ofControl: true, unmoved: is.phase == Back}
	found.passing = b.clocks[h.path] || isNamedPassing(h.path) || is.isMoment() && usual.isMoment()
	played := in(h.test, Before, Before)
	if len(played) > 0 {
		found.was = last(played).value
		found.ofControl = false
	}
	earlier := in(h.test, Joining, Before)
	oneWay := direction(in(h.control, Opening, After))
	isOneWay := len(played) > 0 && oneWay != 0 && direction(in(h.test, Opening, Before)) == oneWay
	switch {
	case b.isFresh(h.place, is.value) && b.isFromPlay(h.place, usual.value) && !b.isFresh(h.place, found.was) &&
		(h.returned || !found.ofControl):
	case isOneWay && is.numeric && (is.sum-found.was.sum)*oneWay < 0:
		// An answer shows only what the next move has made of it.
		if h.welcome.numeric && (h.welcome.sum-is.sum)*oneWay < 0 {
			found.is = h.welcome.value
			found.unmoved = true
		}
		found.undone, found.partial = undone(in(h.test, Opening, Before), found.is.sum, oneWay)
	case is.isEmpty() && !usual.isEmpty() && len(earlier) > 0 && !last(earlier).isEmpty() && !b.sometimesEmpty[h.path]:
		found.was = last(earlier).value
		found.ofControl = false
		found.passing = false
	case !found.passing && b.isRedrawn(h, is.value):
		found.was = last(earlier).value
		found.ofControl = false
		found.redrawn = true
	case !found.passing && b.isLostByDropping(h):
		return dropped, loss{}
	case found.passing || !b.isFromPlay(h.place, is.value):
		return unknown, loss{}
	case isOneWay || is.phase == Back && b.isSettled(h.place):
		return kept, loss{}
	default:
		return unknown, loss{}
	}
	if end := last(h.test); end.phase >= After && end.text == last(h.control).text && end.text != is.text {
		return rebuilt, found
	}
	return lost, found
}

// isLostByDropping reports whether a number that play had moved one way began again in the control.
func (b *baseline) isLostByDropping(h history) bool {
	usual, _ := afterwards(h.control)
	return h.returned && b.isFresh(h.place, usual.value) && direction(in(h.control, Opening, Before)) != 0
}

// isRedrawn reports whether a random value that a room keeps for a match, such as its deck, has become another.
// A single value that looks like an id or is named as a session's is left out: it may be meant to change.
func (b *baseline) isRedrawn(h history, is value) bool {
	earlier := in(h.test, Opening, Before)
	if len(earlier) == 0 || !isSteady(earlier) || !b.isDrawn(h.place) {
		return false
	}
	return !haveSameItems(last(earlier).value, is) && !looksLikeID(is) && !slices.Contains(wordsOf(h.path), "session")
}

func haveSameItems(a, b value) bool {
	items := func(v value) []string { return slices.Sorted(strings.SplitSeq(v.text, ", ")) }
	return slices.Equal(items(a), items(b))
}

// looksLikeID is true of a UUID, a hash, a long number and a date.
func looksLikeID(v value) bool {
	const longestName = 15
	return slices.ContainsFunc(longWord.FindAllString(v.text, -1), func(word string) bool {
		return len(word) > longestName || strings.ContainsAny(word, "0123456789")
	})
}

// isSettled reports whether all new rooms tell the same at a place, so that another value there comes from play.
func (b *baseline) isSettled(where place) bool {
	texts := b.settled[where]
	return len(texts) > 0 && b.isFresh(where, value{text: texts[0]})
}

// undone returns how long before its last value a number had been at the one that it went back to.
// It is not partial if that is where it began.
func undone(samples []sample, now, way float64) (length time.Duration, partial bool) {
	if (now-samples[0].sum)*way <= 0 {
		return 0, false
	}
	for _, s := range samples {
		if (s.sum-now)*way <= 0 {
			length = last(samples).at - s.at
		}
	}
	return length, true
}
