package record

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// snapshot is the result so far.
func (t *Trial) snapshot() runs.Result {
	totals := t.Swarm.Totals()
	t.mutex.Lock()
	result := t.result
	result.Series = slices.Clone(result.Series)
	result.Crons = slices.Clone(result.Crons)
	result.Checks = maps.Clone(result.Checks)
	t.mutex.Unlock()

	result.Partial = true
	result.Generator.LagMs = totals.LagMs
	result.Generator.BotLagMs = totals.BotLagMs
	result.Play = result.Play.Plus(runs.Play{})
	for _, group := range totals.Groups {
		result.Play = result.Play.Plus(group)
	}
	if len(totals.Groups) > 1 {
		result.Groups = totals.Groups
	}
	if reading := t.Site.Meter().Totals(); !reading.At.IsZero() {
		result.Usage = &reading.Total
		result.UsageByClass = reading.ByClass
		result.CronUsage = reading.Crons
		result.Wakes = reading.Wakes
		result.Worker = t.workerOutput(reading)
	}
	return result
}

// workerOutput is nil unless a user's Worker has said or thrown something, or used what does not run here.
func (t *Trial) workerOutput(reading meter.Reading) *runs.Worker {
	printed := t.Site.Console()
	outside := reading.Outside
	kinds := len(printed) + len(reading.Exceptions) + len(outside.Blocked) + len(outside.Unavailable) + len(outside.Mocked)
	if printed == nil || kinds+len(outside.MissingTables) == 0 && reading.AnalyticsPoints == 0 {
		return nil
	}
	return &runs.Worker{
		Exceptions: t.withoutSecrets(reading.Exceptions), Console: printed,
		Events: int64(reading.Events), CloseExceptions: int64(reading.CloseExceptions),
		AlarmExceptions: t.withoutSecrets(alarmExceptions(reading)), FailedAlarms: t.failedAlarms(reading),
		Blocked: t.withoutSecrets(outside.Blocked), Unavailable: t.withoutSecrets(outside.Unavailable),
		Mocked: t.withoutSecrets(outside.Mocked), AnalyticsPoints: int64(reading.AnalyticsPoints),
		MissingTables: t.missingTables(outside.MissingTables), AbsentWorkers: t.Site.Platform().Absent,
	}
}

func (t *Trial) withoutSecrets(counts map[string]int) map[string]int64 {
	hidden := map[string]int64{}
	for text, count := range counts {
		hidden[t.recorder.Secrets.Text(text)] += int64(count)
	}
	return hidden
}

// finish completes the result, and has it judged.
func (t *Trial) finish(ctx context.Context, cutShort bool) (result runs.Result, err error) {
	if err = t.drainMeter(); err != nil {
		err = fmt.Errorf("the meter could not be read, so usage is incomplete: %w", err)
	}
	result = t.snapshot()
	result.Partial = cutShort || err != nil
	t.addStored(&result)
	if t.window.length > 0 {
		t.window.addLoad(&result)
		if !t.rolls() && t.window.addPhases(&result) {
			result.PerMatch = pricing.Fit(result, t.window.first.reading, t.window.last.reading)
		}
	}
	t.saveProfile(&result)

	prices := t.recorder.Prices
	play := judge.Play(result, t.recorder.Accept)
	result.Refused = play.Unplayed()
	if !result.Refused && !result.Partial {
		t.addEachMonth(ctx, &result)
	}
	limits := t.limitsInRealTime()
	leaks := t.followLeftovers(ctx, result)
	addFailedAlarms(&result, t.workerOutput(t.Site.Meter().Totals()))
	if t.Site.FastRuntime() != nil {
		// What it still runs would take a core from the whole match.
		_ = t.Site.Close()
	}
	t.judgeLeaks(leaks, t.playWhole(ctx, &result, leaks))
	t.judgeLimits(limits)
	t.doubtJoinsInWindow(&result)
	// A whole match may have ended where none of the window's did.
	play = judge.Play(result, t.recorder.Accept)
	machine := judge.Machine(result, t.askedTicks, t.Spec.RoomsAtOnce)
	stalled := t.stalled(result.Stalls)
	stalled.Starved = judge.Has(machine.Findings, finding.RuntimeStarved)
	t.keep(judge.Stalls(stalled, prices))
	if !result.Refused {
		t.keep(judge.Unanswered(result.Worker))
	}
	t.keep(machine)
	t.keep(play)
	t.sayRefusedGroups(result)

	// Crosstalk needs a second room to be heard, which another shard may have played on the same site.
	if result.Rooms < 2 && (t.Site.Local() || t.recorder.Shard == nil) {
		t.uncheck(finding.Crosstalk)
	}
	result.Checks = t.result.Checks
	result.RoomMemoryMB = t.result.RoomMemoryMB
	result.Invariants = t.result.Invariants
	return result, err
}

// sayRefusedGroups tells of the groups that raise no finding, since they seem meant to be refused.
func (t *Trial) sayRefusedGroups(result runs.Result) {
	if t.Spec.Probe {
		return
	}
	for _, name := range judge.RefusedGroups(result) {
		t.Say("the game refused every player of the group %s (%s), which is taken as meant",
			format.Text(name), format.Text(format.Commonest(result.Groups[name].Joins.Refusals, 3)))
	}
}

// NoteLeftBehind records the storage and the alarms that each class still has.
func (t *Trial) NoteLeftBehind() {
	stored, err := t.Site.StoredBytes()
	if err != nil {
		return
	}
	reading := t.Site.Meter().Latest()
	left := map[string]runs.LeftBehind{}
	for class := range reading.ByClass {
		left[class] = runs.LeftBehind{StoredBytes: stored[class]}
	}
	for _, object := range reading.Objects {
		if class := left[object.Class]; !object.AlarmAt.IsZero() {
			class.PendingAlarms++
			left[object.Class] = class
		}
	}
	t.Update(func(result *runs.Result) { result.LeftBehind = left })
}
