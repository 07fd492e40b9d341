package analytics

import (
	"strings"
	"time"
)

const (
	dayLength  = 24 * time.Hour
	spanLength = 5 * time.Minute
	// lag is how long usage may take to arrive.
	lag = 15 * time.Minute
)

// period is the time from since up to, but not including, until.
type period struct{ since, until time.Time }

func midnight(t time.Time) time.Time { return t.UTC().Truncate(dayLength) }

func dayOf(t time.Time) period { return period{midnight(t), midnight(t).Add(dayLength)} }

func monthOf(t time.Time) period {
	first := midnight(t).AddDate(0, 0, 1-t.UTC().Day())
	return period{first, first.AddDate(0, 1, 0)}
}

func (p period) seconds() float64 { return max(0, p.until.Sub(p.since).Seconds()) }

func (p period) isEmpty() bool { return !p.since.Before(p.until) }

func (p period) isWholeDay() bool { return p.seconds() == dayLength.Seconds() }

func (p period) within(other period) period {
	if other.since.After(p.since) {
		p.since = other.since
	}
	if other.until.Before(p.until) {
		p.until = other.until
	}
	return p
}

// days cuts the period at each midnight.
func (p period) days() []period {
	var days []period
	for !p.isEmpty() {
		day := p.within(dayOf(p.since))
		days, p.since = append(days, day), day.until
	}
	return days
}

// listDates writes dates that are in order, with each run of them as a range.
func listDates(dates []time.Time) string {
	var ranges []string
	for first, last := 0, 0; first < len(dates); first = last + 1 {
		for last = first; last+1 < len(dates) && dates[last+1].Sub(dates[last]) == dayLength; {
			last++
		}
		text := dates[first].Format(time.DateOnly)
		if last > first {
			text += " to " + dates[last].Format(time.DateOnly)
		}
		ranges = append(ranges, text)
	}
	return strings.Join(ranges, ", ")
}
