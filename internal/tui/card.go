package tui

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/card"
	"github.com/roomscope/roomscope/runs"
)

// longestLine keeps sentences readable on a wide terminal.
const longestLine = 130

func heightOf(block string) int { return strings.Count(block, "\n") + 1 }

// fittedPanel is as tall as its body.
func fittedPanel(title, body string, width int) string {
	return draw.Panel(title, body, draw.Size{Width: width, Height: heightOf(body) + 2})
}

func insideOf(width int) int { return draw.Size{Width: width}.Inside().Width }

// hanging wraps a text beside its label.
func hanging(label, text string, width int) string {
	indent := ansi.StringWidth(label)
	wrapped := draw.Wrap(text, min(width, longestLine)-indent)
	return label + strings.ReplaceAll(wrapped, "\n", "\n"+strings.Repeat(" ", indent))
}

var yesOrNoWord = regexp.MustCompile(`\b(NO|yes)\b`)

func cardTitle(c card.Card, width int) string {
	return ansi.Truncate(format.Text(c.Name), width/2, "…") + ": " + draw.Outcome(runs.Verdict(format.Text(string(c.Verdict))))
}

func cardBody(c card.Card, width int) string {
	const labelWidth = 10
	inside := insideOf(width)
	var lines []string
	for _, answer := range c.Answers {
		style := either(answer.Bad, draw.Bad.Bold(true), draw.Bold)
		text := hanging(style.Render(draw.Pad(answer.Label, labelWidth)), format.Text(answer.Text), inside)
		lines = append(lines, yesOrNoWord.ReplaceAllStringFunc(text, func(word string) string {
			return either(word == "yes", draw.Good, draw.Bad.Bold(true)).Render(word)
		}))
	}
	if len(c.Advice) > 0 {
		lines = append(lines, "", draw.Bold.Render(c.Heading))
	}
	for i, advice := range c.Advice {
		lines = append(lines, hanging(draw.Heading.Render(fmt.Sprintf("  %d. ", i+1)), format.Text(advice), inside))
	}
	if c.Rest != "" {
		lines = append(lines, draw.Muted.Render(draw.Wrap(format.Text(c.Rest), inside)))
	}
	return strings.TrimPrefix(draw.Stack(lines...), "\n")
}

// dearestPanel is empty unless the run has lines that cost something.
func dearestPanel(run *runs.Run, width int) string {
	const mostLines = 5
	i := slices.IndexFunc(run.Results, func(r runs.Result) bool { return r.Estimate != nil && len(r.CostLines) > 0 })
	if i < 0 {
		return ""
	}
	estimate := *run.Results[i].Estimate
	estimate.CostLines = run.Results[i].CostLines
	return linesPanel(estimate, mostLines, width)
}

// survivalPanel is empty unless the run disturbed its rooms.
func survivalPanel(run *runs.Run, width int) string {
	const ofWidth, outcomeWidth = 13, 15
	var lines []string
	for _, result := range run.Results {
		for _, row := range result.Survival {
			style := draw.Muted
			switch row.Outcome {
			case runs.Survived:
				style = draw.Good
			case runs.SurvivalFailed:
				style = draw.Bad.Bold(true)
			case runs.SurvivalPartial:
				style = draw.Warn
			case runs.SurvivalCannotHappen, runs.SurvivalNotChecked:
			}
			var notes []string
			if len(row.Points) > 0 {
				notes = append(notes, "judged at: "+strings.Join(row.Points, ", "))
			}
			if row.Note != "" {
				notes = append(notes, row.Note)
			}
			label := draw.Pad(format.Text(row.Of), ofWidth) + style.Render(draw.Pad(format.Text(string(row.Outcome)), outcomeWidth))
			lines = append(lines, hanging(label, format.Text(strings.Join(notes, " · ")), insideOf(width)))
		}
	}
	if lines == nil {
		return ""
	}
	return fittedPanel("Survival", draw.Stack(lines...), width)
}
