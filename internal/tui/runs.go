package tui

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/internal/view/card"
	"github.com/roomscope/roomscope/reports"
	"github.com/roomscope/roomscope/runs"
)

// runsScreen lists the saved runs, the newest first.
type runsScreen struct {
	outside
	listed  bool
	err     error
	entries []entry
	cursor  draw.Cursor
	// baseline is the folder of the run that another will be compared with.
	baseline string
	here     gameHere
	// seeking is set at first in a game's folder, until the latest run of a game has been found and chosen.
	seeking bool
}

// entry is one run in the list. It keeps only the text, since a run's histograms are large.
type entry struct {
	dir string
	// cells is nil until the run has been read.
	cells  []string
	report string
	// card is nil unless the run is a game's.
	card *card.Card
}

type listedMsg struct {
	here gameHere
	dirs []string
	err  error
}

func (s *runsScreen) list() tea.Cmd {
	return func() tea.Msg {
		found, err := os.ReadDir(s.runsDir)
		if errors.Is(err, fs.ErrNotExist) {
			err = nil
		}
		msg := listedMsg{here: s.findGame(), err: err}
		// A folder's name starts with its time.
		for _, folder := range slices.Backward(found) {
			if folder.IsDir() {
				msg.dirs = append(msg.dirs, filepath.Join(s.runsDir, folder.Name()))
			}
		}
		return msg
	}
}

// readNext reads one run at a time, so that the newest show at once.
func (s *runsScreen) readNext() tea.Cmd {
	i := slices.IndexFunc(s.entries, func(e entry) bool { return e.cells == nil })
	if i < 0 {
		return nil
	}
	dir, zone := s.entries[i].dir, s.now().Location()
	return func() tea.Msg {
		run, err := runs.Read(dir)
		if err != nil {
			return entry{dir: dir, report: format.Text(err.Error()), cells: []string{
				draw.Unknown, "", draw.Outcome("unreadable"), "", "", "", format.Text(filepath.Base(dir)),
			}}
		}
		var results []string
		for _, result := range run.Results {
			results = append(results, result.Name)
		}
		return entry{dir: dir, report: textOf(reports.Run(run)), card: card.Of(run), cells: []string{
			run.StartedAt.In(zone).Format("Jan 02 15:04"), format.Text(run.Command), draw.Outcome(runs.Verdict(format.Text(string(run.Verdict)))),
			format.Seconds(run.Seconds), format.Count(len(run.Findings)),
			format.Text(cmp.Or(run.Target.Name, run.Target.Kind)), format.Text(strings.Join(results, ", ")),
		}}
	}
}

func (s *runsScreen) chosenDir() string {
	if len(s.entries) == 0 {
		return ""
	}
	return s.entries[s.cursor.Row].dir
}

func (s *runsScreen) Update(msg tea.Msg) tea.Cmd {
	switch msg := msg.(type) {
	case finishedMsg:
		return s.list()
	case listedMsg:
		s.seeking = !s.listed && msg.here.scenario != "" && len(msg.dirs) > 0
		s.here = msg.here
		s.listed, s.err, s.entries, s.cursor = true, msg.err, nil, draw.Cursor{}
		for _, dir := range msg.dirs {
			s.entries = append(s.entries, entry{dir: dir})
		}
		return s.readNext()
	case entry:
		if i := slices.IndexFunc(s.entries, func(e entry) bool { return e.dir == msg.dir }); i >= 0 {
			s.entries[i] = msg
			if s.seeking && msg.card != nil {
				s.cursor.Row = i
			}
			s.seeking = s.seeking && msg.card == nil && i < len(s.entries)-1
		}
		return s.readNext()
	case tea.KeyPressMsg:
		s.seeking = false
		return s.press(msg.String())
	}
	return nil
}

func (s *runsScreen) press(key string) tea.Cmd {
	switch chosen := s.chosenDir(); {
	case key == "n":
		return send(startMsg{})
	case key == "r":
		return s.list()
	case chosen == "":
	case key == "enter" && s.entries[s.cursor.Row].card != nil:
		return send(showMsg{gameTab})
	case key == "enter":
		return send(openMsg{&pager{title: filepath.Base(chosen), text: s.entries[s.cursor.Row].report}})
	case key == "esc", key == "c" && s.baseline == chosen:
		s.baseline = ""
	case key == "c" && s.baseline == "":
		s.baseline = chosen
	case key == "c":
		return compare(s.baseline, chosen)
	default:
		s.cursor.Move(key, len(s.entries))
	}
	return nil
}

func compare(oldDir, newDir string) tea.Cmd {
	return func() tea.Msg {
		text, err := comparisonText(oldDir, newDir)
		if err != nil {
			text = "These runs cannot be compared.\n\n" + format.Text(err.Error())
		}
		return openMsg{&pager{title: filepath.Base(oldDir) + " → " + filepath.Base(newDir), text: text}}
	}
}

func comparisonText(oldDir, newDir string) (string, error) {
	before, oldErr := runs.Read(oldDir)
	after, newErr := runs.Read(newDir)
	if err := cmp.Or(oldErr, newErr); err != nil {
		return "", err
	}
	comparison, err := runs.Compare(before, after)
	if err != nil {
		return "", err
	}
	return textOf(reports.Comparison(comparison, "")), nil
}

func (s *runsScreen) View(size draw.Size) string {
	switch {
	case !s.listed:
		return noticePanel("Runs", size)
	case s.err != nil:
		return noticePanel("Runs", size, format.Text(s.err.Error()))
	case len(s.entries) == 0:
		return noticePanel("Runs", size, draw.Bold.Render("No runs have been saved in this folder yet."), "",
			"Press "+draw.Heading.Render("n")+" to measure a room. It runs on this machine, with no account.",
			"Or press "+draw.Heading.Render("6")+" to price a game from its shape.")
	}
	table := draw.Table{
		Columns: []draw.Column{
			{Title: "Started", Width: 12}, {Title: "Command", Width: 7}, {Title: "Verdict", Width: 12}, {Title: "Took", Width: 8, Right: true},
			{Title: "Findings", Width: 8, Right: true, From: 70}, {Title: "Target", Width: 20, From: 100}, {Title: "Results"},
		},
		Rows: len(s.entries),
		Cells: func(row int) []string {
			cells := slices.Clone(s.entries[row].cells)
			if cells == nil {
				return []string{"reading…"}
			}
			if s.entries[row].dir == s.baseline {
				cells[len(cells)-1] = draw.Other.Render("◆ baseline ") + cells[len(cells)-1]
			}
			return cells
		},
	}
	title := format.Plural(len(s.entries), "run")
	if s.baseline != "" {
		title += ": press c on another to compare it with the baseline"
	}
	list, rest := size.Top(min(len(s.entries)+3, size.Height/2))
	chosen := s.entries[s.cursor.Row]
	preview := (&pager{title: "Report", text: chosen.report}).View(rest)
	if chosen.card != nil {
		preview = draw.Panel(cardTitle(*chosen.card, rest.Width), cardBody(*chosen.card, rest.Width), rest)
	}
	return draw.Stack(draw.Panel(title, table.View(&s.cursor, list.Inside()), list), preview)
}

func (s *runsScreen) Keys() []draw.Key {
	keys := []draw.Key{{Name: "n", Short: "new run", Long: "Start a run"}}
	if len(s.entries) > 0 {
		keys = append(keys, moveKey,
			draw.Key{Name: "enter", Short: "open", Long: "Open a game's card, or the report of another run"},
			draw.Key{Name: "c", Short: "compare", Long: "Mark a baseline, then compare another run with it"},
			draw.Key{Name: "esc", Long: "Forget the baseline"})
	}
	return append(keys, draw.Key{Name: "r", Short: "reload", Long: "Look for new runs"})
}
