package runs

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// Plus returns one result for the rooms of both. Call Derive on it afterwards.
func (r Result) Plus(other Result) Result {
	r.PerMatch = addBoth(r.PerMatch, other.PerMatch, meanMatch(float64(other.Rooms)/float64(max(1, r.Rooms+other.Rooms))))
	r.RoomMemoryMB = max(r.RoomMemoryMB, other.RoomMemoryMB)
	r.Wakes += other.Wakes
	r.Refused = r.Refused || other.Refused
	r.Turnout = r.Turnout.Plus(other.Turnout)
	r.Rooms += other.Rooms
	r.Players += other.Players
	r.Partial = r.Partial || other.Partial
	r.Play = r.Play.Plus(other.Play)
	r.Groups = addMaps(r.Groups, other.Groups, Play.Plus)
	r.Regions = addMaps(r.Regions, other.Regions, Play.Plus)
	r.Usage = addBoth(r.Usage, other.Usage, estimator.Usage.Plus)
	r.Counted = r.Counted.plus(other.Counted)
	r.CronUsage = r.CronUsage.Plus(other.CronUsage)
	r.Crons = addCrons(r.Crons, other.Crons)
	r.UsageByClass = addMaps(r.UsageByClass, other.UsageByClass, estimator.Usage.Plus)
	r.UsageByPhase = addBoth(r.UsageByPhase, other.UsageByPhase, func(a, b Phases) Phases {
		return Phases{a.Join.Plus(b.Join), a.Steady.Plus(b.Steady), a.Leave.Plus(b.Leave)}
	})
	r.Steady = Steady{
		Seconds:       r.Steady.Seconds + other.Steady.Seconds,
		RoomSeconds:   r.Steady.RoomSeconds + other.Steady.RoomSeconds,
		PlayerSeconds: r.Steady.PlayerSeconds + other.Steady.PlayerSeconds,
		Ticks:         r.Steady.Ticks + other.Steady.Ticks,
	}
	r.Runtime = addBoth(r.Runtime, other.Runtime, Runtime.plus)
	r.Generator = r.Generator.plus(other.Generator)
	r.Worker = addBoth(r.Worker, other.Worker, Worker.Plus)
	r.LeftBehind = addMaps(r.LeftBehind, other.LeftBehind, func(a, b LeftBehind) LeftBehind {
		return LeftBehind{a.PendingAlarms + b.PendingAlarms, a.StoredBytes + b.StoredBytes}
	})
	r.Checks = addMaps(r.Checks, other.Checks, Check.Plus)
	if len(other.Invariants) > 0 {
		r.Invariants = addMaps(r.Invariants, other.Invariants, Invariant.Plus)
	}
	r.Profiles = slices.Concat(r.Profiles, other.Profiles)
	r.Survival = slices.Concat(r.Survival, other.Survival)
	r.Stalls = slices.Concat(r.Stalls, other.Stalls)
	r.Series = r.Series.plus(other.Series)
	r.RoomRows = slices.Concat(r.RoomRows, other.RoomRows)
	return r
}

// addBoth adds two optional figures, of which either may be missing.
func addBoth[T any](a, b *T, add func(T, T) T) *T {
	if a == nil || b == nil {
		return firstOf(a, b)
	}
	return new(add(*a, *b))
}

// meanOver returns a function that averages two figures by the time that each covers.
func meanOver(first, second float64) func(a, b float64) float64 {
	return func(a, b float64) float64 {
		if first+second == 0 {
			return 0
		}
		return thousandths((a*first + b*second) / (first + second))
	}
}

func (r Runtime) plus(other Runtime) Runtime {
	mean := meanOver(r.Seconds, other.Seconds)
	return Runtime{
		Seconds:       r.Seconds + other.Seconds,
		CPUPercent:    mean(r.CPUPercent, other.CPUPercent),
		ThreadPercent: addBoth(r.ThreadPercent, other.ThreadPercent, mean),
		WaitPercent:   addBoth(r.WaitPercent, other.WaitPercent, mean),
		MemoryMB:      max(r.MemoryMB, other.MemoryMB),
	}
}

func (g Generator) plus(other Generator) Generator {
	return Generator{
		Seconds:    g.Seconds + other.Seconds,
		CPUPercent: meanOver(g.Seconds, other.Seconds)(g.CPUPercent, other.CPUPercent),
		LagMs:      g.LagMs.plus(other.LagMs),
		BotLagMs:   g.BotLagMs.plus(other.BotLagMs),
		MemoryMB:   max(g.MemoryMB, other.MemoryMB),
	}
}
