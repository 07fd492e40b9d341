package record

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// mark is a reading of every counter at one moment.
type mark struct {
	at     time.Time
	ownCPU time.Duration
	// load and reading are nil where there is no local runtime, or it did not answer.
	load    *workerd.Load
	reading *meter.Reading
}

// marks are those at the two ends of the steady window.
type marks struct{ first, last mark }

func (t *Trial) mark() mark {
	m := mark{at: time.Now(), ownCPU: ownCPU()}
	if t.Site.Runtime == nil {
		return m
	}
	if load, err := t.Site.Runtime.Load(); err == nil {
		m.load = &load
	}
	if reading, err := t.ReadMeter(); err == nil {
		m.reading = &reading
	}
	return m
}

// meterTimeout is long, because an overloaded runtime answers late.
const meterTimeout = 20 * time.Second

// ReadMeter reads the site's meter, which it must have. An interrupted run still reads it.
func (t *Trial) ReadMeter() (meter.Reading, error) {
	ctx, cancel := context.WithTimeout(context.Background(), meterTimeout)
	defer cancel()
	return t.Site.Meter.Read(ctx)
}

// snapshot is the result so far.
func (t *Trial) snapshot() runs.Result {
	totals := t.Swarm.Totals()
	t.mutex.Lock()
	result := t.result
	result.Series, result.Checks = slices.Clone(result.Series), maps.Clone(result.Checks)
	t.mutex.Unlock()

	result.Partial = true
	result.Generator.LagMs = totals.LagMs
	result.Play = result.Play.Plus(runs.Play{})
	for _, group := range totals.Groups {
		result.Play = result.Play.Plus(group)
	}
	if len(totals.Groups) > 1 {
		result.Groups = totals.Groups
	}
	if t.Site.Meter != nil {
		if reading := t.Site.Meter.Latest(); !reading.At.IsZero() {
			result.Usage, result.UsageByClass = &reading.Total, reading.ByClass
			result.Wakes, result.Worker = reading.Wakes, t.workerOutput(reading)
		}
	}
	return result
}

func (t *Trial) finish(cutShort bool) (result runs.Result, err error) {
	if t.Site.Meter != nil {
		if _, err = t.ReadMeter(); err != nil {
			err = fmt.Errorf("the meter could not be read, so usage is incomplete: %w", err)
		}
	}
	t.judgeStalls(t.result.Stalls)
	result = t.snapshot()
	result.Partial = cutShort || err != nil
	if t.steadyFor > 0 {
		t.addSteady(&result)
	}
	t.saveProfile(&result)
	result.Refused = t.judgeTheTest(result)
	t.judgeExceptions(result.Worker)
	return result, err
}

func (t *Trial) addSteady(result *runs.Result) {
	first, last := t.marks.first, t.marks.last
	elapsed := last.at.Sub(first.at)
	percent := func(used time.Duration) float64 { return math.Round(1000*float64(used)/float64(max(elapsed, 1))) / 10 }
	result.Steady.Seconds = t.steadyFor.Seconds()
	result.Generator.Seconds, result.Generator.CPUPercent = t.steadyFor.Seconds(), percent(last.ownCPU-first.ownCPU)
	if first.load != nil && last.load != nil {
		result.Runtime = &runs.Runtime{
			Seconds: t.steadyFor.Seconds(), CPUPercent: percent(last.load.CPU - first.load.CPU), MemoryMB: megabytes(last.load.RSSBytes),
		}
		if last.load.WaitKnown {
			result.Runtime.ThreadPercent = new(percent(last.load.MainThreadCPU - first.load.MainThreadCPU))
			result.Runtime.WaitPercent = new(percent(last.load.MainThreadWaited - first.load.MainThreadWaited))
		}
	}
	if first.reading == nil || last.reading == nil || result.Usage == nil || t.Spec.Rolling {
		return
	}
	result.UsageByPhase = &runs.Phases{
		Join:   first.reading.Total,
		Steady: last.reading.Total.Minus(first.reading.Total),
		Leave:  result.Usage.Minus(last.reading.Total),
	}
	// A busy runtime is read late, so the play is scaled to the time between the readings.
	scale := last.reading.At.Sub(first.reading.At).Seconds() / t.steadyFor.Seconds()
	steady := result.Steady
	result.Steady = runs.Steady{
		Seconds: steady.Seconds * scale, RoomSeconds: steady.RoomSeconds * scale,
		PlayerSeconds: steady.PlayerSeconds * scale, Ticks: steady.Ticks * scale,
	}
	result.PerMatch = t.fitMatch(*result, *first.reading, *last.reading)
}
