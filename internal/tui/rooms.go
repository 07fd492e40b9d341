package tui

import (
	"fmt"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/reports"
)

const (
	cloudflareDays = 7
	roomsInReport  = 20
)

// roomsScreen is the rooms report, of the chosen run or, when asked, of the Cloudflare account.
type roomsScreen struct {
	outside
	chosen       chosenMsg
	onCloudflare bool
	// account is nil until it is asked for, and has neither report nor error while it is being read.
	account *accountMsg

	// notice says why there is no report.
	notice    string
	report    *analytics.Report
	list      roomList
	searching bool
}

type accountMsg struct {
	report *analytics.Report
	err    error
}

func (s *roomsScreen) Typing() bool { return s.searching }

func (s *roomsScreen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case chosenMsg:
		s.chosen = msg
		if !s.onCloudflare {
			s.load()
		}
	case accountMsg:
		s.account = &msg
		s.load()
	case tea.KeyPressMsg, tea.PasteMsg:
		if !s.searching {
			return s.press(keyOf(msg))
		}
		switch key := keyOf(msg); key {
		case "enter":
			s.searching = false
		case "esc":
			s.searching = false
			s.list.find("")
		case "up", "down":
			s.list.cursor.Move(key, len(s.list.shown))
		default:
			s.list.find(edit(s.list.search, msg))
		}
	}
	return nil
}

func (s *roomsScreen) load() {
	var err error
	s.report, s.notice, s.searching = nil, "", false
	switch {
	case s.onCloudflare:
		s.report, err = s.account.report, s.account.err
		s.notice = fmt.Sprintf("Reading the last %d days from Cloudflare…", cloudflareDays)
	case s.chosen.run != nil:
		s.report, err = analytics.FromRun(s.chosen.run, s.chosen.run.PriceList())
	}
	if err != nil {
		s.report, s.notice = nil, format.Text(err.Error())
	}
	s.list = roomList{}
	if s.report != nil {
		s.list = newRoomList(s.report.Rooms)
	}
}

func (s *roomsScreen) press(key string) tea.Cmd {
	switch {
	case key == "c":
		return s.switchSource()
	case s.report == nil:
	case key == "/":
		s.searching = true
	case key == "esc":
		s.list.find("")
	case key == "s":
		s.list.sortBy(cycle(s.list.order, 1, len(roomOrders)), false)
	case key == "S":
		s.list.sortBy(s.list.order, !s.list.reversed)
	case key == "o":
		return send(openMsg{&pager{title: "Rooms report", text: textOf(reports.Rooms(s.report, roomsInReport))}})
	case key == "enter" && len(s.list.shown) > 0 && s.onCloudflare:
		day := newRoomDay(s.list.chosen(), s.report.Until, s.readSpans)
		return tea.Sequence(send(openMsg{day}), day.read())
	case key == "enter" && len(s.list.shown) > 0:
		return send(openMsg{newPlayedRoom(s.list.chosen(), s.chosen.run)})
	default:
		s.list.cursor.Move(key, len(s.list.shown))
	}
	return nil
}

// switchSource goes between the chosen run and the Cloudflare account.
// It reads the account the first time, and again only after a failure.
func (s *roomsScreen) switchSource() (read tea.Cmd) {
	s.onCloudflare = !s.onCloudflare
	if s.onCloudflare && (s.account == nil || s.account.err != nil) {
		s.account, read = &accountMsg{}, func() tea.Msg {
			report, err := s.readRooms(analytics.Query{Since: s.now().AddDate(0, 0, -cloudflareDays), Now: s.now()})
			return accountMsg{report, err}
		}
	}
	s.load()
	return read
}

func (s *roomsScreen) View(size draw.Size) string {
	switch {
	case s.report == nil && s.onCloudflare:
		return noticePanel("Rooms on Cloudflare", size, s.notice, "", "Press c for the rooms of the chosen run.")
	case s.report == nil:
		return noticePanel("Rooms", size, s.notice+s.chosen.absence(), "", "Press c for the rooms of your Cloudflare account.")
	}
	source := "metered locally"
	if s.report.Source == estimator.SourceCloudflare {
		source = "counted by Cloudflare"
	}
	title := fmt.Sprintf("%s of %s, %s", format.Plural(s.report.RoomCount, "room"), format.Text(s.report.Scope), source)
	summary := fmt.Sprintf("%s at list price, awake for %s, %s",
		draw.Bold.Render(format.USD(s.report.CostUSD)), format.Seconds(s.report.AwakeHours*3600), format.Plural(len(s.report.Findings), "finding"))
	if gaps := len(s.report.Gaps); gaps > 0 {
		summary += ", " + draw.Warn.Render(format.Plural(gaps, "gap")+" (press o)")
	}
	if deployments := s.report.Deployments; deployments != nil {
		summary += ", " + format.USD(deployments.Previews.CostUSD) + " in previews"
	}
	if other := s.report.OtherProducts; other != nil && other.CostUSD > 0 {
		summary += ", " + format.USD(other.CostUSD) + " more in other products"
	}
	width := size.Inside().Width
	if s.searching {
		summary = draw.Heading.Render("/") + withCaret(s.list.search, width/2)
	} else if s.list.search != "" {
		summary = draw.Heading.Render("/") + s.list.search
	}
	place := fmt.Sprintf(" %s of %s", format.Count(min(s.list.cursor.Row+1, len(s.list.shown))), format.Count(len(s.list.shown)))
	_, rest := size.Inside().Top(1)
	return draw.Panel(title, draw.Stack(draw.Ends(summary, draw.Muted.Render(place), width), s.list.view(rest)), size)
}

func (s *roomsScreen) Keys() []draw.Key {
	source := draw.Key{Name: "c", Short: "Cloudflare", Long: fmt.Sprintf("Read your account's last %d days from Cloudflare", cloudflareDays)}
	if s.onCloudflare {
		source = draw.Key{Name: "c", Short: "the run", Long: "Show the rooms of the chosen run"}
	}
	switch {
	case s.searching:
		return []draw.Key{{Name: "enter", Short: "keep the search"}, {Name: "esc", Short: "clear"}}
	case s.report == nil:
		return []draw.Key{source}
	}
	return []draw.Key{
		{Name: "enter", Short: "open", Long: "Show the room's day"}, {Name: "/", Short: "search", Long: "Search names, classes, ids and flags; esc clears"},
		{Name: "s", Short: "sort", Long: "Sort by the next column"}, source, {Name: "o", Short: "report", Long: "Read the report, with its findings and gaps"},
		{Name: "S", Short: "reverse", Long: "Reverse the order"}, moveKey,
	}
}
