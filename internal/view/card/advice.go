package card

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/runs"
)

const (
	mostAdvice = 4
	// leastUSD is the least saving in a month that is worth a line.
	leastUSD = 1
	// longestAdvice is three lines of a terminal.
	longestAdvice = 270
)

// advice is one thing to do. code is empty unless it is a finding's.
type advice struct {
	rank       int
	code, text string
}

// The order of advice.
const (
	breaks = iota
	spoils
	saves
	// spoilsToo is for a run that has failed anyway.
	spoilsToo
	warns
	accepted
)

func (c *Card) advise(run *runs.Run) {
	all := slices.Concat(ofFindings(run), ofMoney(run))
	slices.SortStableFunc(all, func(a, b advice) int { return cmp.Compare(a.rank, b.rank) })
	var rest []string
	var blamedMachine bool
	for _, next := range all {
		// All the faults of this machine have one cure.
		kind, _ := finding.Of(next.code)
		isRepeat := blamedMachine && kind.Blames == finding.Machine
		if len(c.Advice) < mostAdvice && next.rank < accepted && !isRepeat {
			c.Advice = append(c.Advice, next.text)
			blamedMachine = blamedMachine || kind.Blames == finding.Machine
		} else if next.code != "" {
			rest = append(rest, next.code+format.Either(next.rank == accepted, " (accepted)", ""))
		}
	}
	if rest != nil {
		c.Rest = "Also found: " + strings.Join(rest, ", ")
	}
	c.Heading = "Worth a look"
	if len(all) > 0 && all[0].rank <= spoils {
		c.Heading = "Fix first"
	}
}

// ofFindings has the worst finding of each code.
func ofFindings(run *runs.Run) (all []advice) {
	for _, found := range findingsOf(run) {
		if found.Code == finding.MachineLimit.Code && found.Severity == runs.SeverityWarning {
			// The answer to what a room holds has said so.
			continue
		}
		next := advice{rankOf(run, found), found.Code, found.Code + ": " + shorten(found.Message)}
		i := slices.IndexFunc(all, func(other advice) bool { return other.code == found.Code })
		if i < 0 {
			all = append(all, next)
		} else if next.rank < all[i].rank {
			all[i] = next
		}
	}
	return all
}

// behindAnAnswer is the warnings that explain an answer on the card, such as "limits at risk".
var behindAnAnswer = []string{
	finding.BillInDoubt.Code, finding.StateLost.Code, finding.LimitCrossed.Code, finding.ObjectOverloaded.Code,
}

func rankOf(run *runs.Run, found runs.Finding) int {
	switch {
	case found.Accepted:
		return accepted
	case found.Severity == runs.SeverityFail && run.Verdict == runs.Fail:
		return breaks
	case found.Severity == runs.SeverityInconclusive && run.Verdict == runs.Fail:
		return spoilsToo
	case found.Severity == runs.SeverityInconclusive:
		return spoils
	case slices.Contains(behindAnAnswer, found.Code) || found.MonthlyUSD >= leastUSD:
		return saves
	}
	return warns
}

var sentenceEnd = regexp.MustCompile(`[.?] [A-Z]`)

// shorten keeps a message's first sentence, which says what happened, and as many more as fit.
func shorten(message string) string {
	end := len(message)
	for _, at := range slices.Backward(sentenceEnd.FindAllStringIndex(message, -1)) {
		if end <= longestAdvice {
			break
		}
		end = at[0] + 1
	}
	return ansi.Truncate(message[:end], longestAdvice, "…")
}

// ofMoney has the dearest line and the best lever, if they are a good part of a bill that whole matches gave.
func ofMoney(run *runs.Run) (all []advice) {
	result := asWritten(run)
	if result == nil || result.Estimate == nil || isDrawnOut(*result) {
		return nil
	}
	const goodPart = 0.1
	worthIt := max(leastUSD, goodPart*result.Estimate.UnroundedUSD)
	isInFinding := func(line estimator.CostLine) bool {
		return slices.ContainsFunc(run.Findings, func(found runs.Finding) bool {
			return found.MonthlyUSD > 0 && strings.Contains(found.Message, line.Where()+" ")
		})
	}
	lines := result.CostLines
	if len(lines) > 0 && isInFinding(lines[0]) {
		// That finding says what to do, and the levers would say it again.
		return nil
	}
	var lever estimator.Lever
	if levers := result.Estimate.Levers; len(levers) > 0 && levers[0].SavesUSD >= worthIt {
		lever = levers[0]
	}
	if len(lines) > 0 && lines[0].MonthlyUSD >= worthIt && !isSaidBy(lever, lines[0]) {
		all = append(all, advice{rank: saves, text: describeDearest(lines)})
	}
	if lever.Change != "" {
		text := fmt.Sprintf("%s: saves %s a month.", lever.Change, Dollars(lever.SavesUSD))
		all = append(all, advice{rank: saves, text: shorten(text)})
	}
	return all
}

// isSaidBy reports whether a lever names a line and saves just what it costs, so that the line would add nothing.
func isSaidBy(lever estimator.Lever, line estimator.CostLine) bool {
	const near = 0.02
	savesAsMuch := math.Abs(lever.SavesUSD-line.MonthlyUSD) <= near*line.MonthlyUSD
	return savesAsMuch && strings.Contains(lever.Change, "("+line.Where()+")")
}

func describeDearest(lines []estimator.CostLine) string {
	const longestWhat = 80
	line := lines[0]
	what := ansi.Truncate(line.What, longestWhat, "…")
	if line.Cause != "" && line.Cause != line.What && line.Cause != "timer" {
		what += ", for " + line.Cause
	}
	if tied := curve.Tied(lines); tied > 1 {
		return fmt.Sprintf("%d lines tie as the dearest, at %s a month each. The first is %s (%s).",
			tied, Dollars(line.MonthlyUSD), line.Where(), what)
	}
	return fmt.Sprintf("%s is the dearest line (%s): %s a month.", line.Where(), what, Dollars(line.MonthlyUSD))
}
