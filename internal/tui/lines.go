package tui

import (
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/curve"
)

const halfCent = 0.005

// linesPanel shows at most so many of the dearest lines, each over its source. It is empty if none costs a cent.
func linesPanel(e estimator.Estimate, most, width int) string {
	lines := slices.DeleteFunc(curve.Dearest(e.CostLines, most), func(line estimator.CostLine) bool {
		return max(line.ListUSD, line.MonthlyUSD, line.TwelfthMonthUSD) < halfCent
	})
	if len(lines) == 0 {
		return ""
	}
	isBilled := slices.ContainsFunc(lines, func(line estimator.CostLine) bool { return line.MonthlyUSD > 0 })
	title := "The dearest lines, in a month"
	if curve.PilesUp(e) {
		title = "The dearest lines; the twelfth month is " + format.USD(*e.TwelfthMonthUSD)
	} else if !isBilled {
		title = "The dearest lines, in a month: all within the plan"
	}
	whereWidth := len("Where")
	for _, line := range lines {
		whereWidth = max(whereWidth, len(whereOf(line)))
	}
	table := draw.Table{
		Columns: []draw.Column{
			{Title: "Where", Width: min(whereWidth, width/3)}, {Title: "What"},
			{Title: "Cause", Width: 22, From: 120}, {Title: "Meter", Width: 14, From: 70},
			{Title: "At list", Width: 11, Right: true, From: either(isBilled, 110, 0)},
			{Title: "Billed", Width: 11, Right: true, From: either(isBilled, 0, draw.Never)},
			{Title: "Twelfth", Width: 11, Right: true, From: either(curve.PilesUp(e), 90, draw.Never)},
		},
		Rows: len(lines),
		Cells: func(row int) []string {
			line := lines[row]
			return []string{
				draw.Bold.Render(whereOf(line)), format.Text(line.What), format.Text(line.Cause),
				format.Text(line.Meter.Label()), format.USD(line.ListUSD), format.USD(line.MonthlyUSD), format.USD(line.TwelfthMonthUSD),
			}
		},
	}
	rows := strings.Split(table.View(nil, draw.Size{Width: insideOf(width), Height: len(lines) + 1}), "\n")
	body := []string{rows[0]}
	for i, line := range lines {
		body = append(body, rows[i+1])
		isRepeat := i > 0 && lines[i-1].Where() == line.Where()
		if line.Source != "" && !isRepeat {
			body = append(body, draw.Muted.Render("  └ ")+draw.Other.Render(format.Text(line.Source)))
		}
	}
	return fittedPanel(title, draw.Stack(body...), width)
}

// whereOf is empty for the line that sums up the rest.
func whereOf(line estimator.CostLine) string {
	return format.Text(format.Either(line.Meter == "", "", line.Where()))
}

// addSources gives lines that have been priced again the source that the run saved for them.
func addSources(lines, saved []estimator.CostLine) {
	for i, line := range lines {
		if at := slices.IndexFunc(saved, func(s estimator.CostLine) bool { return s.Place == line.Place }); at >= 0 {
			lines[i].Source = saved[at].Source
		}
	}
}
