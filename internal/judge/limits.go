package judge

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	// nearShare is the share of a limit from which there is a warning.
	nearShare = 0.8
	// keptPace is how much of its earlier pace a growth must still have at the end, to be said to go on.
	keptPace = 0.7
)

// Watched is how near one thing came to one of Cloudflare's limits, as time went by.
type Watched struct {
	// Name is what is limited, as it would begin a sentence: "A socket's attachment".
	Name string
	// Limit is the most that is allowed.
	Limit float64
	// LimitIs is what Cloudflare calls that, where it is a rounder figure.
	LimitIs string
	// Enforced says that the local runtime refuses what is over the limit too.
	Enforced bool
	// AtLeast says that a size over the limit is only a lower bound.
	AtLeast bool
	// Unit writes a size. Without one, sizes are bytes.
	Unit func(float64) string
	// Samples are in order of time.
	Samples []Sample
	// During is what their times count from the start of. Without it, that is "the match".
	During string
	// Played is for how long it was watched. It has kept its size since the last sample.
	Played time.Duration
	// Horizon is the latest time at which a crossing that is yet to come is worth a warning. With 0, none is.
	Horizon time.Duration
	// Class, Room and Place, which is a file and a line, may each be empty.
	Class, Room, Place string
	// Cure is a sentence or two on what to do.
	Cure string
}

// Sample is a size at a time.
type Sample struct {
	At   time.Duration
	Size float64
}

// Limits fails what crossed its limit. It warns of what came near, and of what grew so steadily that it would cross.
// Each place has one finding: the first of its gravest.
func Limits(all ...Watched) (j Judgement) {
	j.checked(finding.LimitCrossed)
	for _, w := range all {
		story, severity := w.judge()
		if story == "" {
			continue
		}
		if i := slices.IndexFunc(j.Findings, func(f runs.Finding) bool { return f.Cause == w.subject() }); i >= 0 {
			if severity != runs.SeverityFail || j.Findings[i].Severity == runs.SeverityFail {
				continue
			}
			j.Findings = slices.Delete(j.Findings, i, i+1)
		}
		found := j.raise(finding.LimitCrossed, "%s %s %s", w.subject(), story, w.Cure)
		found.Severity = severity
		found.Room = w.Room
		found.Cause = w.subject()
	}
	return j
}

// Crossing returns the first sample that is over the limit, if there is one.
func (w Watched) Crossing() (Sample, bool) {
	if i := slices.IndexFunc(w.Samples, func(s Sample) bool { return s.Size > w.Limit }); i >= 0 {
		return w.Samples[i], true
	}
	return Sample{}, false
}

// judge returns what follows the subject of a finding, which is empty if all is well.
func (w Watched) judge() (story string, severity runs.Severity) {
	if len(w.Samples) == 0 {
		return "", ""
	}
	limit := cmp.Or(w.LimitIs, w.write(w.Limit))
	if first, crossed := w.Crossing(); crossed {
		size := format.Either(w.AtLeast, "at least ", "") + w.write(first.Size)
		return fmt.Sprintf("crossed Cloudflare's limit of %s at %s, with %s.",
			limit, w.when(first.At), size), runs.SeverityFail
	}
	peak := slices.MaxFunc(w.Samples, func(a, b Sample) int { return cmp.Compare(a.Size, b.Size) })
	story = fmt.Sprintf("reached %s at %s, which is %s of Cloudflare's limit of %s.",
		w.write(peak.Size), w.when(peak.At), format.Percent(peak.Size/w.Limit), limit)
	if at, crosses := w.crossesLater(); crosses {
		return story + " It was still growing, and at that pace crosses the limit at about " + roughTime(at) + ".",
			runs.SeverityWarning
	}
	if peak.Size < nearShare*w.Limit {
		return "", ""
	}
	return story, runs.SeverityWarning
}

// crossesLater says when a steady growth would reach the limit. Growth is steady if each of the last three quarters
// of the time set a new peak, and the last one kept up the pace. So a list that has reached its cap is not growing.
func (w Watched) crossesLater() (at time.Duration, crosses bool) {
	played := max(w.Played, w.Samples[len(w.Samples)-1].At)
	var peaks [4]float64
	for quarter := range peaks {
		peaks[quarter] = w.peakBy(played * time.Duration(quarter+1) / 4)
		if quarter > 0 && peaks[quarter] <= peaks[quarter-1] {
			return 0, false
		}
	}
	// A cap that was reached in the last quarter shows as a pause that is longer than any before it.
	if peaks[3]-peaks[2] < keptPace*(peaks[2]-peaks[0])/2 || w.hasStopped(played) {
		return 0, false
	}
	perSecond := (peaks[3] - peaks[1]) / (played.Seconds() / 2)
	seconds := played.Seconds() + (w.Limit-peaks[3])/perSecond
	if seconds > w.Horizon.Seconds() {
		return 0, false
	}
	return time.Duration(seconds * float64(time.Second)), true
}

// hasStopped reports whether the time since the last new peak is far longer than any between two peaks.
func (w Watched) hasStopped(played time.Duration) bool {
	last := w.Samples[0]
	var longest time.Duration
	for _, sample := range w.Samples {
		if sample.Size > last.Size {
			longest = max(longest, sample.At-last.At)
			last = sample
		}
	}
	return played-last.At > 3*longest
}

func (w Watched) peakBy(at time.Duration) (peak float64) {
	for _, sample := range w.Samples {
		if sample.At <= at {
			peak = max(peak, sample.Size)
		}
	}
	return peak
}

func (w Watched) subject() string {
	subject := w.Name
	if w.Class != "" {
		subject += " in " + w.Class
	}
	if w.Place != "" {
		subject += " (" + w.Place + ")"
	}
	return subject
}

func (w Watched) when(at time.Duration) string {
	return clockTime(at) + " into " + cmp.Or(w.During, "the match")
}

func (w Watched) write(size float64) string {
	if w.Unit != nil {
		return w.Unit(size)
	}
	return format.Count(size) + " bytes"
}

// clockTime writes a time in a match, as "4 min 10 s".
func clockTime(at time.Duration) string {
	seconds := int(max(at, 0).Round(time.Second).Seconds())
	switch {
	case at >= 48*time.Hour:
		return format.Seconds(at.Seconds())
	case seconds >= 3600:
		return fmt.Sprintf("%d h %d min", seconds/3600, seconds%3600/60)
	case seconds >= 120:
		return fmt.Sprintf("%d min %d s", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d s", seconds)
}

// roughTime is clockTime for a forecast, which is not good to the second.
func roughTime(at time.Duration) string {
	if at >= 10*time.Minute && at < time.Hour {
		return fmt.Sprintf("%.0f min", at.Minutes())
	}
	return clockTime(at)
}
