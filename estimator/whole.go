package estimator

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dustin/go-humanize"
)

// Whole is what whole matches on the fast clock used, and what went on after them, by line of code.
type Whole struct {
	// Matches is how many were played.
	Matches int `json:"matches"`
	// StatedSeconds is the scenario's length of a match, or 0. Measured.Seconds is the length that was played.
	StatedSeconds float64 `json:"statedSeconds,omitempty"`
	// CutShort is set if the time ran out before the matches did.
	CutShort bool `json:"cutShort,omitempty"`
	// Stretch is how many times longer than written the players thought.
	Stretch float64 `json:"stretch,omitempty"`
	// Objects is how many objects of each class a match has to itself.
	Objects map[string]float64 `json:"objects,omitempty"`
	// Shards has the shared classes whose load was seen to be spread over all their objects, which may be one.
	Shards map[string]Shards `json:"shards,omitempty"`
	// Marks are the seconds of the match at which usage was read. By the first, the players have joined.
	Marks []float64 `json:"marks"`
	Uses  []Use     `json:"uses"`
	// Sources has the text of the uses' lines, by Place.Where.
	Sources map[string]string `json:"sources,omitempty"`
}

// Place is a line of the game's source, and what set it off.
type Place struct {
	// File is relative to the project. It is empty where no line can be named.
	File string `json:"file"`
	Line int    `json:"line"`
	// What is the statement without its values, the call, or what held the object awake.
	What string `json:"what"`
	// Cause is a kind of message, a route, a timer, an alarm or a host that was waited for.
	Cause string `json:"cause"`
	// Class is empty for the Worker's own code.
	Class string `json:"class,omitempty"`
}

// Where is the file and the line, or else the class.
func (p Place) Where() string {
	if p.File == "" {
		return cmp.Or(p.Class, "the Worker")
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Driver is what a use follows, where that is not simply the players.
type Driver string

// The drivers of a use.
const (
	ByMessages Driver = "messages"
	// ByTimers is for the timers and alarms of a match's own objects.
	ByTimers Driver = "timers"
	// ByClock is for what an object that all rooms share does by itself, and ByCron for a cron's work.
	ByClock Driver = "clock"
	ByCron  Driver = "cron"
)

// Wakes is the quantity that counts the events which found an object asleep.
const Wakes = "wakes"

// UseKey tells one use from the others.
type UseKey struct {
	Place
	// Quantity is the JSON name of a field of Usage, or Wakes.
	Quantity string `json:"quantity"`
	Driver   Driver `json:"driver,omitempty"`
	// Shared names the object, if all rooms share it.
	Shared string `json:"shared,omitempty"`
	// Endless marks what still goes on, or is still stored, a year after the match.
	Endless bool `json:"endless,omitempty"`
}

// Use is how much of one quantity one place uses. For storage, each figure is the GB that are held at the time.
type Use struct {
	UseKey
	// Play is what one match has used by each of the marks. The last figure stands for any that are left out.
	Play []float64 `json:"play,omitempty"`
	// After has pairs of the seconds since the match's end, and what it has used since then.
	After [][2]float64 `json:"after,omitempty"`

	// What runs by the clock has rates instead, for each second: Busy while any match is on, and Idle for
	// IdleSeconds after the last.
	Busy        float64 `json:"busy,omitempty"`
	Idle        float64 `json:"idle,omitempty"`
	IdleSeconds float64 `json:"idleSeconds,omitempty"`

	// PerRoom is the share by which the use seemed to grow with each room that was ever made. The bill leaves that
	// out, and says what it could come to.
	PerRoom float64 `json:"perRoom,omitempty"`
}

func (w *Whole) check() error {
	if w == nil {
		return nil
	}
	if len(w.Marks) == 0 || !slices.IsSorted(w.Marks) {
		return &FieldError{"whole.marks", "must be one or more rising times"}
	}
	for class, shards := range w.Shards {
		if err := within("whole.shards."+class+".busiestShare", shards.BusiestShare, 0, 1); err != nil {
			return err
		}
	}
	for i, use := range w.Uses {
		field := fmt.Sprintf("whole.uses.%d", i)
		if use.Quantity != Wakes && !slices.Contains(quantityNames[:], use.Quantity) {
			return &FieldError{field, fmt.Sprintf("is of %q, which is not a quantity", use.Quantity)}
		}
		figures := append([]float64{use.Busy, use.Idle, use.IdleSeconds, use.PerRoom}, use.Play...)
		for _, point := range use.After {
			figures = append(figures, point[:]...)
		}
		for _, figure := range figures {
			if err := within(field, figure, 0, mostOfAnything); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p Prices) estimateWhole(m Measured, played Played, peak float64) Estimate {
	l := m.ledger(played)
	perDay := played.MatchesPerDay
	first := l.usageIn(firstMonth)
	twelfth := l.usageIn(twelfthMonth)

	e := p.estimate(first(perDay), l.assumptions(m, played))
	e.Basis = m.basis(played)
	e.TwelfthMonthUSD = new(p.Bill(twelfth(perDay)).UnroundedUSD)
	e.CostLines = p.costLines(l, perDay)
	for i, line := range e.CostLines {
		e.CostLines[i].Source = m.Whole.Sources[line.Where()]
	}
	e.FreePlan = p.freePlanForAYear(first, twelfth, perDay)
	e.Warnings = append(m.Warnings(), p.doubtGrowthWithRooms(l, perDay)...)
	e.NotPriced = m.NotPriced()
	e.SharedLoads = l.sharedLoads(m.Whole.Shards, perDay, peak)
	e.Levers = p.wholeLevers(l, m.Players, perDay)
	p.addScale(&e, l.match(), first, m.Players*l.seconds, perDay, peak)
	return e
}

// basis says how much of a bill was played.
func (m Measured) basis(played Played) string {
	const mayMiss = "It may miss costs that grow as a match goes on, rooms that never rest, and storage that piles up."
	w := m.Whole
	switch {
	case m.Counted:
		return m.countedBasis() + " " + mayMiss
	case w == nil && m.EndsByItself:
		return fmt.Sprintf("No whole match was played on the fast clock: a match is priced at the %s that the "+
			"scenario's players needed. %s", length(m.Seconds), mayMiss)
	case w == nil:
		return fmt.Sprintf("No whole match was played: the month is a straight line from %s of play. %s",
			length(m.Seconds), mayMiss)
	}

	seconds := m.seconds(played)
	var said string
	switch {
	case seconds > 1.01*m.Seconds:
		said = fmt.Sprintf("Of a match of %s, %s was played on the fast clock and %s is fitted.",
			length(seconds), length(m.Seconds), length(seconds-m.Seconds))
	case seconds < 0.99*m.Seconds:
		said = fmt.Sprintf("A match is the first %s of the %s that was played on the fast clock.",
			length(seconds), length(m.Seconds))
	case w.CutShort && m.EndsByItself:
		said = fmt.Sprintf("A match is priced at the %s that was played on the fast clock.", length(seconds))
	default:
		said = fmt.Sprintf("Whole matches of %s were played on the fast clock.", length(seconds))
	}
	if w.Stretch > 1.05 {
		said += fmt.Sprintf(" The players thought %.3g times as long as the scenario says.", w.Stretch)
	}
	switch {
	case !m.EndsByItself || seconds != m.Seconds:
	case w.StatedSeconds == 0:
		said += " The played length is used, since the scenario states none."
	case seconds < 0.9*w.StatedSeconds:
		said += fmt.Sprintf(" The played length is used, since a match could not be stretched to the stated %s.",
			length(w.StatedSeconds))
	case seconds > 1.1*w.StatedSeconds:
		said += fmt.Sprintf(" The played length is used, since a match took longer than the stated %s.",
			length(w.StatedSeconds))
	}
	return said
}

func (l ledger) assumptions(m Measured, played Played) []string {
	said := []string{
		describeDay(played.MatchesPerDay, m.Players, l.seconds),
		"Each match uses what the one that was played did, with all that followed it.",
	}
	if m.Whole.Matches > 1 {
		said[1] = fmt.Sprintf("A match uses the mean of the %d that were played, with what followed.", m.Whole.Matches)
	}
	say := func(applies func(item) bool, text string) {
		if slices.ContainsFunc(l.items, applies) {
			said = append(said, text)
		}
	}
	if l.seconds > 1.01*m.Seconds {
		said = append(said, "Beyond what was played, each line goes on at its rate, and one that was still growing "+
			"goes on growing. Joins count once, and so does the work that followed the match.")
	}
	say(func(i item) bool { return i.Quantity == Wakes },
		fmt.Sprintf("Each wake of a sleeping room takes %s longer than it did locally.", length(played.WakeSeconds)))
	say(func(i item) bool { return i.trend() == Leaks || i.trend() == PilesUp },
		"The first month begins with no rooms, and each match adds to what is leaked or left stored.")
	say(func(i item) bool { return i.Shared != "" },
		"An object that all rooms share is one object, awake for at most 730 hours.")
	say(func(i item) bool { return i.Driver == ByClock && !i.stored() },
		"What a shared object does by itself goes on at the rate that was seen, and is in no match's cost. "+
			"Matches are spread evenly over the day.")
	say(func(i item) bool { return i.Driver == ByCron },
		"Part of the month's usage is the same for any number of matches, and is in no match's cost.")
	return said
}

// doubtGrowthWithRooms prices the work that seemed to grow with the rooms ever made, if that moves the bill by 5%.
func (p Prices) doubtGrowthWithRooms(l ledger, perDay float64) []string {
	grown := func(in month, only *UseKey) float64 {
		rooms := perDay * DaysInMonth * (monthsBefore[in] + 0.5)
		dearer := l.changed(func(i *item) {
			if only == nil || i.UseKey == *only {
				i.scale(1 + i.PerRoom*rooms)
			}
		})
		return p.Bill(dearer.usageIn(in)(perDay)).UnroundedUSD
	}
	billed := p.Bill(l.usageIn(twelfthMonth)(perDay)).UnroundedUSD
	if grown(twelfthMonth, nil) <= 1.05*billed {
		return nil
	}
	growing := slices.DeleteFunc(slices.Clone(l.items), func(i item) bool { return i.PerRoom == 0 })
	worst := slices.MaxFunc(growing, func(a, b item) int {
		return cmp.Compare(grown(twelfthMonth, &a.UseKey), grown(twelfthMonth, &b.UseKey))
	})
	return []string{fmt.Sprintf("Work that all rooms share grew as more rooms were made, above all %s. "+
		"The bill has it as it was seen. If it grows with every room ever made, the first month could be $%s "+
		"and the twelfth $%s.", worst.describe(),
		humanize.Comma(int64(grown(firstMonth, nil)+0.5)), humanize.Comma(int64(grown(twelfthMonth, nil)+0.5)))}
}

// describe names a place within a sentence.
func (p Place) describe() string {
	const longest = 60
	what := cmp.Or(p.What, p.Cause)
	if letters := []rune(what); len(letters) > longest {
		what = string(letters[:longest-1]) + "…"
	}
	if p.File == "" {
		return fmt.Sprintf("%s (in %s)", what, p.Where())
	}
	return fmt.Sprintf("%s (%s)", what, p.Where())
}
