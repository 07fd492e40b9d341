package live

import (
	"context"
	"io"
	"os"
	"time"

	tea "charm.land/bubbletea/v2"
	"golang.org/x/term"

	"github.com/roomscope/roomscope/internal/tui/draw"
)

const (
	readBoardEvery = 500 * time.Millisecond
	framesASecond  = 8
)

// Show draws a board on a terminal until ctx ends or the user asks to stop, and reports whether the user did.
// The terminal has been restored when it returns.
func Show(ctx context.Context, board *Board, command string, terminal *os.File) (stop bool, err error) {
	m := &model{board: board, command: command, began: time.Now()}
	program := tea.NewProgram(m, tea.WithOutput(terminal), tea.WithFPS(framesASecond), tea.WithoutSignalHandler())
	defer context.AfterFunc(ctx, program.Quit)()
	_, err = program.Run()
	return m.stop, err
}

type model struct {
	board   *Board
	command string
	began   time.Time

	state
	elapsed       time.Duration
	size          draw.Size
	helping, stop bool
}

type readBoardMsg time.Time

func (m *model) Init() tea.Cmd { return func() tea.Msg { return readBoardMsg(m.began) } }

func (m *model) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case readBoardMsg:
		m.state, m.elapsed = m.board.snapshot(), time.Time(msg).Sub(m.began)
		return m, tea.Tick(readBoardEvery, func(now time.Time) tea.Msg { return readBoardMsg(now) })
	case tea.WindowSizeMsg:
		m.size = draw.Size{Width: msg.Width, Height: msg.Height}
	case tea.KeyPressMsg:
		if key := msg.String(); key == "q" || key == "ctrl+c" {
			m.stop = true
			return m, tea.Quit
		}
		m.helping = !m.helping && msg.String() == "?"
	}
	return m, nil
}

var keys = []draw.Key{
	{Name: "?", Short: "keys", Long: "Show or hide this help"},
	{Name: "q", Short: "stop and keep the run", Long: "Stop cleanly, and keep what has been measured"},
	{Name: "ctrl+c", Long: "The same. Once more, and Roomscope ends at once"},
}

func (m *model) View() tea.View {
	content := draw.TooSmall(m.size)
	if content == "" {
		body, _ := m.size.Top(m.size.Height - 2)
		content = draw.Help(keys, body)
		if !m.helping {
			content = m.panels(body)
		}
		content = draw.Stack(m.header(), content, draw.Footer(nil, keys, m.size.Width))
	}
	return tea.View{Content: content, AltScreen: true}
}

// Terminal returns out as a terminal if a person is there to watch it and press keys, and otherwise nil.
func Terminal(out io.Writer) *os.File {
	file, isFile := out.(*os.File)
	if !isFile || os.Getenv("CI") != "" || os.Getenv("TERM") == "dumb" {
		return nil
	}
	if width, _, err := term.GetSize(int(file.Fd())); err != nil || width == 0 || !term.IsTerminal(int(os.Stdin.Fd())) || inBackground() {
		return nil
	}
	return file
}
