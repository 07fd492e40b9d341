package job

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

const (
	// longestMatch bounds a match that ends by itself.
	longestMatch = 6 * time.Hour
	// matchesOfTurns are played side by side, since one match of such a game can be far from the mean.
	matchesOfTurns = 8
	mostStretches  = 6
	// nearEnough is how far from its stated length a stretched match may be.
	nearEnough = 0.03
)

// matchPlan plays a scenario's whole matches on a fast clock, after its window.
type matchPlan struct {
	playPlan
	window playing
}

func (m matchPlan) stated() time.Duration { return time.Duration(m.scenario.Match.Length) }
func (m matchPlan) ends() bool            { return m.matchesEnd.Load() }

// play is given the window's result, which shows what goes wrong in real time too.
func (m matchPlan) play(ctx context.Context, window runs.Result) record.Whole {
	if m.stated() > 0 {
		m.window.Say("playing a whole match of %s on a fast clock", format.Seconds(m.stated().Seconds()))
	} else {
		m.window.Say("playing whole matches on a fast clock")
	}
	began := time.Now()
	ends := began.Add(m.matchTime)
	first := take{stretch: 1, ends: ends}
	if m.ends() && m.stated() > 0 {
		// The rest is for stretching them.
		first.ends = began.Add(m.matchTime * 2 / 3)
	}
	taken := m.take(ctx, first)
	if !m.ends() && taken.completed > 0 {
		// Its bots do return, though not within the window.
		m.matchesEnd.Store(true)
		taken = m.take(ctx, take{stretch: 1, ends: time.Now().Add(time.Until(ends) * 2 / 3)})
	}
	faults := taken.stuck
	if taken.crossed != nil || len(faults) > 0 {
		m.showTrace(taken)
	}
	if m.mishap(taken, window) != "" && !taken.brokenByLimit() && time.Until(ends) > m.matchTime/3 {
		m.window.Say("playing it again more slowly, since it went worse than in real time")
		careful := m.take(ctx, take{stretch: 1, ends: ends, careful: true})
		if m.mishap(careful, window) != "" && !careful.brokenByLimit() {
			faults = judge.BrokeInMatch(careful.result, window, careful.threwBy, m.scenario.Accept)
			m.showTrace(careful)
		}
		// It clears the game only if it got as far.
		if careful.err == nil && !careful.evidence.CutShort {
			taken = careful
		}
	}
	whole := m.wholeOf(ctx, taken, window, ends)
	whole.Faults = faults
	return whole
}

// wholeOf stretches matches that end by themselves, and says what is in doubt.
func (m matchPlan) wholeOf(ctx context.Context, taken taken, window runs.Result, ends time.Time) record.Whole {
	if taken.err != nil {
		return record.Whole{Doubt: fmt.Sprintf("No whole match could be played, so the bill is a straight line from "+
			"the window: %v.", taken.err)}
	}
	if m.ends() && taken.completed == 0 {
		return m.unended(taken, window)
	}
	if m.ends() {
		shards := taken.evidence.Shards
		taken = m.stretched(ctx, taken, ends)
		taken.evidence.Shards = shards
		m.weighAlone(ctx, taken, ends)
	}
	whole := record.Whole{Evidence: &taken.evidence, Leaks: taken.leaks, SQLReadsClock: taken.sqlReadsClock}
	whole.Worker = taken.afterwards
	if mishap := m.mishap(taken, window); mishap != "" && taken.brokenByLimit() {
		whole.Doubt = "The whole match broke at one of Cloudflare's limits, and is priced as it went."
	} else if mishap != "" {
		whole.Doubt = "The whole match went worse than the window did, and is priced as it went. " + mishap
	}
	whole.Doubt = strings.TrimSpace(whole.Doubt + " " + taken.doubt)
	return whole
}

// unended is for matches that never reached their until. They are priced only if that was for want of time.
func (m matchPlan) unended(taken taken, window runs.Result) record.Whole {
	whole := record.Whole{Leaks: taken.leaks}
	ended := window.Matches != nil && window.Matches.Completed > 0
	switch {
	case taken.evidence.CutShort && m.stated() > 0 && !ended:
		// It goes on as it has, for its stated length.
		taken.evidence.EndsByItself = false
		whole.Evidence = &taken.evidence
		whole.Doubt = taken.doubt
	case ended:
		whole.Doubt = fmt.Sprintf("No match ended in %s on the fast clock, so the bill is of the "+
			"window's matches, at their own length.", format.Seconds(taken.evidence.MatchSeconds))
	}
	return whole
}

// stretched has the players think for longer until the matches last as long as is stated. It stops short of a
// stretch that changes the game, as when the room's own timer takes a player's turn.
func (m matchPlan) stretched(ctx context.Context, natural taken, ends time.Time) taken {
	stated := m.stated().Seconds()
	off := func(t taken) float64 { return math.Abs(t.evidence.MatchSeconds/stated - 1) }
	best := natural
	stretch := stated / natural.evidence.MatchSeconds
	tooFar := math.Inf(1)
	for range mostStretches {
		if stretch <= 1 || natural.memory.Crossed() || off(best) <= nearEnough || ctx.Err() != nil {
			break
		}
		if time.Until(ends) < natural.took {
			return m.outOfTime(best)
		}
		next := m.take(ctx, take{stretch: stretch, ends: ends, matches: natural.evidence.Matches})
		if next.crossed != nil && natural.crossed == nil {
			m.showTrace(next)
			natural.crossed = next.crossed
		}
		if next.memory.Crossed() {
			best.doubt = strings.TrimSpace(best.doubt + " A longer match crossed the limit on memory, so the bill is " +
				"of a shorter one than match.length.")
			break
		}
		if next.evidence.CutShort {
			return m.outOfTime(best)
		}
		if !m.isAlike(next, natural) {
			tooFar = stretch
			stretch = math.Sqrt(best.evidence.Stretch * tooFar)
			continue
		}
		// The length grows in a straight line with the stretch, from a part that no thinking changes.
		perStretch := (next.evidence.MatchSeconds - natural.evidence.MatchSeconds) / (stretch - 1)
		if next.evidence.MatchSeconds < natural.evidence.MatchSeconds*(1+nearEnough) {
			break
		}
		if off(next) < off(best) {
			best = next
		}
		stretch = 1 + (stated-natural.evidence.MatchSeconds)/perStretch
		if stretch >= tooFar {
			stretch = math.Sqrt(best.evidence.Stretch * tooFar)
		}
	}
	return best
}

// outOfTime doubts matches that are well off their stated length, when the game may not be the reason.
func (m matchPlan) outOfTime(best taken) taken {
	const wellOff = 0.1
	if off := best.evidence.MatchSeconds/m.stated().Seconds() - 1; math.Abs(off) > wellOff {
		best.doubt = strings.TrimSpace(best.doubt + " The time was up before the matches had been stretched to " +
			"match.length, so the bill may be too " + format.Either(off < 0, "low", "high") +
			". Allow a longer --match-time.")
	}
	return best
}

// isAlike reports whether stretched matches were the same game as the natural ones.
func (m matchPlan) isAlike(t, natural taken) bool {
	// Matches differ by chance too.
	const fewestCommands, moreRefused = 0.75, 0.02
	if t.err != nil || t.completed < natural.completed || t.deadlines > 2*natural.deadlines {
		return false
	}
	sent := float64(t.result.Commands.Sent)
	return sent >= fewestCommands*float64(natural.result.Commands.Sent) &&
		refusedShare(t.result) <= refusedShare(natural.result)+moreRefused &&
		t.result.Joins.Reconnects <= natural.result.Joins.Reconnects && m.mishap(t, natural.result) == ""
}

func refusedShare(result runs.Result) float64 {
	commands := result.Commands
	return float64(commands.Rejected+commands.Ignored+commands.AckedWithError) / float64(cmp.Or(commands.Sent, 1))
}

// mishap says what went wrong in the matches that did not in an earlier result, and is empty if nothing did.
func (m matchPlan) mishap(t taken, earlier runs.Result) string {
	if t.err != nil {
		return ""
	}
	return judge.Worse(t.result, earlier, m.scenario.Accept)
}
