package record

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/record/machine"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// mark is a reading of every counter at one moment.
type mark struct {
	at     time.Time
	ownCPU time.Duration
	// load is nil, and the reading's At is zero, where there is no local runtime or it did not answer.
	load    *workerd.Load
	reading meter.Reading
}

// window is the steady window, with a mark at each end. Its length is as the players had it.
type window struct {
	first, last mark
	length      time.Duration
}

func (t *Trial) mark() mark {
	m := mark{at: time.Now(), ownCPU: machine.OwnCPU(t.Swarm.Crews()...)}
	if load, err := t.Site.Load(); err == nil {
		m.load = &load
	}
	if t.drainMeter() == nil {
		m.reading = t.Site.Meter().Latest()
	}
	return m
}

// Steady reads the meter and the CPU at start and after length, while play runs the rooms' windows.
func (t *Trial) Steady(ctx context.Context, start netloop.Instant, length time.Duration, play func()) {
	playing, stop := context.WithCancel(ctx)
	var marking sync.WaitGroup
	marking.Go(func() {
		if !clock.SleepUntil(playing, start) {
			return
		}
		t.window.first = t.mark()
		clock.SleepUntil(playing, start.Add(length))
		t.window.length = min(length, netloop.Now().Sub(start))
		t.window.last = t.mark()
	})
	if t.Spec.Profile != "" {
		marking.Go(func() {
			if clock.SleepUntil(playing, start) {
				// Not cut short by the window's end, which comes at the same moment.
				t.capture(ctx, length)
			}
		})
	}
	play()
	stop()
	marking.Wait()
}

// addLoad gives a result the CPU that the generator and the runtime used in the window.
func (w window) addLoad(result *runs.Result) {
	elapsed := float64(max(w.last.at.Sub(w.first.at), 1))
	percent := func(used time.Duration) float64 { return math.Round(1000*float64(used)/elapsed) / 10 }
	result.Steady.Seconds = w.length.Seconds()
	result.Generator.Seconds = w.length.Seconds()
	result.Generator.CPUPercent = percent(max(0, w.last.ownCPU-w.first.ownCPU))
	first, last := w.first.load, w.last.load
	if first == nil || last == nil {
		return
	}
	result.Runtime = &runs.Runtime{
		Seconds: w.length.Seconds(), CPUPercent: percent(last.CPU - first.CPU), MemoryMB: machine.Megabytes(last.RSSBytes),
	}
	if last.WaitKnown {
		result.Runtime.ThreadPercent = new(percent(last.MainThreadCPU - first.MainThreadCPU))
		result.Runtime.WaitPercent = new(percent(last.MainThreadWaited - first.MainThreadWaited))
	}
}

// addPhases divides a result's usage at the window's ends, and reports whether the meter was read at both.
func (w window) addPhases(result *runs.Result) bool {
	first, last := w.first.reading, w.last.reading
	if first.At.IsZero() || last.At.IsZero() {
		return false
	}
	joined, played := first.Total.Minus(first.Crons), last.Total.Minus(last.Crons)
	result.UsageByPhase = &runs.Phases{
		Join:   joined,
		Steady: played.Minus(joined),
		Leave:  result.Usage.Minus(result.CronUsage).Minus(played),
	}
	// A busy runtime is read late, so the play is scaled to the time between the readings.
	scale := last.At.Sub(first.At).Seconds() / w.length.Seconds()
	result.Steady.Seconds *= scale
	result.Steady.RoomSeconds *= scale
	result.Steady.PlayerSeconds *= scale
	result.Steady.Ticks *= scale
	if result.Runtime != nil {
		result.Runtime.Seconds *= scale
	}
	return true
}
