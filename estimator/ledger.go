package estimator

import (
	"cmp"
	"math"
	"slices"
	"strings"
)

// month is one of the two that are priced.
type month int

const (
	firstMonth month = iota
	twelfthMonth
)

var monthsBefore = [...]float64{firstMonth: 0, twelfthMonth: 11}

// ledger is a Whole, worked out for one length of match. A month at any number of matches is a sum over its items.
type ledger struct {
	items       []item
	seconds     float64
	wakeSeconds float64
	objects     map[string]float64
}

// item is one use, in the units of Usage: wakes have become seconds awake, and GB have become GB-months.
type item struct {
	Use
	// field is its place among a Usage's quantities.
	field int
	// play is what one match uses, of which growth comes from a rising rate.
	play, growth float64
	// halved is the share of the play that is left with half of the messages.
	halved float64
	// ended is all that follows one match.
	ended float64
	// after is what a month has of that for each of its matches, with the earlier months' matches counted in.
	after [2]float64
}

func (k UseKey) stored() bool { return strings.HasSuffix(strings.ToLower(k.Quantity), "storedgb") }

func (k UseKey) awake() bool { return k.Quantity == "awakeSeconds" || k.Quantity == Wakes }

func (k UseKey) reads() bool {
	return slices.Contains([]string{"rowsRead", "d1RowsRead", "kvReadUnits", "workersKvReads"}, k.Quantity)
}

func (i *item) scale(factor float64) {
	i.scalePlay(factor)
	i.scaleAfter(factor)
	i.Busy *= factor
	i.Idle *= factor
}

func (i *item) scalePlay(factor float64) {
	i.play *= factor
	i.growth *= factor
}

func (i *item) scaleAfter(factor float64) {
	i.ended *= factor
	i.after[firstMonth] *= factor
	i.after[twelfthMonth] *= factor
}

func (m Measured) ledger(played Played) ledger {
	l := ledger{seconds: m.seconds(played), wakeSeconds: played.WakeSeconds, objects: m.Whole.Objects}
	if len(m.Whole.Marks) == 0 {
		return l
	}
	for _, use := range m.Whole.Uses {
		l.add(use, newPath(m.Whole.Marks, use))
	}
	l.addEachMonth(m.EachMonth)
	return l
}

func (l *ledger) add(use Use, path path) {
	i := item{Use: use, field: slices.Index(quantityNames[:], use.Quantity), play: path.at(l.seconds), halved: 1}
	if i.play > 0 {
		// Half the messages fill a table only as far as half the match does.
		i.halved = path.at(l.seconds/2) / i.play
	}
	if use.stored() {
		i.pileUp(path.at(path.end()), l.seconds)
	} else {
		i.growth = path.growth(l.seconds)
		i.ended = use.afterAt(math.Inf(1))
		for in, before := range monthsBefore {
			i.after[in] = (use.sumUntil((before+1)*MonthSeconds) - use.sumUntil(before*MonthSeconds)) / MonthSeconds
		}
	}
	if use.Quantity == Wakes {
		i.field = slices.Index(quantityNames[:], "awakeSeconds")
		i.scale(l.wakeSeconds)
	}
	if i.field >= 0 {
		l.items = append(l.items, i)
	}
}

// afterAt is what has been used, or is stored, so long after the match. What is stored stays until a reading
// shows that it has gone.
func (u Use) afterAt(age float64) float64 {
	var last [2]float64
	for _, point := range u.After {
		if point[0] > age {
			if u.stored() {
				break
			}
			return last[1] + (point[1]-last[1])*(age-last[0])/(point[0]-last[0])
		}
		last = point
	}
	return last[1]
}

// sumUntil integrates afterAt up to an age. Matches of every age up to that are then under way at once, so this is
// what all of them have used, at one match a second.
func (u Use) sumUntil(age float64) (sum float64) {
	var from float64
	for _, point := range append(slices.Clone(u.After), [2]float64{age}) {
		to := min(point[0], age)
		sum += (to - from) * u.afterAt((from+to)/2)
		from = to
	}
	return sum
}

// leaving returns a use of storage as it would be after a match that came to hold another amount than the played
// one did. What is written only at a match's end stays as it is.
func (u Use) leaving(held, played float64) Use {
	u.After = slices.Clone(u.After)
	for i, point := range u.After {
		if played > 0 {
			u.After[i][1] += min(point[1], played) * (held/played - 1)
		}
	}
	return u
}

// pileUp turns the GB that a match holds into GB-months. played is what it held at the last mark.
func (i *item) pileUp(played, seconds float64) {
	left := i.leaving(i.play, played)
	const steps = 120
	for in, before := range monthsBefore {
		for step := range steps {
			age := (before + (float64(step)+0.5)/steps) * MonthSeconds
			i.after[in] += left.sumUntil(age) / MonthSeconds / steps
		}
	}
	i.play *= seconds / 2 / MonthSeconds
}

// addEachMonth adds the usage that is the same in every month. Its figures for crons come from their schedules,
// which is surer than the rate that was seen, so the crons' uses then only say which lines have it.
func (l *ledger) addEachMonth(fixed Usage) {
	if fixed.LogEvents > 0 {
		fixed.LogGB = 0
	}
	for name, quantity := range fixed.Quantities() {
		key := UseKey{Place: Place{What: "crons", Cause: "cron"}, Quantity: name, Driver: ByCron, Endless: true}
		same := func(i item) bool { return i.Quantity == name && (i.Driver == ByCron || i.stored()) }
		var seen float64
		for _, i := range l.items {
			if same(i) {
				seen += i.Idle
			}
		}
		rate := quantity / MonthSeconds
		switch {
		case key.stored():
			key.Place = Place{What: "what is stored before any match", Cause: "storage"}
			l.add(Use{UseKey: key, Idle: max(0, quantity-seen)}, newPath([]float64{0}, Use{}))
		case seen == 0:
			l.add(Use{UseKey: key, Busy: rate, Idle: rate}, newPath([]float64{0}, Use{}))
		default:
			*l = l.changed(func(i *item) {
				if same(*i) {
					i.scale(rate / seen)
				}
			})
		}
	}
}

// changed returns a copy in which change has been applied to each item.
func (l ledger) changed(change func(*item)) ledger {
	l.items = slices.Clone(l.items)
	for i := range l.items {
		change(&l.items[i])
	}
	return l
}

// match is the usage of one match, with what follows it and comes to an end.
func (l ledger) match() Usage {
	amounts := l.plays()
	for n, i := range l.items {
		switch {
		case i.stored():
			amounts[n] = 0
		case !i.Endless:
			amounts[n] += i.ended
		}
	}
	return l.sum(amounts)
}

// plays is what each item uses in one match. Wakes add to the time awake only until an object is awake throughout.
func (l ledger) plays() []float64 {
	awake := map[string]float64{}
	woken := map[string]float64{}
	for _, i := range l.items {
		switch {
		case i.Shared != "":
		case i.Quantity == Wakes:
			woken[i.Class] += i.play
		case i.awake():
			awake[i.Class] += i.play
		}
	}
	amounts := make([]float64, len(l.items))
	for n, i := range l.items {
		amounts[n] = i.play
		if i.Quantity == Wakes && i.Shared == "" && i.play > 0 {
			asleep := max(0, cmp.Or(l.objects[i.Class], 1)*l.seconds-awake[i.Class])
			amounts[n] *= min(1, asleep/woken[i.Class])
		}
	}
	return amounts
}

// amounts is what each item uses in a month.
func (l ledger) amounts(in month, perDay float64) []float64 {
	matches := perDay * DaysInMonth
	busy := min(MonthSeconds, matches*l.seconds)
	amounts := l.plays()
	for n, i := range l.items {
		amounts[n] *= matches
		if !i.stored() {
			amounts[n] += i.Busy * busy
		}
	}
	l.limitShared(amounts, busy)
	for n, i := range l.items {
		amounts[n] += matches * i.after[in]
		switch {
		case i.stored():
			amounts[n] += i.Idle
		case i.Endless:
			amounts[n] += i.Idle * (MonthSeconds - busy)
		default:
			amounts[n] += i.Idle * min(MonthSeconds-busy, matches*i.IdleSeconds)
		}
	}
	l.limitShared(amounts, MonthSeconds)
	return amounts
}

// limitShared scales down the time awake of each shared object to at most so many seconds.
func (l ledger) limitShared(amounts []float64, seconds float64) {
	awake := map[string]float64{}
	for n, i := range l.items {
		if i.Shared != "" && i.awake() {
			awake[i.Shared] += amounts[n]
		}
	}
	for n, i := range l.items {
		if i.awake() && awake[i.Shared] > seconds {
			amounts[n] *= seconds / awake[i.Shared]
		}
	}
}

func (l ledger) sum(amounts []float64) Usage {
	u := Usage{Source: SourceModel}
	quantities := u.quantities()
	for n, i := range l.items {
		*quantities[i.field] += amounts[n]
	}
	// The two are fitted apart.
	u.Alarms = min(u.Alarms, u.Requests)
	return u
}

func (l ledger) usageIn(in month) monthAt {
	return func(perDay float64) Usage { return l.sum(l.amounts(in, perDay)) }
}
