package pricing

import (
	"math"
	"slices"
)

// curve has pairs of the seconds since the matches ended, and what has been used since then.
type curve [][2]float64

// at joins the points with straight lines, from nothing at the start.
func (c curve) at(age float64) float64 {
	var before [2]float64
	for _, point := range c {
		if point[0] > age {
			return before[1] + (point[1]-before[1])*(age-before[0])/(point[0]-before[0])
		}
		before = point
	}
	return before[1]
}

func sumOf(curves []curve) (sum curve) {
	var ages []float64
	for _, point := range slices.Concat(curves...) {
		ages = append(ages, point[0])
	}
	slices.Sort(ages)
	for _, age := range slices.Compact(ages) {
		point := [2]float64{age}
		for _, c := range curves {
			point[1] += c.at(age)
		}
		sum = append(sum, point)
	}
	return sum
}

// shortened leaves out the points within a level stretch, and those of a level end.
func (c curve) shortened() (kept curve) {
	var before float64
	for i, point := range c {
		value := short(point[1])
		if value != before || i+1 < len(c) && short(c[i+1][1]) != value {
			kept = append(kept, [2]float64{short(point[0]), value})
		}
		before = value
	}
	return kept
}

// straightened leaves out the points that lie within 0.1% of the line between their neighbours.
func (c curve) straightened() (kept curve) {
	var from [2]float64
	var skipped curve
	for i, point := range c {
		skipped = append(skipped, point)
		isOff := func(p [2]float64) bool { return math.Abs(curve{from, c[i+1]}.at(p[0])-p[1]) > p[1]/1000 }
		if i == len(c)-1 || slices.ContainsFunc(skipped, isOff) {
			kept = append(kept, point)
			from = point
			skipped = nil
		}
	}
	return kept
}

func (b *builder) age(seconds float64) float64 { return seconds - b.After[0].Seconds }

// playedAfter is what a counter used after the matches, as far as that was played.
func (b *builder) playedAfter(c *counter) (played curve) {
	for i, mark := range b.After {
		played = append(played, [2]float64{b.age(mark.Seconds), c.after[i] - c.after[0]})
	}
	return played
}

// lastRate is what a counter used for each second in the last half of After.
func (b *builder) lastRate(c *counter) float64 {
	played := b.playedAfter(c)
	end := last(played)
	if end[0] <= 0 {
		return 0
	}
	return (end[1] - played.at(end[0]/2)) / (end[0] / 2)
}

func (b *builder) tailOf(c *counter) Tail {
	if tail := b.Tails[c.Root]; len(tail) > 0 || c.quantity != awake {
		return tail
	}
	return b.Tails[c.Object]
}

// afterOf is all that a counter uses in the year after the matches, and whether it then still goes on.
func (b *builder) afterOf(c *counter) (after curve, endless bool) {
	after = b.playedAfter(c)
	rate := b.lastRate(c)
	if rate <= 0 {
		return after, false
	}
	for _, stretch := range b.tailOf(c) {
		before := last(after)
		until := math.Min(b.age(stretch.Until), YearSeconds)
		if until > before[0] {
			after = append(after, [2]float64{until, before[1] + rate*stretch.Pace*(until-before[0])})
		}
		// A second is left for the rounding of clocks.
		endless = until >= YearSeconds-1 && stretch.Pace > 0
	}
	return after, endless
}
