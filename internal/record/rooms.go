package record

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

// Row begins a finished room's row, to which the caller may add before Record.
func (t *Trial) Row(report swarm.Report) runs.Room {
	row := runs.Room{
		Name: report.Name, Players: report.Players, Joined: report.Joined,
		TicksPerSecond: report.TicksPerSecond, FramesPerSecond: report.FramesPerSecond,
	}
	if report.Joined > 0 {
		row.AtSeconds = t.Since(report.FirstJoined.Time())
		row.PlayedSeconds = report.LastLeft.Sub(report.FirstJoined).Round(time.Millisecond).Seconds()
	}
	return row
}

// Record adds a finished room to the result, with its findings.
func (t *Trial) Record(report swarm.Report, row runs.Room) {
	t.journal.AddRoom(t.Spec.Name, row)
	t.Watcher.Room(row, true)
	t.await(report)
	t.Update(func(result *runs.Result) {
		result.Steady.RoomSeconds += report.Steady.RoomSeconds
		result.Steady.PlayerSeconds += report.Steady.PlayerSeconds
		result.Steady.Ticks += report.Steady.Ticks
		t.askedTicks = max(t.askedTicks, report.AskedTicks)
		for _, stall := range report.Stalls[:min(len(report.Stalls), maxStalls-len(result.Stalls))] {
			result.Stalls = append(result.Stalls, runs.Stall{
				Room: report.Name, AtSeconds: t.Since(stall.Start.Time()), Ms: float64(stall.End.Sub(stall.Start).Milliseconds()), Players: stall.Players,
			})
		}
	})
	if report.JudgedWaits {
		t.Checked("stall", swarm.StarvedPlayer)
	}
	if report.Ignored > 0 {
		t.Find(runs.Finding{Code: "ignored-commands", Severity: runs.SeverityWarning, Room: report.Name, Message: fmt.Sprintf(
			"%s left %s unanswered for %s or more on a live connection, and commandMs times only those that it answered. "+
				"Look for a handler that throws, returns early or has fallen behind, or check the scenario's reply against --trace.%s",
			report.Name, format.Plural(report.Ignored, "command"), format.Seconds(swarm.Patience.Seconds()), CostOf(row, t.Prices))})
	}
	for _, code := range slices.Sorted(maps.Keys(report.Flags)) {
		incidents, wording := report.Flags[code], flagWordings[code]
		t.Find(runs.Finding{
			Code: code, Severity: wording.severity, Room: report.Name,
			Message: fmt.Sprintf(wording.message, report.Name, format.Plural(len(incidents.Players), "player"), incidents.Player, incidents.Evidence) + CostOf(row, t.Prices),
		})
	}
}

// CostOf is a sentence on what a room cost, or "" if that is not known.
func CostOf(row runs.Room, prices estimator.Prices) string {
	if row.Usage == nil {
		return ""
	}
	return " The room cost " + format.USD(prices.ListCost(*row.Usage)) + " in all."
}

// flagWordings take the room, how many players, the first of them, and the evidence.
var flagWordings = map[string]struct {
	severity runs.Severity
	message  string
}{
	swarm.BadFrame: {runs.SeverityFail,
		"%s sent a frame that could not be read to %s, whose connection was ended. The first, to %s: %s. Check what the room encodes."},
	swarm.Crosstalk: {runs.SeverityFail,
		"%s showed %s something from another room: %s %s. Rooms share an isolate, so keep their state on the object, never in a module's variables."},
	swarm.StateDiverged: {runs.SeverityFail,
		"In %s the view of %s parted from the room's: %s %s. Look for a change that no patch carries, or state that is changed after it was compared."},
	swarm.StarvedPlayer: {runs.SeverityWarning,
		"%s served %s far worse than the rest: %s %s. Look for a send loop that skips or stops early."},
	swarm.StepFailed: {runs.SeverityWarning,
		"In %s a step of the scenario was skipped for %s. For %s, %s. Use --trace to see what the room sends."},
	swarm.PlayersLost: {runs.SeverityWarning,
		"%s lost %s who meant to stay; the first was %s (%s). They count in the rates as players who were sent nothing more."},
}

// settleTimeout is how long a room may take to deal with its players' leaving.
const settleTimeout = 3 * time.Second

// SettledUsage waits briefly for the room of this name to sleep, and returns its usage. It is nil with no meter.
func (t *Trial) SettledUsage(ctx context.Context, name string) *estimator.Usage {
	if t.Site.Meter == nil {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, settleTimeout)
	defer cancel()
	for {
		reading, err := t.ReadMeter()
		i := slices.IndexFunc(reading.Objects, Named(name))
		if err != nil || i < 0 {
			return nil
		}
		if !reading.Objects[i].Awake || !Sleep(ctx, 100*time.Millisecond) {
			return &reading.Objects[i].Usage
		}
	}
}
