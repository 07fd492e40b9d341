package tui

import (
	"fmt"
	"math"
	"strings"
	"time"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
)

const (
	oneDay     = 24 * time.Hour
	spanLength = 5 * time.Minute
)

// roomDay shows one UTC day of a room on Cloudflare.
type roomDay struct {
	room       analytics.Room
	day, until time.Time
	readSpans  func(analytics.Room, time.Time) ([]analytics.Span, error)
	// spans is nil while the day is being read.
	spans *spansMsg
}

type spansMsg struct {
	objectID string
	day      time.Time
	spans    []analytics.Span
	err      error
}

func newRoomDay(room analytics.Room, until time.Time, readSpans func(analytics.Room, time.Time) ([]analytics.Span, error)) *roomDay {
	return &roomDay{room: room, day: until.Add(-time.Second).UTC().Truncate(oneDay), until: until, readSpans: readSpans}
}

func (d *roomDay) read() tea.Cmd {
	room, day := d.room, d.day
	d.spans = nil
	return func() tea.Msg {
		spans, err := d.readSpans(room, day)
		return spansMsg{room.ObjectID, day, spans, err}
	}
}

func (d *roomDay) Update(msg tea.Msg) tea.Cmd {
	if read, is := msg.(spansMsg); is && read.objectID == d.room.ObjectID && read.day.Equal(d.day) {
		d.spans = &read
	}
	// One day is asked for at a time, so that a held key does not spend the account's allowance of queries.
	if next := d.day.AddDate(0, 0, direction(keyOf(msg))); d.spans != nil && !next.Equal(d.day) && next.Before(d.until) {
		d.day = next
		return d.read()
	}
	return nil
}

// roomCost is for a thousand rooms where one costs under a cent.
func roomCost(usd float64) string {
	if usd > 0 && usd < 2*halfCent {
		return format.USD(1000*usd) + " for a thousand such rooms"
	}
	return format.USD(usd)
}

func roomFacts(room analytics.Room) []string {
	facts := []string{
		labelled("Cost at list price", draw.Bold.Render(roomCost(room.CostUSD))),
		labelled("Awake", format.Seconds(room.AwakeSeconds)+"; alone "+draw.Optional(room.AwakeAloneSeconds, format.Seconds)),
		labelled("Used", fmt.Sprintf("%s, %s, %s written",
			format.Plural(room.Usage.Requests, "request"), format.Plural(room.Usage.MessagesIn, "message"), format.Plural(room.RowsWritten, "row"))),
	}
	if len(room.Flags) > 0 {
		facts = append(facts, labelled("Flags", draw.Bad.Render(format.Text(strings.Join(room.Flags, ", ")))))
	}
	return facts
}

func (d *roomDay) View(size draw.Size) string {
	facts, date := roomFacts(d.room), d.day.Format("Mon 2 Jan")+", UTC"
	top, rest := size.Top(len(facts) + 2)
	head := draw.Panel(roomName(d.room)+", over the whole period", draw.Stack(facts...), top)
	switch {
	case d.spans == nil:
		return draw.Stack(head, noticePanel(date, rest, "Reading from Cloudflare…"))
	case d.spans.err != nil:
		return draw.Stack(head, noticePanel(date, rest, format.Text(d.spans.err.Error())))
	case len(d.spans.spans) == 0:
		return draw.Stack(head, noticePanel(date, rest, "Cloudflare has nothing for this room on this day. Press ← for the day before."))
	}
	upper, lower := rest.Top(rest.Height / 2)
	return draw.Stack(head,
		draw.ChartPanel("Seconds awake in each five minutes, "+date, d.chart("awake", func(span analytics.Span) float64 { return span.AwakeSeconds }), upper),
		draw.ChartPanel("Most connections at once", d.chart("connections", func(span analytics.Span) float64 { return float64(span.Connections) }), lower))
}

// chart draws the day, with missing spans as zero. Today is drawn only up to its last span:
// the rest may be still to arrive.
func (d *roomDay) chart(name string, figure func(analytics.Span) float64) draw.Chart {
	curve, known := draw.Curve{Name: name}, d.day.Add(oneDay)
	if known.After(d.until) {
		known = d.spans.spans[len(d.spans.spans)-1].Start.Add(spanLength)
	}
	figures := map[int64]float64{}
	for _, span := range d.spans.spans {
		figures[span.Start.Unix()] = figure(span)
	}
	for at := d.day; !at.After(d.day.Add(oneDay)); at = at.Add(spanLength) {
		value := math.NaN()
		if at.Before(known) {
			value = figures[at.Unix()]
		}
		addPoint(&curve, float64(at.Unix()), value)
	}
	label := func(at float64) string { return time.Unix(int64(at), 0).UTC().Format("15:04") }
	return draw.Chart{X: draw.Axis{Label: label}, Curves: []draw.Curve{curve}}
}

func (*roomDay) Keys() []draw.Key {
	return []draw.Key{{Name: "←→", Short: "day", Long: "Show the day before, or after"}, backKey}
}
