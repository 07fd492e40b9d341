package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge/budget"
	"github.com/roomscope/roomscope/runs"
)

// Who gave way in a search, as run.json spells it.
const (
	GaveRoom    = "room"
	GaveMachine = "machine"
	GaveSeats   = "seats"
	GaveNothing = "nothing"
)

const commandMsWithoutTicks = 150

// slowAnswers begins the reason for a room whose round trips were too long.
const slowAnswers = "Its p99 round trip was "

// Shortfall is why a number of players was not held.
type Shortfall struct{ GaveWay, Reason string }

// Capacity decides, for each room of a search in turn, whether it held its players.
type Capacity struct {
	// Share is the part of its ticks and frames that a room must keep.
	Share float64
	// CommandMs bounds the p99 round trip. When 0, only a room that does not tick is held to one.
	CommandMs float64
	// Budgets are further bounds that a room must meet.
	Budgets []budget.Budget
	// Target says what holding means, once a room has been played.
	Target string

	// The rates to keep are the asked ones, or else those of the first and lightest room.
	ticks, frames float64
	// guessed is set while no room has shown how many frames the game means to send.
	guessed bool
	// refused names the groups that the first room refused whole. One that only a larger room refuses found it full.
	refused []string
	// audience names those that it only let watch, and known the codes of its findings.
	audience, known []string
	weighed         bool
	// players is the size that is being weighed.
	players int
}

func (c *Capacity) learn(result runs.Result) {
	var goals []string
	if ticks := result.TicksPerSecond; ticks != nil {
		c.ticks, c.frames = ticks.Asked, ticks.Asked
		if c.ticks == 0 {
			c.ticks = ticks.Median
		}
		// A room that keeps its ticks with time to spare, and still sends fewer frames, does so by design.
		idle := result.Runtime == nil || result.Runtime.CPUPercent < 50
		c.guessed = false
		switch frames := result.FramesPerSecond; {
		case frames.Asked > 0:
			c.frames = frames.Asked
		case ticks.Asked == 0 || idle && ticks.Median >= c.Share*c.ticks:
			c.frames = min(c.ticks, frames.Median)
		default:
			c.guessed = true
		}
		// A setInterval drifts. What the lightest room loses by that is not held against the larger ones.
		const drifts = 0.98
		if idle && ticks.Median >= c.Share*c.ticks && ticks.Median < drifts*c.ticks {
			c.frames = min(c.frames, ticks.Median)
			c.ticks = ticks.Median
		}
		goals = append(goals, fmt.Sprintf("%s of %s ticks and %s frames a second",
			format.Percent(c.Share), format.Number(c.ticks), format.Number(c.frames)))
	} else if c.CommandMs == 0 {
		c.CommandMs = commandMsWithoutTicks
	}
	if c.CommandMs > 0 {
		goals = append(goals, fmt.Sprintf("a p99 round trip of %g ms", c.CommandMs))
	}
	if len(c.Budgets) > 0 {
		goals = append(goals, "the scenario's budgets")
	}
	c.Target = strings.Join(goals, " and ")
	if len(c.refused) > 0 {
		c.Target += ", counting the players of " + strings.Join(c.refused, " and ") + ", whom it refuses"
	}
}

// Weigh returns nil if the room held.
func (c *Capacity) Weigh(result runs.Result, findings []runs.Finding) *Shortfall {
	if !c.weighed {
		c.weighed = true
		c.refused = RefusedGroups(result)
	}
	if (c.Target == "" || c.guessed) && result.FramesPerSecond != nil && !result.Refused {
		c.learn(result)
	}
	reason := c.shortfall(result, findings)
	if reason == "" {
		return nil
	}
	for _, found := range findings {
		if kind, _ := finding.Of(found.Code); kind.Blames == finding.Machine && kind.SpoilsTiming {
			return &Shortfall{GaveMachine, found.Message}
		}
	}
	return &Shortfall{GaveRoom, withRuntime(reason, result.Runtime)}
}

// withRuntime ends a reason with how busy the runtime was. Slow answers from an idle one are no want of capacity,
// and would be taken for that.
func withRuntime(reason string, used *runs.Runtime) string {
	const idlePercent = 25
	if used == nil {
		return reason + "."
	}
	text := fmt.Sprintf("%s, with the runtime at %.0f%% of a core.", reason, used.CPUPercent)
	if strings.HasPrefix(reason, slowAnswers) && used.CPUPercent < idlePercent {
		text += " So the delay comes from bursts, as when all act at once, or from waiting."
	}
	return text
}

// Limit judges the answer of a search.
func Limit(limit runs.Limit) (j Judgement) {
	if limit.GaveWay == GaveMachine {
		j.raise(finding.MachineLimit, "This machine gave way at %s, so the room may hold more than %s. %s",
			format.Plural(limit.FailsAt, "player"), format.Count(limit.Holds), limit.Reason)
	}
	return j
}

// dropLeversPastTheLimit takes away advice to fill rooms with more players than the search found a room to take.
func dropLeversPastTheLimit(run *runs.Run) {
	limit := run.Limit
	if limit == nil {
		return
	}
	isTooMany := func(lever estimator.Lever) bool {
		players := lever.Players()
		return limit.Seats > 0 && players > float64(limit.Seats) ||
			limit.GaveWay == GaveRoom && players > 0 && players >= float64(limit.FailsAt)
	}
	for _, result := range run.Results {
		if result.Estimate != nil {
			result.Estimate.Levers = slices.DeleteFunc(result.Estimate.Levers, isTooMany)
		}
	}
}

func (c *Capacity) shortfall(result runs.Result, findings []runs.Finding) string {
	delay := delayOf(result.Play)
	// Without a dropped connection, the rest went to churn or to the end of a match.
	unanswered := result.Commands.Ignored
	if result.Joins.Reconnects > 0 {
		unanswered = result.Commands.Unanswered
	}
	refused := result.Joins.Failed - failedJoinsOf(c.refused, result)
	switch {
	case refused > 0 && len(result.Joins.Refusals) > 0:
		return fmt.Sprintf("It refused %s (%s)",
			format.Plural(refused, "player"), format.Text(format.ByCount(result.Joins.Refusals)[0]))
	case refused > 0:
		return fmt.Sprintf("It refused %s", format.Plural(refused, "player"))
	case result.Refused:
		cause := findings[slices.IndexFunc(findings, IsUnplayed)]
		return "It could not be played (" + cause.Code + ")"
	case len(result.Closes.CutOff) > 0 || Has(findings, finding.PlayersLost) && result.Matches == nil:
		return "It dropped players"
	case result.FramesPerSecond == nil:
		return "It could not be played"
	case c.ticks > 0 && (result.TicksPerSecond == nil || result.TicksPerSecond.Median < c.Share*c.ticks):
		return "Its ticks fell behind"
	case result.FramesPerSecond.Median < c.Share*c.frames:
		return fmt.Sprintf("It sent %.1f frames a second", result.FramesPerSecond.Median)
	case c.CommandMs > 0 && unanswered > 0:
		return fmt.Sprintf("It left %s unanswered", format.Plural(unanswered, "command"))
	case c.CommandMs > 0 && delay != nil && delay.Count >= EnoughSamples(c.players) && delay.P99 > c.CommandMs:
		return slowAnswers + format.Number(delay.P99) + " ms"
	}
	if code := c.newFault(findings); code != "" {
		return "It had the fault " + code
	}
	for _, bound := range c.Budgets {
		if judged := bound.Judge(result); judged.Outcome == runs.BudgetBroken {
			return "Its " + strings.TrimSuffix(bound.DescribeBreach(result, judged), ".")
		}
	}
	return ""
}
