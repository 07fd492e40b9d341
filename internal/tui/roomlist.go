package tui

import (
	"cmp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
)

// roomList sorts and searches rooms by their indexes, and only when asked, so that drawing does neither.
type roomList struct {
	rooms []analytics.Room
	// words is what each room is found by, in lower case.
	words         []string
	sorted, shown []int
	order         int
	reversed      bool
	search        string
	flagged       bool
	cursor        draw.Cursor
	// cheap is set if no room cost a cent, and the list then gives the cost of a thousand like each.
	cheap bool
}

type roomOrder struct {
	column  string
	compare func(a, b *analytics.Room) int
}

func largestFirst(figure func(*analytics.Room) float64) func(a, b *analytics.Room) int {
	return func(a, b *analytics.Room) int { return cmp.Compare(figure(b), figure(a)) }
}

var roomOrders = []roomOrder{
	{"Cost", largestFirst(func(r *analytics.Room) float64 { return r.CostUSD })},
	{"Awake", largestFirst(func(r *analytics.Room) float64 { return r.AwakeSeconds })},
	{"Alone", largestFirst(func(r *analytics.Room) float64 {
		if r.AwakeAloneSeconds == nil {
			return -1
		}
		return *r.AwakeAloneSeconds
	})},
	{"Written", largestFirst(func(r *analytics.Room) float64 { return r.RowsWritten })},
	{"Room", func(a, b *analytics.Room) int {
		return cmp.Compare(cmp.Or(a.Name, a.ObjectID), cmp.Or(b.Name, b.ObjectID))
	}},
}

func newRoomList(rooms []analytics.Room) roomList {
	list := roomList{rooms: rooms, words: make([]string, len(rooms)), sorted: make([]int, len(rooms))}
	for i, room := range rooms {
		list.sorted[i], list.flagged = i, list.flagged || len(room.Flags) > 0
		list.words[i] = strings.ToLower(roomName(room) + " " + room.Class + " " + room.ObjectID + " " + strings.Join(room.Flags, " "))
	}
	list.cheap = !slices.ContainsFunc(rooms, func(room analytics.Room) bool { return room.CostUSD >= 2*halfCent })
	list.sortBy(0, false)
	return list
}

func (l *roomList) sortBy(order int, reversed bool) {
	l.order, l.reversed = order, reversed
	slices.SortFunc(l.sorted, func(a, b int) int { return cmp.Or(roomOrders[order].compare(&l.rooms[a], &l.rooms[b]), a-b) })
	if reversed {
		slices.Reverse(l.sorted)
	}
	l.find(l.search)
}

func (l *roomList) find(search string) {
	l.search, l.shown, l.cursor = search, l.shown[:0], draw.Cursor{}
	search = strings.ToLower(search)
	for _, i := range l.sorted {
		if strings.Contains(l.words[i], search) {
			l.shown = append(l.shown, i)
		}
	}
}

func (l *roomList) chosen() analytics.Room { return l.rooms[l.shown[l.cursor.Row]] }

func roomName(room analytics.Room) string {
	name := cmp.Or(room.Name, room.ObjectID)
	if room.Preview != "" {
		name += " (preview " + room.Preview + ")"
	}
	return format.Text(name)
}

func (l *roomList) view(size draw.Size) string {
	switch {
	case len(l.rooms) == 0:
		return draw.Notice(size, "No room was used.")
	case len(l.shown) == 0:
		return draw.Notice(size, "No room matches. Press esc to see them all.")
	}
	columns := []draw.Column{
		{Title: "Room"}, {Title: "Class", Width: 16, From: 110}, {Title: "Cost", Width: 11, Right: true}, {Title: "Awake", Width: 8, Right: true},
		{Title: "Alone", Width: 8, Right: true}, {Title: "Written", Width: 9, Right: true}, {Title: "Requests", Width: 10, Right: true, From: 130},
		{Title: "Messages", Width: 12, Right: true, From: 130}, {Title: "Flags", Width: max(12, size.Width/6), From: 70},
	}
	if !l.flagged {
		columns[len(columns)-1].From = size.Width + 1
	}
	sortedBy := slices.IndexFunc(columns, func(column draw.Column) bool { return column.Title == roomOrders[l.order].column })
	times := 1.0
	if l.cheap {
		times = 1000
		columns[2] = draw.Column{Title: "1,000 such", Width: 11, Right: true}
	}
	columns[sortedBy].Title += format.Either(l.reversed, "▲", "▼")
	return draw.Table{Columns: columns, Rows: len(l.shown), Cells: func(row int) []string {
		room := l.rooms[l.shown[row]]
		return []string{
			roomName(room), format.Text(room.Class), format.USD(times * room.CostUSD), format.Either(room.RequestsOnly, draw.Unknown, format.Seconds(room.AwakeSeconds)),
			draw.Optional(room.AwakeAloneSeconds, format.Seconds), format.Either(room.RequestsOnly, draw.Unknown, format.Count(room.RowsWritten)),
			format.Count(room.Usage.Requests),
			format.Count(room.Usage.MessagesIn), draw.Bad.Render(format.Text(strings.Join(room.Flags, ", "))),
		}
	}}.View(&l.cursor, size)
}
