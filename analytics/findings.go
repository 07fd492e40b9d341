package analytics

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

const (
	// namedRooms of a class get a finding of their own for one cause, and the rest share one.
	namedRooms = 3
	// manyRooms that wake by alarm are a fault of their class.
	manyRooms    = 20
	mostFindings = 50
	// evictionSeconds is how long Cloudflare lets a leak run that nothing wakes.
	evictionSeconds = 900
)

// findings gathers symptoms by cause and class, and words them.
// In a report each is only a warning, since nothing is gated on it.
type findings struct {
	query        Query
	knownSeconds float64
	symptoms     map[outbreak][]symptom
}

type outbreak struct {
	cause *cause
	class class
}

func newFindings(query Query, knownSeconds float64) *findings {
	return &findings{query, knownSeconds, map[outbreak][]symptom{}}
}

// examine notes a room's symptoms, and returns its flags.
func (f *findings) examine(room *tally, class class) []string {
	expected := slices.ContainsFunc(f.query.Expected, func(name string) bool {
		return name != "" && (name == class.name || name == room.name || name == room.objectID || name == room.namespaceID)
	})
	flags := []string{}
	for i := range causes {
		cause := &causes[i]
		found, ok := cause.detect(room, f.query)
		if !ok || expected && cause.unconnected {
			continue
		}
		found.room = room
		f.symptoms[outbreak{cause, class}] = append(f.symptoms[outbreak{cause, class}], found)
		if cause.code == finding.AwakeAlone.Code && room.longestAlone >= longAloneSeconds {
			flags = append(flags, flagLongAlone)
		} else {
			flags = append(flags, flagOf[cause.code])
		}
	}
	return flags
}

func (f *findings) list() []runs.Finding {
	list := []runs.Finding{}
	for where, symptoms := range f.symptoms {
		slices.SortFunc(symptoms, func(a, b symptom) int {
			return cmp.Or(cmp.Compare(b.costUSD, a.costUSD), cmp.Compare(a.room.objectID, b.room.objectID))
		})
		if where.cause.code == finding.AlarmLoop.Code && len(symptoms) >= manyRooms {
			warning := f.ofMany(where, symptoms, "")
			warning.Code = finding.ManyWaking.Code
			warning.Message += " Each looks normal by itself: wake only those that have work, or let one object keep the schedule."
			list = append(list, warning)
			continue
		}
		named := len(symptoms)
		if named > namedRooms+1 {
			named = namedRooms
			list = append(list, f.ofMany(where, symptoms[named:], "more "))
		}
		for _, each := range symptoms[:named] {
			list = append(list, f.ofOne(where, each))
		}
	}
	return list
}

func (f *findings) ofOne(where outbreak, s symptom) runs.Finding {
	warning := runs.Finding{
		Code: where.cause.code, Severity: runs.SeverityWarning, Room: cmp.Or(s.room.name, s.room.objectID),
		CostUSD: s.costUSD, MonthlyUSD: s.ongoingUSD,
	}
	how := "if it goes on"
	// A fault in the code comes back whenever the room is played; a leak that has ended need not.
	if !where.cause.unconnected {
		warning.MonthlyUSD, how = f.atThisPace(s.costUSD), "at this period's pace"
	}
	warning.Message = fmt.Sprintf("%s %s (%s). %s", label(s.room), where.cause.evidence(s.room), money(warning, how), where.cause.cure)
	return warning
}

func (f *findings) ofMany(where outbreak, symptoms []symptom, more string) runs.Finding {
	warning := runs.Finding{Code: where.cause.code, Severity: runs.SeverityWarning}
	passing := passingSeconds(symptoms)
	for _, each := range symptoms {
		warning.CostUSD += each.costUSD
		if each.ongoingUSD > 0 && each.seconds > passing {
			warning.MonthlyUSD += each.ongoingUSD
		} else {
			warning.MonthlyUSD += f.atThisPace(each.costUSD)
		}
	}
	class := where.class.name
	if where.class.preview {
		class += " in previews of " + cmp.Or(where.class.worker, "a Worker")
	} else if where.class.worker != "" {
		class += " in " + where.class.worker
	}
	warning.Message = fmt.Sprintf("%s %srooms of class %s were %s (%s). The dearest, %s, %s. %s",
		format.Count(len(symptoms)), more, format.Text(class), where.cause.together, money(warning, "at this pace"),
		label(symptoms[0].room), where.cause.evidence(symptoms[0].room), where.cause.cure)
	return warning
}

// passingSeconds is how long a leak may last and still end by itself. Where every match leaks for a while,
// some always are as the period ends, and a month of each would count again what the period's pace has.
func passingSeconds(symptoms []symptom) float64 {
	ended, longest := 0, 0.0
	for _, each := range symptoms {
		if each.ongoingUSD == 0 {
			ended, longest = ended+1, max(longest, each.seconds)
		}
	}
	if ended <= len(symptoms)/2 {
		return evictionSeconds
	}
	return max(evictionSeconds, longest)
}

func (f *findings) atThisPace(usd float64) float64 {
	return usd / f.knownSeconds * estimator.MonthSeconds
}

func label(room *tally) string {
	name := fmt.Sprintf("%.80s", format.Text(room.name))
	if room.name == "" {
		name = fmt.Sprintf("object %.12s", format.Text(room.objectID))
	}
	if room.preview != "" {
		name += fmt.Sprintf(" in the preview %.60s", format.Text(room.preview))
	}
	return name
}

func money(warning runs.Finding, how string) string {
	if warning.MonthlyUSD == 0 {
		return format.USD(warning.CostUSD)
	}
	if warning.CostUSD < format.HalfCent {
		return format.USD(warning.MonthlyUSD) + " a month " + how
	}
	return fmt.Sprintf("%s; %s a month %s", format.USD(warning.CostUSD), format.USD(warning.MonthlyUSD), how)
}

// keepDearestFindings orders the findings and bounds their number.
func (r *Report) keepDearestFindings() {
	slices.SortFunc(r.Findings, dearestFinding)
	if len(r.Findings) <= mostFindings {
		return
	}
	var usd float64
	for _, warning := range r.Findings[mostFindings:] {
		usd += warning.CostUSD
	}
	r.Gaps = append(r.Gaps, fmt.Sprintf("Only the %d dearest findings are listed; the other %s cost %s, and their rooms are flagged.",
		mostFindings, format.Count(len(r.Findings)-mostFindings), format.USD(usd)))
	r.Findings = r.Findings[:mostFindings]
}
