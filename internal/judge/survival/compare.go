package survival

import (
	"fmt"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/internal/format"
)

// harm is what went wrong in a disturbed room, and not in its control.
type harm struct {
	// symptoms has a clause for each thing that went wrong in play.
	symptoms map[symptom]string
	losses   map[place]loss
	// kept, rebuilt and dropped hold paths.
	kept, rebuilt, dropped map[string]bool
	// answered is set if the room was seen to play on.
	answered bool
}

// symptom tells the same trouble in two rooms from different ones.
type symptom struct {
	trouble trouble
	stream
}

// trouble is a kind of symptom, with the most telling first.
type trouble int

const (
	shutOut trouble = iota
	ends
	cutOff
	throws
	refuses
	ignores
	stalls
	unreached
	timerLost
)

// compare is given two rooms that were played alike, and that the baseline has been told of.
func (b *baseline) compare(test, control Episode) harm {
	found := harm{
		symptoms: map[symptom]string{}, losses: map[place]loss{},
		kept: map[string]bool{}, rebuilt: map[string]bool{}, dropped: map[string]bool{},
		answered: test.Told.heard(Back)+test.Told.heard(After) > 0 || test.After.Commands > test.After.Ignored,
	}
	found.comparePlay(test, control)
	if len(found.symptoms) == 0 {
		found.compareReach(test, control)
	}
	if len(found.symptoms) == 0 {
		found.compareTimers(test, control)
	}
	controls := control.Told.samples()
	b.mutex.Lock()
	defer b.mutex.Unlock()
	welcomes := welcomesIn(test)
	for where, samples := range test.Told.samples() {
		told := history{where, samples, controls[where], control.Returns, welcomes[seatsPath{where.seat, where.path}]}
		switch outcome, gone := b.fateOf(told); outcome {
		case lost:
			found.losses[where] = gone
		case kept:
			found.kept[where.path] = true
		case rebuilt:
			if !gone.passing {
				found.rebuilt[where.path] = true
			}
		case dropped:
			found.dropped[where.path] = true
		}
	}
	return found
}

func (h harm) note(kind trouble, clause string, args ...any) {
	h.symptoms[symptom{trouble: kind}] = fmt.Sprintf(clause, args...)
}

func (h harm) comparePlay(test, control Episode) {
	after, usual := test.After, control.After
	if test.Missing > control.Missing {
		h.note(shutOut, "%s could not get in (%s)", format.Plural(test.Missing, "player"), test.Refusal)
	}
	if test.Ended && !control.Ended {
		h.note(ends, "the match ended")
	}
	if after.CutOff > 0 && usual.CutOff == 0 && !usual.Ended {
		h.note(cutOff, "%s lost their connection", format.Plural(after.CutOff, "player"))
	}
	if after.Exception != "" && usual.Exception+test.Before.Exception+control.Before.Exception == "" {
		h.note(throws, "the Worker threw %s", after.Exception)
	}
	commands := format.Plural(after.Commands, "command")
	if isWorse(test, control, func(p Play) int64 { return p.Refused }) {
		h.note(refuses, "it refused %d of %s (%s)", after.Refused, commands, after.Reason)
	}
	if isWorse(test, control, func(p Play) int64 { return p.Ignored }) {
		h.note(ignores, "it ignored %d of %s", after.Ignored, commands)
	}
	const fewestMoves = 3
	if usual.Moves >= fewestMoves && after.Moves <= usual.Moves/fewestMoves && !after.Ended && len(h.symptoms) == 0 {
		h.note(stalls, "play stopped after %s, where an undisturbed room saw %d",
			format.Plural(after.Moves, "move"), usual.Moves)
	}
}

// isWorse reports whether a far larger share of the commands went wrong, or any where otherwise none ever did.
func isWorse(test, control Episode, wrong func(Play) int64) bool {
	const farLarger = 0.4
	share := func(p Play) float64 { return float64(wrong(p)) / float64(max(1, p.Commands)) }
	usually := wrong(control.Before) + wrong(control.After) + wrong(test.Before)
	return wrong(test.After) > 0 && (usually == 0 || share(test.After)-share(control.After) >= farLarger)
}

// compareReach finds the players who are sent much less for each move, or nothing more of a usual kind.
func (h harm) compareReach(test, control Episode) {
	const fewest, movesForEach, muchLess = 3, 4, 0.6
	if test.After.Moves == 0 || control.After.Moves == 0 || test.After.Ended {
		return
	}
	share := min(1, float64(test.After.Moves)/float64(control.After.Moves))
	heard, usual := map[int]int{}, map[int]int{}
	for from, count := range test.Told.counts[After] {
		heard[from.seat] += count
	}
	for from, count := range control.Told.counts[After] {
		usual[from.seat] += count
		isUsual := float64(count)*share >= fewest && count*movesForEach >= control.After.Moves
		if isUsual && test.Told.counts[After][from] == 0 {
			h.symptoms[symptom{unreached, from}] = fmt.Sprintf("seat %d was sent no `%s`, where an undisturbed room "+
				"sent it %d", from.seat, from.kind, count)
		}
	}
	for seat, count := range usual {
		if due := float64(count) * share; due >= fewest && float64(heard[seat]) <= muchLess*due {
			h.symptoms[symptom{unreached, stream{seat: seat}}] = fmt.Sprintf("seat %d was sent %s, where an "+
				"undisturbed room sent it %d", seat, format.Plural(heard[seat], "message"), count)
		}
	}
}

// compareTimers finds what a room sends by itself to players who sit still, and the disturbed room never did.
func (h harm) compareTimers(test, control Episode) {
	if test.Told.counts[Idle] == nil {
		return
	}
	for on := range control.Told.counts[Idle] {
		// A timer that was overdue, or began afresh, may have fired before they sat still.
		cameEarly := test.Told.heardOn(on, Disturbed, Closing) > control.Told.heardOn(on, Disturbed, Closing)
		if test.Told.heardOn(on, Idle, Idle) == 0 && !cameEarly {
			h.symptoms[symptom{timerLost, on}] = fmt.Sprintf("no `%s` came while they sat still, where an undisturbed "+
				"room sent one within %s", on.kind, format.Seconds(control.Idle.Seconds()))
		}
	}
}

// isOfTimersOnly reports whether nothing went wrong but that a timer was lost.
func (h harm) isOfTimersOnly() bool {
	for found := range h.symptoms {
		if found.trouble != timerLost {
			return false
		}
	}
	return len(h.symptoms) > 0 && len(h.faults()) == 0
}

// isAny reports whether there is anything to confirm.
func (h harm) isAny() bool { return len(h.symptoms) > 0 || len(h.faults()) > 0 }

// faults are the losses that are not of clocks, ids or tick numbers.
func (h harm) faults() []loss {
	return slices.DeleteFunc(slices.Collect(maps.Values(h.losses)), func(l loss) bool { return l.passing })
}

// and keeps what went wrong in both of two tries, as the later one showed it. Chance seldom repeats itself.
func (h harm) and(later harm) harm {
	maps.DeleteFunc(later.symptoms, func(found symptom, _ string) bool { return h.symptoms[found] == "" })
	for where, found := range later.losses {
		earlier, repeated := h.losses[where]
		switch {
		case !repeated:
			delete(later.losses, where)
		case earlier.partial && !found.partial:
			later.losses[where] = earlier
		}
	}
	later.answered = later.answered || h.answered
	return later
}

func (h harm) has(troubles ...trouble) bool {
	return slices.ContainsFunc(troubles, func(kind trouble) bool { return h.symptoms[symptom{trouble: kind}] != "" })
}
