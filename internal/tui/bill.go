package tui

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/curve"
)

func billPanel(e estimator.Estimate, size draw.Size) string {
	lines := slices.DeleteFunc(slices.Clone(e.Lines), func(line estimator.Line) bool { return line.Quantity == 0 })
	// The dearest come first, so that a short panel joins only what costs least.
	slices.SortStableFunc(lines, func(a, b estimator.Line) int {
		return cmp.Or(cmp.Compare(b.USD, a.USD), cmp.Compare(b.ListUSD, a.ListUSD))
	})
	lines = slices.Insert(lines, 0, estimator.Line{Charge: estimator.Charge{Label: "The plan"}, USD: e.PlanUSD})
	rows, _ := size.Inside().Top(size.Inside().Height - 1)
	lines = joinLast(lines, rows.Height-1)
	barWidth := max(1, size.Inside().Width/5)
	table := draw.Table{
		Columns: []draw.Column{{Title: "Meter"}, {Title: "Quantity", Width: 28, Right: true, From: 90}, {Width: barWidth, From: 36}, {Title: "Billed", Width: 11, Right: true}},
		Rows:    len(lines),
		Cells: func(row int) []string {
			line, quantity := lines[row], ""
			if line.Quantity > 0 {
				quantity = format.Number(line.Quantity) + " " + line.Unit
			}
			return []string{line.Label, quantity, draw.Accent.Render(draw.Bar(line.USD/e.TotalUSD, barWidth)), format.USD(line.USD)}
		},
	}
	free := "Does not fit the Free plan"
	if e.FreePlan.Fits {
		free = draw.Good.Render("Fits the Free plan")
	} else if why := free + ": " + e.FreePlan.Label; len(why) <= size.Inside().Width {
		free = why
	}
	if e.FreePlan.OnlyAtFirst {
		free = "Fits the Free plan only at first"
	}
	title := format.USD(e.TotalUSD) + " a month"
	both := title + ", " + format.USD(e.UnroundedUSD) + " unrounded"
	if format.USD(e.UnroundedUSD) != format.USD(e.TotalUSD) && len(both)+2 <= size.Inside().Width {
		title = both
	}
	return draw.Panel(title, draw.Stack(table.View(nil, rows), free), size)
}

// joinLast makes one line of those that do not fit, so that the lines shown still add up to the bill.
func joinLast(lines []estimator.Line, most int) []estimator.Line {
	if len(lines) <= most || most < 2 {
		return lines
	}
	var rest estimator.Line
	rest.Label = fmt.Sprintf("%d more", len(lines)-most+1)
	for _, line := range lines[most-1:] {
		rest.USD += line.USD
	}
	return append(lines[:most-1], rest)
}

// notPricedLine names as much of what the bill leaves out as fits, and counts the rest.
func notPricedLine(e estimator.Estimate, width int) string {
	var line string
	for shown := len(e.NotPriced); shown > 0; shown-- {
		line = "Not priced: " + format.Text(strings.Join(e.NotPriced[:shown], "; "))
		if shown < len(e.NotPriced) {
			line += fmt.Sprintf("; %d more (o)", len(e.NotPriced)-shown)
		}
		if len(line) <= width {
			break
		}
	}
	return draw.Muted.Render(line)
}

// leversPanel is empty if no change would save a cent.
func leversPanel(e estimator.Estimate, most, width int) string {
	var lines []string
	for _, lever := range e.Levers {
		if lever.SavesUSD >= halfCent && len(lines) < most {
			lines = append(lines, draw.Ends(format.Text(lever.Change), " "+draw.Good.Render(format.USD(lever.SavesUSD)), insideOf(width)))
		}
	}
	if lines == nil {
		return ""
	}
	return fittedPanel("What saves the most, in a month", draw.Stack(lines...), width)
}

func hostsPanel(e estimator.Estimate, most, width int) string {
	if len(e.Hosts) == 0 {
		return ""
	}
	return fittedPanel("Other ways to host, and the break-even", draw.Table{
		Columns: []draw.Column{{Title: "Host", Width: 20}, {Title: "A month", Width: 12, Right: true}, {Title: "Cheaper at these matches a day"}},
		Rows:    len(e.Hosts),
		Cells: func(row int) []string {
			host := e.Hosts[row]
			return []string{host.Name, format.USD(host.USD), curve.BreakEven(host)}
		},
	}.View(nil, draw.Size{Width: insideOf(width), Height: 1 + min(most, len(e.Hosts))}), width)
}

func billChartPanel(e estimator.Estimate, size draw.Size) string {
	chart := draw.Chart{
		X:       draw.Axis{Log: true},
		Y:       draw.Axis{Log: true, Label: func(usd float64) string { return "$" + format.Count(usd) }},
		Curves:  []draw.Curve{{Name: "Cloudflare"}},
		Upright: &draw.Guide{Name: "this game", At: e.Match.PerDay},
	}
	for _, host := range e.Hosts {
		chart.Curves = append(chart.Curves, draw.Curve{Name: host.Name})
	}
	for _, point := range e.Curve {
		for i, usd := range slices.Concat([]float64{point.TotalUSD}, point.HostsUSD) {
			addPoint(&chart.Curves[i], point.MatchesPerDay, usd)
		}
	}
	return draw.ChartPanel("The monthly bill against matches a day, on log scales", chart, size)
}
