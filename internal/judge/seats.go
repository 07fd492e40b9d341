package judge

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

// Seating is where the players of a search's room ended up. It is zero for the bench's.
type Seating struct {
	Groups map[string]swarm.Attendance
	// Objects is how many of one class they played in, or 0 if that is not known.
	Objects int
}

// Step is what one size of a search showed.
type Step struct {
	Players int
	Result  runs.Result
	// Failed is nil unless the room gave way. If it did not, Unjudged is empty, or says why that proves nothing.
	Failed   *Shortfall
	Unjudged string
	// Samples counts the answers that were timed.
	Samples int64
	// Seats is set if the game gave only so many of the players a part in one room. That may have been chance, or
	// the clock. Seated has them by group, and Meant counts those on top whom the game is meant to refuse.
	Seats, Meant int
	Seated       map[string]int
	// Objects is above 1 if the game spread the players over several.
	Objects int
}

// Held reports whether the step is evidence that a room holds its players.
func (s Step) Held() bool { return s.Failed == nil && s.Unjudged == "" }

// EnoughSamples is how many timed answers it takes to judge a room of so many players.
func EnoughSamples(players int) int64 {
	const each, most = 3, 20
	return int64(min(each*players, most))
}

// Samples counts the answers or deliveries that were timed.
func Samples(play runs.Play) int64 {
	if delay := delayOf(play); delay != nil {
		return delay.Count
	}
	return 0
}

func delayOf(play runs.Play) *runs.Distribution {
	if play.Relay != nil {
		return play.Relay.DelayMs
	}
	return play.CommandMs
}

// Step weighs a room of so many players.
func (c *Capacity) Step(players int, result runs.Result, seating Seating, findings []runs.Finding) Step {
	if !c.weighed {
		c.audience = audienceOf(seating)
		for _, found := range findings {
			c.known = append(c.known, found.Code)
		}
	}
	c.players = players
	step := Step{Players: players, Result: result, Samples: Samples(result.Play), Failed: c.Weigh(result, findings)}
	all := c.count(&step, seating)
	leftOut := all.Refused + all.Spurned + all.Watching
	// An object for each player is no room.
	if objects := seating.Objects; objects > 1 && objects < all.Playing {
		step.Objects = objects
	}
	switch {
	case step.Objects > 0 && leftOut == 0:
		step.Seats = seatsOfEach(all.Playing+all.Waiting, step.Objects)
		step.Seated = nil
	case leftOut > 0 && step.Objects == 0 && turnsAwayOnPurpose(result):
		step.Seats = all.Playing + all.Waiting
	}

	switch {
	case step.Failed != nil && step.Objects > 0:
		step.Failed = &Shortfall{GaveMachine, fmt.Sprintf("The game spread the players over %s, which share one "+
			"thread here. %s", format.Plural(step.Objects, "object"), step.Failed.Reason)}
	case step.Failed != nil && step.Failed.GaveWay == GaveRoom && step.Seats > 0:
		step.Failed = &Shortfall{GaveRoom, fmt.Sprintf("It let only %s of them play (%s).",
			format.Count(step.Seats), whyLeftOut(result))}
	case step.Failed != nil:
	case all.Spurned+all.Watching+all.Waiting > 0:
		step.Unjudged = fmt.Sprintf("With %s, only %s played.", format.Plural(players, "player"), format.Count(all.Playing))
	case c.ticks == 0 && step.Samples == 0:
		step.Unjudged = fmt.Sprintf("With %s, no tick or answer was timed. Give the scenario reply or tickAt.",
			format.Plural(players, "player"))
	case c.ticks == 0 && step.Samples < EnoughSamples(players):
		step.Unjudged = fmt.Sprintf("With %s, only %s timed. Give each move a reply, or use a longer --duration.",
			format.Plural(players, "player"),
			format.Plural(step.Samples, "answer")+format.Either(step.Samples == 1, " was", " were"))
	}
	return step
}

func whyLeftOut(result runs.Result) string {
	for _, reasons := range []map[string]int64{result.Joins.Refusals, result.Commands.Rejections, result.Commands.Errors} {
		if len(reasons) > 0 {
			return format.Text(format.Commonest(reasons, 1))
		}
	}
	return "the rest got no turn, or no answer"
}

// count adds up the groups, and notes in the step who had a seat.
func (c *Capacity) count(step *Step, seating Seating) (all swarm.Attendance) {
	step.Seated = map[string]int{}
	for name, group := range seating.Groups {
		if slices.Contains(c.refused, name) {
			step.Meant += group.Refused
			continue
		}
		if slices.Contains(c.audience, name) {
			group = swarm.Attendance{Playing: group.Playing + group.Watching + group.Waiting, Refused: group.Refused}
		}
		if seated := group.Playing + group.Waiting; seated > 0 {
			step.Seated[name] = seated
		}
		all.Playing += group.Playing
		all.Refused += group.Refused
		all.Spurned += group.Spurned
		all.Watching += group.Watching
		all.Waiting += group.Waiting
	}
	return all
}

// audienceOf names the groups of which nobody is given a turn, which the scenario has there to watch.
func audienceOf(seating Seating) (names []string) {
	for name, group := range seating.Groups {
		if group.Watching > 0 && group.Playing == 0 {
			names = append(names, name)
		}
	}
	return names
}

// turnsAwayOnPurpose is false for a room that fails, is busy, or limits how fast players come.
func turnsAwayOnPurpose(result runs.Result) bool {
	const busyPercent = 80
	if used := result.Runtime; used != nil && used.ThreadPercent != nil && *used.ThreadPercent > busyPercent {
		return false
	}
	return !slices.ContainsFunc(slices.Collect(maps.Keys(result.Joins.Refusals)), func(reason string) bool {
		// Games say "room is full" with 503 too. One that throws gives 500.
		mayBeFull := isDeliberate(reason) || strings.Contains(reason, "HTTP 503")
		return !mayBeFull || strings.Contains(reason, "HTTP 429")
	})
}

// seatsOfEach is the one size of room that takes so many objects for so many players, or 0 if several sizes would.
func seatsOfEach(players, objects int) int {
	least := (players + objects - 1) / objects
	if most := (players - 1) / (objects - 1); most != least {
		return 0
	}
	return least
}

// newFault returns a failure that the first room of the search did not have. What an empty room does is no matter
// of its size.
func (c *Capacity) newFault(findings []runs.Finding) string {
	for _, found := range findings {
		kind, _ := finding.Of(found.Code)
		isNew := !found.Accepted && !slices.Contains(c.known, found.Code)
		if isNew && kind.Severity == finding.Fail && !isOf(found, finding.AwakeAlone) {
			return found.Code
		}
	}
	return ""
}

// TrafficPower is the power of the players with which all that a room sends grows, between the two largest sizes
// that held and are well apart. It is 0 if there are no such two.
func TrafficPower(steps []Step) float64 {
	const apart = 2
	steps = slices.DeleteFunc(slices.Clone(steps), func(step Step) bool {
		sent := step.Result.SentKBPerSecond
		return !step.Held() || step.Objects > 0 || step.Players < 2 || sent == nil || sent.Median <= 0
	})
	slices.SortStableFunc(steps, func(a, b Step) int { return b.Players - a.Players })
	i := slices.IndexFunc(steps, func(step Step) bool { return apart*step.Players <= steps[0].Players })
	if i < 0 {
		return 0
	}
	large, small := steps[0], steps[i]
	forEach := large.Result.SentKBPerSecond.Median / small.Result.SentKBPerSecond.Median
	return math.Round(10*(1+math.Log(forEach)/math.Log(float64(large.Players)/float64(small.Players)))) / 10
}
