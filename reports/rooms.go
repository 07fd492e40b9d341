package reports

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

var listCostAxis = axis{"List cost (USD)", format.Price}

// Rooms lays out what rooms used and cost, and lists the top dearest of them.
func Rooms(r *analytics.Report, top int) Page {
	p := Page{title: roomsTitle(r), summary: []string{
		fmt.Sprintf("From %s to %s, in UTC. Covers %s.", r.Since.UTC().Format(momentLayout), r.Until.UTC().Format(momentLayout), strings.TrimSuffix(r.Scope, ".")),
	}}
	if nothingKnown(r) {
		p.addItems(gapsTitle, r.Gaps)
		return p
	}
	p.summary = append(p.summary, fmt.Sprintf("%s, awake for %s in all, cost %s at list price. %s",
		format.Plural(r.RoomCount, "room"), format.Seconds(r.AwakeHours*3600), format.USD(r.CostUSD), roomsSources[r.Source]))
	p.summary = slices.Concat(p.summary, describePreviews(r.Deployments), describeOtherProducts(r))
	if len(r.Gaps) > 0 {
		p.summary = append(p.summary, "The data is incomplete, so the true totals may be higher: see “"+gapsTitle+"”.")
	}
	p.highlights = []highlight{
		{"Estimated bill", format.USD(r.Bill.TotalUSD)}, {"Rooms at list price", format.USD(r.CostUSD)},
		{"Rooms", format.Count(r.RoomCount)}, {"Findings", format.Count(len(r.Findings))},
	}
	if other := productsApart(r); other != nil {
		// The Worker's bill alone may be a small part of the game's, so the larger one stands beside it.
		p.highlights[1] = highlight{"With the account's other products", format.USD(other.TotalUSD)}
	}
	p.addItems("Findings", roomFindings(r.Findings))
	addByMeter(&p, r.ByMeter)
	addDeployments(&p, r.Deployments)
	addByClass(&p, r.ByClass)
	addByDay(&p, r.ByDay)
	addRoomsBill(&p, r)
	addProductsApart(&p, r)
	p.addItems(gapsTitle, r.Gaps)
	p.addItems("Change and forecast", outlook(r))
	addRoomList(&p, r, top)
	return p
}

const (
	momentLayout = "2 Jan 2006 15:04"
	gapsTitle    = "Gaps in the data"
)

var roomsSources = map[estimator.Source]string{
	estimator.SourceLocal:      "Usage was metered locally.",
	estimator.SourceCloudflare: "Usage was counted by Cloudflare's analytics, which are not billing data.",
}

// nothingKnown tells a period without data from one in which no room ran.
func nothingKnown(r *analytics.Report) bool {
	return r.RoomCount == 0 && len(r.Gaps) > 0 && productsApart(r) == nil &&
		!slices.ContainsFunc(r.ByMeter, func(c estimator.Charge) bool { return c.Quantity > 0 }) &&
		!slices.ContainsFunc(r.ByDay, func(d analytics.DayTotal) bool { return d.CostUSD != nil && !d.Partial })
}

func monthOf(moment time.Time) time.Time {
	year, month, _ := moment.UTC().Date()
	return time.Date(year, month, 1, 0, 0, 0, 0, time.UTC)
}

// roomsTitle is also a mail's subject, so it carries whatever qualifies its total.
func roomsTitle(r *analytics.Report) string {
	title, total := "Rooms report", format.USD(r.CostUSD)+" at list price"
	month := monthOf(r.Since)
	wholeMonth := r.Since.Equal(month) && r.Until.Equal(month.AddDate(0, 1, 0))
	if wholeMonth {
		title += " for " + month.Format("January 2006")
	}
	if nothingKnown(r) {
		return title + ": no data"
	}
	if wholeMonth || r.Previous != nil {
		total = format.USD(r.Bill.TotalUSD) + " estimated"
	}
	if r.Previous != nil {
		total += ", " + describeChange(*r.Previous)
	}
	if other := productsApart(r); other != nil && other.AddedUSD > 0 {
		total += ", and " + format.USD(other.AddedUSD) + " more for the account's other products"
	}
	var limits []string
	if !r.WholeAccount && r.Source != estimator.SourceLocal {
		limits = append(limits, "part of the account")
	}
	if len(r.Gaps) > 0 {
		limits = append(limits, "incomplete data")
	}
	if len(limits) > 0 {
		total += " (" + strings.Join(limits, ", ") + ")"
	}
	return title + ": " + total
}

func describeChange(previous analytics.Previous) string {
	month := reformat(previous.Month, "2006-01", "January") + apartFrom(previous.Without)
	switch {
	case previous.ChangeUSD > 0:
		return "up " + format.USD(previous.ChangeUSD) + " from " + month
	case previous.ChangeUSD < 0:
		return "down " + format.USD(-previous.ChangeUSD) + " from " + month
	}
	return "unchanged from " + month
}

// apartFrom qualifies a figure that leaves some products out.
func apartFrom(products string) string {
	if products == "" {
		return ""
	}
	return " apart from " + products
}

func reformat(date, from, to string) string {
	moment, err := time.Parse(from, date)
	if err != nil {
		return date
	}
	return moment.Format(to)
}

// roomFindings lists the findings in the report's order, the dearest first.
func roomFindings(findings []runs.Finding) (items []string) {
	counts := map[string]int{}
	for _, finding := range findings {
		counts[finding.Code]++
		if counts[finding.Code] <= findingsOfAKind {
			items = append(items, finding.Message)
		}
	}
	for _, code := range sortedKeys(counts) {
		if more := counts[code] - findingsOfAKind; more > 0 {
			items = append(items, fmt.Sprintf("%s more of the kind %s, which the JSON lists and the CSV flags.", format.Count(more), code))
		}
	}
	return items
}

func addByMeter(p *Page, charges []estimator.Charge) {
	t := newTable(words("Meter"), figures("", "Quantity"), words("Unit"), leadFigure("List cost"))
	var bars []bar
	for _, charge := range charges {
		if charge.Quantity > 0 {
			t.add(cells(charge.Label, format.Number(charge.Quantity), charge.Unit, format.USD(charge.ListUSD)))
			bars = append(bars, bar{label: charge.Label, value: &charge.ListUSD})
		}
	}
	slices.SortStableFunc(bars, func(a, b bar) int { return cmp.Compare(*b.value, *a.value) })
	p.addSection(section{title: "By meter", table: t, folded: true, charts: []chart{barChart("List cost of each meter", listCostAxis, bars)}})
}

func totalColumns() []column {
	return slices.Concat(figures("", "Awake", "Requests", "Messages", "Rows written", "Rows read"), leadFigure("List cost"))
}

func totalCells(usage estimator.Usage, costUSD float64) []string {
	return cells(format.Seconds(usage.AwakeSeconds), brief(usage.Requests), brief(usage.MessagesIn),
		brief(usage.RowsWritten), brief(usage.RowsRead), format.USD(costUSD))
}

// brief writes a count in at most seven characters.
func brief(count float64) string {
	switch {
	case count >= 999.5e9:
		return format.Number(count/1e12) + " T"
	case count >= 999.5e6:
		return format.Number(count/1e9) + " B"
	case count >= 999_999.5:
		return format.Number(count/1e6) + " M"
	}
	return format.Count(count)
}

func addByClass(p *Page, classes []analytics.ClassTotal) {
	t := newTable(words("Class"), figures("", "Rooms"), totalColumns())
	for _, class := range classes {
		name := class.Class
		if class.Previews {
			name += " (" + strings.TrimSpace(class.Worker+" previews") + ")"
		} else if class.Worker != "" {
			name += " (" + class.Worker + ")"
		}
		t.add(cells(name, format.Count(class.Rooms)), totalCells(class.Usage, class.CostUSD))
	}
	p.addTable("By class", t)
}

func addByDay(p *Page, days []analytics.DayTotal) {
	s := section{title: "By day", folded: true, table: newTable(words("Day (UTC)"), totalColumns(), words("Data"))}
	var bars []bar
	for _, day := range days {
		b := bar{label: reformat(day.Date, time.DateOnly, "2 Jan"), value: day.CostUSD}
		switch {
		case day.Usage == nil || day.CostUSD == nil:
			s.table.add(cells(day.Date), blanks(len(totalColumns())), cells("no data"))
		case day.Partial:
			b.kind = 1
			data := format.Either(day.NotCollected == "", "partial", "not all collected")
			s.table.add(cells(day.Date), totalCells(*day.Usage, *day.CostUSD), cells(data))
		default:
			s.table.add(cells(day.Date), totalCells(*day.Usage, *day.CostUSD), cells("whole"))
		}
		bars = append(bars, b)
	}
	if len(bars) > 1 {
		s.charts = []chart{columnChart("List cost of each day", "Day (UTC)", listCostAxis, bars, "Whole day", "Partial day")}
	}
	p.addSection(s)
}

func outlook(r *analytics.Report) (items []string) {
	if before := r.Previous; before != nil {
		items = append(items, fmt.Sprintf("The estimated bill is %s, when it was %s.", describeChange(*before), format.USD(before.TotalUSD)))
	}
	if ahead := r.Forecast; ahead != nil {
		items = append(items, fmt.Sprintf("The forecast for %s%s is %s (%s before rounding), "+
			"if the rest of it is like the %s known.",
			reformat(ahead.Month, "2006-01", "January 2006"), apartFrom(ahead.Without),
			format.USD(ahead.TotalUSD), format.USD(ahead.UnroundedUSD), format.Plural(ahead.KnownDays, "day")))
	}
	return items
}

// longestName keeps one name from filling a page. The CSV and JSON have all of it.
const longestName = 80

func roomName(room analytics.Room) string {
	name := ansi.Truncate(format.Text(cmp.Or(room.Name, fmt.Sprintf("(no name) %.12s", room.ObjectID))), longestName, "…")
	if room.Preview != "" {
		name += fmt.Sprintf(" (preview %.60s)", format.Text(room.Preview))
	}
	return name
}

func addRoomList(p *Page, r *analytics.Report, top int) {
	t := newTable(words("Room"), words("Class"), figures("", "Awake", "Alone", "Peak", "Messages"),
		figures("Rows", "written", "read"), leadFigure("List cost"), remarks("Findings"))
	var bars []bar
	for _, room := range r.Rooms[:max(0, min(top, len(r.Rooms)))] {
		known := func(figure string) string { return format.Either(room.RequestsOnly, missing, figure) }
		t.add(cells(roomName(room), room.Class, known(format.Seconds(room.AwakeSeconds)), optional(room.AwakeAloneSeconds, format.Seconds),
			optional(room.MostConnections, format.Count[int]), brief(room.Usage.MessagesIn), known(brief(room.RowsWritten)), known(brief(room.Usage.RowsRead)),
			format.USD(room.CostUSD), cmp.Or(strings.Join(room.Flags, "; "), missing)))
		bars = append(bars, bar{label: roomName(room), value: &room.CostUSD, kind: min(1, len(room.Flags))})
	}
	notes := []string{"Alone is time awake with nobody connected. Peak is the most connections at once."}
	if r.FromSample {
		notes = append(notes,
			"Cloudflare may have scaled requests and messages up from a sample, so a small room's can be far off.")
	}
	if len(t.rows) < r.RoomCount {
		notes = append(notes, fmt.Sprintf("These are %s of %s rooms; the CSV has them all.", format.Count(len(t.rows)), format.Count(r.RoomCount)))
	}
	p.addSection(section{
		title: "Rooms, the dearest first", table: t, notes: notes,
		charts: []chart{barChart("List cost of each room", listCostAxis, bars, "No finding", "Has a finding")},
	})
}
