package survival

import "time"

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
)

// history is all that was told at one place, in a disturbed room and in its control.
type history struct {
	place
	test, control []sample
	// returned is set if the control's players dropped and came back, which shows what a new connection resets.
	returned bool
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
	found := loss{place: h.place, was: usual.value, is: is.value, ofControl: true, unmoved: is.phase == Back}
	found.passing = b.clocks[h.path] || isNamedPassing(h.path)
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
		found.undone, found.partial = undone(in(h.test, Opening, Before), is.sum, oneWay)
	case is.isEmpty() && !usual.isEmpty() && len(earlier) > 0 && !last(earlier).isEmpty() && !b.sometimesEmpty[h.path]:
		found.was = last(earlier).value
		found.ofControl = false
		found.passing = false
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
