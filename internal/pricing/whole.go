package pricing

import (
	"cmp"
	"maps"
	"slices"
	"strconv"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

const (
	awake    = "awakeSeconds"
	requests = "requests"
	messages = "messagesIn"
	alarms   = "alarms"
)

// Whole turns what the fast clock showed into the model of a match. It returns nil if no match was played.
func Whole(evidence Evidence) *estimator.Measured {
	if evidence.Matches == 0 || evidence.MatchSeconds <= 0 || len(evidence.Play) < 2 {
		return nil
	}
	if len(evidence.After) == 0 {
		evidence.After = evidence.Play[len(evidence.Play)-1:]
	}
	b := newBuilder(evidence)
	for _, c := range b.counters {
		b.addCounter(c)
	}
	b.addStorage()

	whole := &estimator.Whole{
		Matches: b.Matches, StatedSeconds: b.StatedSeconds, CutShort: b.CutShort, Stretch: b.Stretch,
		Objects: b.ownObjects(), Shards: b.Shards, Marks: b.matchMarks(), Uses: b.finishedUses(),
	}
	model := &estimator.Measured{
		Whole: whole, Players: b.Players, Seconds: b.MatchSeconds, EndsByItself: b.EndsByItself,
	}
	for _, class := range slices.Sorted(maps.Keys(whole.Objects)) {
		model.Objects += whole.Objects[class]
	}
	if b.EndsByItself && b.CutShort {
		model.Doubts = []string{"No match came to its end within --match-time, so what a game does at its end is " +
			"not in this bill. Allow more time."}
	}
	addStraightLine(model)
	return model
}

// addStraightLine fills in Once and PerSecond, for readers that know nothing of curves.
func addStraightLine(model *estimator.Measured) {
	match := model.Match(estimator.Played{MatchSeconds: model.Seconds})
	if model.EndsByItself {
		model.Once = match
		return
	}
	model.Once = model.Match(estimator.Played{MatchSeconds: 1e-9})
	model.PerSecond = match.Minus(model.Once).Times(1 / model.Seconds)
}

// counter is one quantity of one entry, at each mark.
type counter struct {
	meter.Account
	quantity    string
	idle        [2]float64
	play, after []float64
}

func (c *counter) inPlay() float64 { return last(c.play) - c.play[0] }

func (c *counter) afterPlay() float64 { return last(c.after) - c.after[0] }

func (c *counter) sinceWarmUp() float64 { return last(c.after) - c.play[0] }

func (c *counter) isEvents() bool {
	return c.quantity == requests || c.quantity == messages || c.quantity == "workerRequests"
}

func last[T any](list []T) T { return list[len(list)-1] }

// builder sums the counters into uses.
type builder struct {
	Evidence
	counters []*counter
	// shared has the ids of the objects that all rooms share.
	shared map[string]bool
	// messageCauses has the causes that are a kind of message.
	messageCauses map[string]bool
	uses          []*use
	byKey         map[estimator.UseKey]*use
}

// use is an estimator.Use that is still being summed.
type use struct {
	estimator.Use
	// afters are the curves of its counters, which have their points at different ages.
	afters   []curve
	counters []*counter
}

func newBuilder(evidence Evidence) *builder {
	b := &builder{
		Evidence: evidence, counters: countersOf(evidence),
		shared: map[string]bool{}, messageCauses: map[string]bool{}, byKey: map[estimator.UseKey]*use{},
	}
	for _, c := range b.counters {
		byMatch := c.Root == "" || c.Root != meter.RootCron && !b.Warm[c.Root]
		if b.Warm[c.Object] && byMatch && c.isEvents() && c.sinceWarmUp() > 0 {
			b.shared[c.Object] = true
		}
		if c.quantity == messages {
			b.messageCauses[c.Cause] = true
		}
	}
	return b
}

// SharedObjects has the ids of the warm-up's objects that later matches reached too. A visit from another object's
// alarm, or from a cron, does not count: those may go round every room ever made.
func (e Evidence) SharedObjects() map[string]bool { return newBuilder(e).shared }

// countersOf turns marks of entries into counters, in an order that does not depend on that of the entries.
func countersOf(e Evidence) []*counter {
	type key struct {
		meter.Account
		quantity string
	}
	counters := map[key]*counter{}
	read := func(marks []Mark, series func(*counter) []float64) {
		add := func(account meter.Account, quantity string, mark int, value float64) {
			c := counters[key{account, quantity}]
			if c == nil {
				c = &counter{Account: account, quantity: quantity}
				c.play = make([]float64, len(e.Play))
				c.after = make([]float64, len(e.After))
				counters[key{account, quantity}] = c
			}
			series(c)[mark] += value
		}
		for i, mark := range marks {
			for _, entry := range mark.Entries {
				// A run counts logs, and their size is left to the prices.
				entry.Usage.LogGB = 0
				for quantity, value := range entry.Usage.Quantities() {
					add(entry.Account, quantity, i, value)
				}
				if entry.Wakes > 0 {
					add(entry.Account, estimator.Wakes, i, entry.Wakes)
				}
			}
		}
	}
	read(e.Idle[:], func(c *counter) []float64 { return c.idle[:] })
	read(e.Play, func(c *counter) []float64 { return c.play })
	read(e.After, func(c *counter) []float64 { return c.after })
	return slices.SortedFunc(maps.Values(counters), func(a, b *counter) int {
		return cmp.Or(
			cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.What, b.What),
			cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.Class, b.Class), cmp.Compare(a.quantity, b.quantity),
			cmp.Compare(a.Object, b.Object), cmp.Compare(a.Root, b.Root))
	})
}

func (b *builder) warmUpsOwn(id string) bool { return b.Warm[id] && !b.shared[id] }

func (b *builder) playSeconds() float64 { return last(b.Play).Seconds - b.Play[0].Seconds }

// firstMark is the index in Play of the mark by which the players have joined. With only two marks, joins cannot
// be told from play.
func (b *builder) firstMark() int { return min(1, len(b.Play)-2) }

// matchMarks puts the marks on the clock of the mean match, which ends at the last of them.
func (b *builder) matchMarks() (marks []float64) {
	end := last(b.Play).Seconds
	longest := max(b.MatchSeconds, end-b.Play[b.firstMark()].Seconds)
	for _, mark := range b.Play[b.firstMark():] {
		marks = append(marks, b.MatchSeconds*(1-(end-mark.Seconds)/longest))
	}
	return marks
}

func (b *builder) ownObjects() map[string]float64 {
	seen := map[string]bool{}
	objects := map[string]float64{}
	for _, c := range b.counters {
		if c.Object != "" && !b.Warm[c.Object] && !seen[c.Object] && c.Root != meter.RootCron {
			seen[c.Object] = true
			objects[c.Class]++
		}
	}
	for class := range objects {
		objects[class] /= float64(b.Matches)
	}
	return objects
}

func (b *builder) use(key estimator.UseKey) *use {
	if b.byKey[key] == nil {
		b.byKey[key] = &use{Use: estimator.Use{UseKey: key}}
		b.uses = append(b.uses, b.byKey[key])
	}
	return b.byKey[key]
}

func (b *builder) addCounter(c *counter) {
	key := estimator.UseKey{
		Place:    estimator.Place{File: c.File, Line: c.Line, What: c.What, Cause: c.Cause, Class: c.Class},
		Quantity: c.quantity,
	}
	if b.shared[c.Object] {
		key.Shared = c.Object[:min(12, len(c.Object))]
	}
	switch {
	case c.Root == meter.RootCron:
		b.addCron(key, c)
	case b.runsByClock(c):
		b.addByClock(key, c)
	case b.warmUpsOwn(c.Root) || b.warmUpsOwn(c.Object):
	default:
		b.addByMatch(key, c)
	}
}

func (b *builder) addByMatch(key estimator.UseKey, c *counter) {
	switch {
	case c.Root != "":
		key.Driver = estimator.ByTimers
	// A wait has its host for a cause. One that comes with the joins is told apart later, by its curve.
	case b.messageCauses[c.Cause], c.What == meter.WhatFetch && len(b.messageCauses) > 0:
		key.Driver = estimator.ByMessages
	}
	after, endless := b.afterOf(c)
	key.Endless = endless
	u := b.use(key)
	u.counters = append(u.counters, c)
	b.addToMatch(u, c.play, after)
}

// addToMatch adds one match's part of what all the matches used.
func (b *builder) addToMatch(u *use, play []float64, after curve) {
	matches := float64(b.Matches)
	if u.Play == nil {
		u.Play = make([]float64, len(play)-b.firstMark())
	}
	for i, value := range play[b.firstMark():] {
		u.Play[i] += max(0, value-play[0]) / matches
	}
	for i := range after {
		after[i][1] = max(0, after[i][1]) / matches
	}
	u.afters = append(u.afters, after)
}

// finishedUses returns the uses in few figures, without those that used nothing.
func (b *builder) finishedUses() (uses []estimator.Use) {
	for _, u := range b.uses {
		u.PerRoom = short(b.growthWithRooms(u))
		u.Busy = short(u.Busy)
		u.Idle = short(u.Idle)
		for i, value := range u.Play {
			u.Play[i] = short(value)
		}
		for len(u.Play) > 1 && last(u.Play) == u.Play[len(u.Play)-2] {
			u.Play = u.Play[:len(u.Play)-1]
		}
		if len(u.Play) == 1 && u.Play[0] == 0 {
			u.Play = nil
		}
		u.After = sumOf(u.afters).shortened()
		// Storage, which has no counters, goes in steps.
		if len(u.counters) > 0 {
			u.After = curve(u.After).straightened()
		}
		if len(u.Play)+len(u.After) > 0 || u.Busy+u.Idle > 0 {
			uses = append(uses, u.Use)
		}
	}
	return uses
}

// short keeps seven digits, which is all that a saved run needs.
func short(value float64) float64 {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 7, 64), 64)
	return rounded
}
