package limits

import (
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// judge decides whether a room held.
type judge struct {
	Search
	// The rates to keep are the asked ones, or else those of the first and lightest room.
	ticks, frames float64
	target        string
}

func (j *judge) learn(result runs.Result) {
	var goals []string
	if ticks := result.TicksPerSecond; ticks != nil {
		j.ticks, j.frames = ticks.Asked, ticks.Asked
		if j.ticks == 0 {
			j.ticks = ticks.Median
		}
		// A room that keeps its ticks with time to spare, and still sends fewer frames, does so by design.
		idle := result.Runtime == nil || result.Runtime.CPUPercent < 50
		if ticks.Asked == 0 || idle && ticks.Median >= j.Share*j.ticks {
			j.frames = min(j.ticks, result.FramesPerSecond.Median)
		}
		goals = append(goals, fmt.Sprintf("%s of %s ticks and %s frames a second", format.Percent(j.Share), format.Number(j.ticks), format.Number(j.frames)))
	} else if j.CommandMs == 0 {
		j.CommandMs = commandMsWithoutTicks
	}
	if j.CommandMs > 0 {
		goals = append(goals, fmt.Sprintf("a p99 round trip of %g ms", j.CommandMs))
	}
	j.target = strings.Join(goals, " and ")
}

func (j *judge) weigh(outcome record.Outcome) *failure {
	if j.target == "" && outcome.FramesPerSecond != nil {
		j.learn(outcome.Result)
	}
	reason := j.shortfall(outcome)
	if reason == "" {
		return nil
	}
	for _, finding := range outcome.Findings {
		if slices.Contains([]string{"generator-lag", "generator-limit", "runtime-starved"}, finding.Code) {
			return &failure{gaveMachine, finding.Message}
		}
	}
	if used := outcome.Runtime; used != nil {
		reason += fmt.Sprintf(", with the runtime at %.0f%% of a core", used.CPUPercent)
	}
	return &failure{gaveRoom, reason + "."}
}

func (j *judge) shortfall(outcome record.Outcome) string {
	result := outcome.Result
	delay := result.CommandMs
	if result.Relay != nil {
		delay = result.Relay.DelayMs
	}
	// Without a dropped connection, the rest went to churn or to the end of a match.
	unanswered := result.Commands.Ignored
	if result.Joins.Reconnects > 0 {
		unanswered = result.Commands.Unanswered
	}
	switch {
	case result.Joins.Failed > 0:
		return fmt.Sprintf("It refused %s", format.Plural(result.Joins.Failed, "player"))
	case slices.ContainsFunc(outcome.Findings, func(finding runs.Finding) bool { return finding.Code == "players-lost" }):
		return "It dropped players"
	case result.FramesPerSecond == nil:
		return "It could not be played"
	case j.ticks > 0 && (result.TicksPerSecond == nil || result.TicksPerSecond.Median < j.Share*j.ticks):
		return "Its ticks fell behind"
	case result.FramesPerSecond.Median < j.Share*j.frames:
		return fmt.Sprintf("It sent %.1f frames a second", result.FramesPerSecond.Median)
	case j.CommandMs > 0 && unanswered > 0:
		return fmt.Sprintf("It left %s unanswered", format.Plural(unanswered, "command"))
	case j.CommandMs > 0 && delay != nil && delay.P99 > j.CommandMs:
		return fmt.Sprintf("Its p99 round trip was %s ms", format.Number(delay.P99))
	}
	return ""
}
