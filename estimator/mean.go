package estimator

import (
	"maps"
	"slices"
)

// MeanOfWhole joins two models of whole matches, such as two shards', by how many matches each played.
// Both must have a Whole.
func (m Measured) MeanOfWhole(other Measured) Measured {
	// A damaged model is kept as it is, so that pricing it says what is wrong.
	for _, model := range []Measured{m, other} {
		if model.Whole.check() != nil {
			return model
		}
	}
	// The one that got further has the marks, so that nothing that was played is lost.
	if other.Seconds > m.Seconds {
		m, other = other, m
	}
	whole := *m.Whole
	whole.Matches += other.Whole.Matches
	if len(other.Whole.Sources) > 0 {
		whole.Sources = maps.Clone(other.Whole.Sources)
		maps.Copy(whole.Sources, m.Whole.Sources)
	}
	weight := float64(other.Whole.Matches) / float64(max(1, whole.Matches))
	mean := func(ours, theirs float64) float64 { return ours*(1-weight) + theirs*weight }
	meanUsage := func(ours, theirs Usage) Usage { return ours.Times(1 - weight).Plus(theirs.Times(weight)) }

	// Matches that came to their own end are set side by side from start to end, and others second by second.
	seconds := m.Seconds
	theirSeconds := m.Seconds
	if m.EndsByItself && !other.Whole.CutShort {
		theirSeconds = other.Seconds
		seconds = mean(m.Seconds, other.Seconds)
	}
	whole.Marks = nil
	var theirMarks []float64
	for _, mark := range m.Whole.Marks {
		whole.Marks = append(whole.Marks, mark*seconds/m.Seconds)
		theirMarks = append(theirMarks, mark*theirSeconds/m.Seconds)
	}

	whole.Uses = nil
	for _, pair := range pairUses(m.Whole.Uses, other.Whole.Uses) {
		ours := newPath(m.Whole.Marks, pair[0])
		theirs := newPath(other.Whole.Marks, pair[1])
		if pair[1].stored() {
			pair[1] = pair[1].leaving(theirs.at(theirSeconds), theirs.at(theirs.end()))
		}
		use := meanUse(pair[0], pair[1], mean)
		if len(pair[0].Play)+len(pair[1].Play) > 0 {
			for i, mark := range theirMarks {
				use.Play = append(use.Play, mean(ours.values[i], theirs.at(mark)))
			}
		}
		whole.Uses = append(whole.Uses, use)
	}
	whole.Stretch = mean(whole.Stretch, other.Whole.Stretch)
	whole.Objects = map[string]float64{}
	maps.Copy(whole.Objects, m.Whole.Objects)
	maps.Copy(whole.Objects, other.Whole.Objects)
	for class := range whole.Objects {
		whole.Objects[class] = mean(m.Whole.Objects[class], other.Whole.Objects[class])
	}

	m.Whole = &whole
	m.Seconds = seconds
	m.Players = mean(m.Players, other.Players)
	m.Objects = mean(m.Objects, other.Objects)
	m.Once = meanUsage(m.Once, other.Once)
	m.PerSecond = meanUsage(m.PerSecond, other.PerSecond)
	m.EachMonth = meanUsage(m.EachMonth, other.EachMonth)
	m.Doubts = slices.Compact(slices.Sorted(slices.Values(slices.Concat(m.Doubts, other.Doubts))))
	return m
}

// pairUses matches uses by their keys. One that only one side has is paired with a use of nothing.
func pairUses(ours, theirs []Use) (pairs [][2]Use) {
	positions := map[UseKey]int{}
	for side, uses := range [][]Use{ours, theirs} {
		for _, use := range uses {
			if _, known := positions[use.UseKey]; !known {
				positions[use.UseKey] = len(pairs)
				pairs = append(pairs, [2]Use{{UseKey: use.UseKey}, {UseKey: use.UseKey}})
			}
			pairs[positions[use.UseKey]][side] = use
		}
	}
	return pairs
}

// meanUse is the mean of all but the play.
func meanUse(a, b Use, mean func(a, b float64) float64) Use {
	use := Use{
		UseKey: a.UseKey, Busy: mean(a.Busy, b.Busy), Idle: mean(a.Idle, b.Idle),
		IdleSeconds: max(a.IdleSeconds, b.IdleSeconds), PerRoom: mean(a.PerRoom, b.PerRoom),
	}
	var ages []float64
	for _, point := range slices.Concat(a.After, b.After) {
		ages = append(ages, point[0])
	}
	slices.Sort(ages)
	for _, age := range slices.Compact(ages) {
		use.After = append(use.After, [2]float64{age, mean(a.afterAt(age), b.afterAt(age))})
	}
	return use
}
