package job

import (
	"cmp"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target/meter"
)

const (
	// A growth is worth a warning if it would cross a limit within so many times the match's length. One that ends
	// by itself is followed less far, as only a longer match than was played would go on growing.
	horizonLengths, endedHorizonLengths = 10, 2
	// Memory is freed whenever a room sleeps or restarts, so its growth does not carry far beyond a match.
	memoryHorizonLengths = 2

	shownLines  = 40
	keptLines   = 20_000
	longestLine = 300
)

// watchLimits passes on what a take has shown of Cloudflare's limits, and returns the first crossing, if any.
func (f *fastRooms) watchLimits() (crossed *judge.Watched) {
	var played time.Duration
	completed := false
	for _, report := range f.reports {
		played = max(played, time.Duration(report.Steady.RoomSeconds*float64(time.Second)))
		completed = completed || report.Completed
	}
	horizon := max(played, f.stated()) * horizonLengths
	if completed {
		horizon = max(played, f.stated()) * endedHorizonLengths
	}
	watched := f.fast.Limits(horizon)
	f.window.NoteLimits(watched...)
	horizon = max(played, f.stated()) * memoryHorizonLengths
	if completed {
		// Its players may have moved far faster than the stated length has them do.
		horizon = played * memoryHorizonLengths
	}
	watched = append(watched, f.window.NoteMemory(f.memory.Memory(), horizon))
	var first judge.Sample
	for i, w := range watched {
		// One that the runtime enforces explains most.
		sample, crosses := w.Crossing()
		if crosses && (crossed == nil || w.Enforced && !crossed.Enforced || w.Enforced == crossed.Enforced &&
			w.During == crossed.During && sample.At < first.At) {
			crossed, first = &watched[i], sample
		}
	}
	return crossed
}

// brokenByLimit reports whether the runtime refused a write for its size, which explains what else went wrong.
func (t taken) brokenByLimit() bool {
	return t.crossed != nil && (t.crossed.Enforced || judge.ThrewAtLimit(t.result.Worker))
}

// showTrace prints the end of the traced player's conversation, up to the take's fault.
func (m matchPlan) showTrace(t taken) {
	until, what := t.threwBy, "the fault"
	if t.crossed != nil {
		sample, _ := t.crossed.Crossing()
		until, what = sample.At, "the crossing"
		if t.crossed.During != "" {
			until = 0
		}
	}
	lines := t.tail.upTo(until)
	if len(lines) > 0 {
		m.window.Say("%s of the whole match, around %s:", format.Plural(len(lines), "line"), what)
	}
	for _, line := range lines {
		m.window.run.Watcher.Say(fmt.Sprintf("%8.2f s  %s", line.at.Seconds(), line.text))
	}
}

// tail keeps the end of a player's conversation in a whole match, which is far too long to print.
type tail struct {
	mutex sync.Mutex
	lines []tailLine
	// full is set once the lines reach past a fault, after which no more are needed.
	full bool
}

type tailLine struct {
	at   time.Duration
	text string
}

// recorder returns what adds a line at the match's time.
func (t *tail) recorder(fast *record.Fast) func(line string) {
	return func(line string) {
		t.mutex.Lock()
		defer t.mutex.Unlock()
		if len(t.lines) >= keptLines && !t.full {
			t.full = slices.ContainsFunc(fast.Site.Meter().Sizes(), meter.Size.Crossed)
			if !t.full {
				t.lines = slices.Delete(t.lines, 0, keptLines/4)
			}
		}
		if t.full {
			return
		}
		if len(line) > longestLine {
			line = fmt.Sprintf("%.*s…", longestLine, line)
		}
		t.lines = append(t.lines, tailLine{fast.Swarm.Now().Time().Sub(fast.Began()), line})
	}
}

// upTo returns the last lines up to a time and a few after it, or the last of all with 0.
func (t *tail) upTo(until time.Duration) []tailLine {
	const linesAfter = 6
	if t == nil {
		return nil
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	end := len(t.lines)
	if until > 0 {
		end, _ = slices.BinarySearchFunc(t.lines, until, func(line tailLine, at time.Duration) int {
			return cmp.Compare(line.at, at)
		})
		end = min(end+linesAfter, len(t.lines))
	}
	return t.lines[max(0, end-shownLines):end]
}
