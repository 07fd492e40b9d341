package profiles

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Taken is a profile with what the room was doing.
type Taken struct {
	Summary
	// Ticks is the number run while it was taken, or 0 if that is not known.
	Ticks   float64
	Players int
	// CPUMsPerTick is the whole runtime's, by the operating system, or 0 if that is not known.
	CPUMsPerTick float64
}

// Difference is what changed between two profiles.
type Difference struct {
	// Unit is that of the amounts, such as "ms/tick".
	Unit string `json:"unit"`
	// Changes are the largest first, after one for the total.
	Total   Change   `json:"total"`
	Changes []Change `json:"functions"`
}

// Change is one function's own amount in each profile.
type Change struct {
	Name string  `json:"name"`
	Old  float64 `json:"old"`
	New  float64 `json:"new"`
	// Verdict is "grew", "shrank", "same" or "too few samples".
	Verdict string `json:"verdict"`
}

// sigmas of sampling noise are allowed. It is high because many functions are compared at once.
const sigmas = 3

// rate is an amount for each tick or second, with the noise of counting so few samples.
type rate struct{ amount, noise, samples float64 }

func (t Taken) rate(value int64, divisor float64) rate {
	if t.Samples == 0 {
		return rate{amount: float64(value) / divisor}
	}
	each := float64(t.Total) / float64(t.Samples)
	samples := float64(value) / each
	return rate{float64(value) / divisor, math.Sqrt(samples+1) * each / divisor, samples}
}

// shareOfCPU does not depend on how much of the time was sampled, which is less in a light room and on a busy machine.
func (t Taken) shareOfCPU(samples float64) float64 {
	return samples / float64(t.Samples) * t.CPUMsPerTick
}

func (t Taken) flats() map[string]int64 {
	flats := map[string]int64{}
	for _, function := range t.Functions {
		flats[function.Name] = function.Flat
	}
	return flats
}

// Diff compares two profiles for each tick, or where ticks are not known for each second.
func Diff(before, after Taken) (Difference, error) {
	if before.Unit != after.Unit {
		return Difference{}, fmt.Errorf("one profile is in %s and the other in %s, so they cannot be compared", before.Unit, after.Unit)
	}
	unit, scale := before.Unit, 1.0
	if unit == "nanoseconds" {
		unit, scale = "ms", 1e6
	}
	divisors := [2]float64{1, 1}
	if before.Ticks > 0 && after.Ticks > 0 {
		unit, divisors = unit+"/tick", [2]float64{before.Ticks, after.Ticks}
	} else if before.Seconds > 0 && after.Seconds > 0 {
		unit, divisors = unit+"/s", [2]float64{before.Seconds, after.Seconds}
	}
	change := func(name string, old, current int64) Change {
		a, b := before.rate(old, divisors[0]*scale), after.rate(current, divisors[1]*scale)
		return Change{name, a.amount, b.amount, judge(a, b, before.Samples > 0 && after.Samples > 0)}
	}
	difference := Difference{Unit: unit, Total: change("total", before.Total, after.Total)}
	olds, news, listed := before.flats(), after.flats(), map[string]bool{}
	for _, function := range slices.Concat(before.Functions, after.Functions) {
		if name := function.Name; function.Flat != 0 && !listed[name] {
			listed[name] = true
			difference.Changes = append(difference.Changes, change(name, olds[name], news[name]))
		}
	}
	slices.SortStableFunc(difference.Changes, func(a, b Change) int { return cmp.Compare(math.Abs(b.New-b.Old), math.Abs(a.New-a.Old)) })
	return difference, nil
}

func judge(a, b rate, counted bool) string {
	// With this many samples on each side, a change of about 40% would have shown.
	const enoughSamples, smallestChange = 100, 0.05
	switch change := b.amount - a.amount; {
	case math.Abs(change) > max(sigmas*math.Hypot(a.noise, b.noise), smallestChange*a.amount):
		if change > 0 {
			return "grew"
		}
		return "shrank"
	case counted && min(a.samples, b.samples) < enoughSamples:
		return "too few samples"
	}
	return "same"
}

// Growth is a function whose own time for each tick rises faster than the players do.
type Growth struct {
	Function
	// Exponent is 1 for a cost in step with the players, and 2 for their square.
	Exponent      float64    `json:"exponent"`
	Players       [2]int     `json:"players"`
	MsPerTick     [2]float64 `json:"msPerTick"`
	LeastExponent float64    `json:"leastExponent"`
}

// FasterThanPlayers compares the CPU profile of a room at its largest with each that has half
// the players or fewer. It names a function only if the growth is beyond sampling noise.
func FasterThanPlayers(taken []Taken) (found []Growth, err error) {
	// Caches make even linear work a little dearer in a large room.
	const faster, leastShare = 1.3, 5
	taken = slices.DeleteFunc(slices.Clone(taken), func(t Taken) bool { return t.Samples == 0 || t.Ticks == 0 || t.Players == 0 })
	slices.SortFunc(taken, func(a, b Taken) int { return a.Players - b.Players })
	if len(taken) < 2 || taken[len(taken)-1].Players < 2*taken[0].Players {
		return nil, fmt.Errorf("growth needs CPU profiles of a ticking room at two sizes, one with at least twice the other's players")
	}
	large := taken[len(taken)-1]
	for _, function := range large.Functions {
		if function.FlatPercent < leastShare || function.File == "" && strings.HasPrefix(function.Name, "(") || strings.HasPrefix(function.Name, meterMark) {
			continue
		}
		best := Growth{LeastExponent: faster}
		for _, small := range taken {
			if 2*small.Players > large.Players {
				break
			}
			// In a hot room V8 folds callees into their caller, so its own time there is set against its whole time here.
			var whole int64
			if i := slices.IndexFunc(small.Functions, func(f Function) bool { return f.Name == function.Name }); i >= 0 {
				whole = small.Functions[i].Cum
			}
			a := small.rate(whole, small.Ticks*1e6)
			b := large.rate(function.Flat, large.Ticks*1e6)
			exponent := func(from, to float64) float64 {
				return math.Log(to/from) / math.Log(float64(large.Players)/float64(small.Players))
			}
			if least := exponent(a.amount+2*a.noise, b.amount-2*b.noise); least > best.LeastExponent &&
				(small.CPUMsPerTick == 0 || exponent(small.shareOfCPU(a.samples+1), large.shareOfCPU(b.samples)) > faster) {
				best = Growth{function, exponent(max(a.amount, a.noise), b.amount), [2]int{small.Players, large.Players}, [2]float64{a.amount, b.amount}, least}
			}
		}
		if best.Name != "" {
			found = append(found, best)
		}
	}
	return found, nil
}
