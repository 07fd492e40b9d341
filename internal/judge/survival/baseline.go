package survival

import (
	"math"
	"slices"
	"sync"
)

// baseline is what the game does when nothing disturbs it. It may be used from several goroutines.
type baseline struct {
	mutex sync.Mutex
	// settled and first have what each new room told: when all had joined, and first of all in play.
	settled, first map[place][]string
	// ofReturning has what players are told who drop and return before any move has been made.
	ofReturning map[place]value
	clocks      map[string]bool
	// sometimesEmpty has the paths that went empty in undisturbed play.
	sometimesEmpty map[string]bool
	// changing has the paths whose value changed in undisturbed play.
	changing map[string]bool
	// ticks is set if the room sends frames by itself.
	ticks bool
}

// newBaseline starts from an undisturbed room that had a pause.
func newBaseline(scout Episode) *baseline {
	const leastTicksPerSecond = 2
	b := &baseline{
		settled: map[place][]string{}, first: map[place][]string{},
		clocks: map[string]bool{}, sometimesEmpty: map[string]bool{}, changing: map[string]bool{},
	}
	for _, count := range scout.Told.counts[Disturbed] {
		b.ticks = b.ticks || float64(count) >= leastTicksPerSecond*max(1, scout.Paused.Seconds())
	}
	for where, samples := range scout.Told.samples() {
		if isClock(in(samples, Disturbed, Disturbed)) || keepsTime(in(samples, Before, After)) {
			b.clocks[where.path] = true
		}
	}
	b.addControl(scout)
	return b
}

// add learns from the start of a room, which is before any disturbance.
func (b *baseline) add(e Episode) {
	if e.Lobby {
		return
	}
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for where, samples := range e.Told.samples() {
		if opening := in(samples, Opening, Opening); len(opening) > 0 {
			b.settled[where] = append(b.settled[where], last(opening).text)
		}
		if play := in(samples, Before, Before); len(play) > 0 {
			b.first[where] = append(b.first[where], play[0].text)
		}
	}
}

// addControl learns from the whole of a room that was not disturbed.
func (b *baseline) addControl(e Episode) {
	b.add(e)
	b.mutex.Lock()
	defer b.mutex.Unlock()
	isOfReturning := e.Returns && !e.Lobby && e.Lead == Stretch{}
	if isOfReturning {
		b.ofReturning = map[place]value{}
	}
	for where, samples := range e.Told.samples() {
		if back := in(samples, Back, Back); isOfReturning && len(back) > 0 {
			b.ofReturning[where] = last(back).value
		}
		if !isSteady(in(samples, Opening, Closing)) {
			b.changing[where.path] = true
		}
		for i := 1; i < len(samples); i++ {
			if samples[i].isEmpty() && !samples[i-1].isEmpty() {
				b.sometimesEmpty[where.path] = true
			}
		}
	}
}

// isFresh reports whether every new room tells this at a place. What differs between new rooms is never fresh.
func (b *baseline) isFresh(where place, told value) bool {
	differs := func(text string) bool { return text != told.text }
	always := func(texts []string) bool { return len(texts) >= 2 && !slices.ContainsFunc(texts, differs) }
	return always(b.settled[where]) || always(b.first[where])
}

// isFromPlay reports whether a value is neither a new room's, nor what dropping and returning alone brings about.
func (b *baseline) isFromPlay(where place, told value) bool {
	returning, known := b.ofReturning[where]
	return !b.isFresh(where, told) && (!known || returning.text != told.text)
}

// isDrawn reports whether each new room picks its own value for a place, and then keeps it.
func (b *baseline) isDrawn(where place) bool {
	const fewestValues = 3
	values := slices.Concat(b.settled[where], b.first[where])
	slices.Sort(values)
	return len(slices.Compact(values)) >= fewestValues && !b.changing[where.path]
}

func isSteady(samples []sample) bool {
	return !slices.ContainsFunc(samples, func(s sample) bool { return s.text != samples[0].text })
}

// isClock reports whether a number changed at a steady pace while nobody moved.
func isClock(samples []sample) bool {
	const fewestSteps, unevenness = 2, 0.5
	samples = slices.CompactFunc(slices.Clone(samples), func(a, b sample) bool { return a.text == b.text })
	if len(samples) <= fewestSteps || samples[0].count != 1 {
		return false
	}
	pace := func(from, to sample) float64 { return (to.sum - from.sum) / (to.at - from.at).Seconds() }
	middle := samples[len(samples)/2]
	early, late := pace(samples[0], middle), pace(middle, last(samples))
	return direction(samples) != 0 && math.Abs(early/late-1) <= unevenness
}

// keepsTime reports whether a number counted seconds or milliseconds, up or down, right through the players' pause.
// That tells it from a count of moves in a room that speaks only when spoken to.
func keepsTime(samples []sample) bool {
	const fewest, leewaySeconds = 4, 1.5
	if len(samples) < fewest || samples[0].phase != Before || last(samples).phase != After {
		return false
	}
	first := samples[0]
	way := direction(samples)
	isIn := func(perSecond float64) bool {
		return !slices.ContainsFunc(samples, func(s sample) bool {
			return math.Abs(way*(s.sum-first.sum)/perSecond-(s.at-first.at).Seconds()) > leewaySeconds
		})
	}
	return isIn(1) || isIn(1000)
}

// direction is 1 for numbers that rose and never fell, -1 for the opposite, and otherwise 0.
func direction(samples []sample) float64 {
	var rose, fell bool
	for i, s := range samples {
		if !s.numeric {
			return 0
		}
		if i > 0 {
			rose = rose || s.sum > samples[i-1].sum
			fell = fell || s.sum < samples[i-1].sum
		}
	}
	switch {
	case rose == fell:
		return 0
	case rose:
		return 1
	}
	return -1
}

// in returns the samples of the phases from one to another.
func in(samples []sample, from, to Phase) []sample {
	byPhase := func(s sample, phase Phase) int { return int(s.phase - phase) }
	start, _ := slices.BinarySearchFunc(samples, from, byPhase)
	end, _ := slices.BinarySearchFunc(samples, to+1, byPhase)
	return samples[start:end]
}

func last(samples []sample) sample { return samples[len(samples)-1] }
