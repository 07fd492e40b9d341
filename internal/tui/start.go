package tui

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/internal/tui/draw"
)

// setting is one line of the start form. Left empty, it takes the command's own default.
type setting struct{ label, flag, hint string }

var (
	scenarioSetting = setting{"Scenario file", "scenario", "none: play the bench"}
	projectSetting  = setting{"Project folder", "project", "the folder of its wrangler file"}
	durationSetting = setting{"Duration", "duration", "such as 10s or 2m"}
	profileSetting  = setting{"Profile", "profile", "cpu or heap"}
	mostSetting     = setting{"Most players", "max-players", "the most to try in a room"}
)

type job struct {
	command, about string
	settings       []setting
}

var jobs = []job{
	{"measure", "Finds a room's limit, profiles it, soaks it and prices it, in about two minutes.", []setting{scenarioSetting, projectSetting, mostSetting, durationSetting}},
	{"rates", "Fills bench rooms with players, and says what tick rate each held.", []setting{
		{"Players", "players", "in the room"}, {"Units", "units", "that move on every tick"}, {"Ticks a second", "rate", "such as 10"},
		{"Commands a second", "cps", "over all players"}, durationSetting, profileSetting,
	}},
	{"soak", "Leaves and restarts many rooms, and finds any that stays awake or loses data.", []setting{
		scenarioSetting, projectSetting, {"Rooms at a time", "lanes", "such as 10"}, durationSetting,
	}},
	{"limits", "Searches for the most players that a room holds.", []setting{scenarioSetting, projectSetting, mostSetting, durationSetting}},
	{"play", "Plays a scenario file as it is written.", []setting{
		{"Scenario file", "scenario", "or idle, latency or wire"}, projectSetting, durationSetting, profileSetting,
	}},
}

// startForm builds a command line and plays it. It has no --url, so it loads only this machine.
type startForm struct {
	launch func(args []string) tea.Cmd
	job    int
	// row 0 is the job, and the rest are its settings.
	row     int
	values  map[string]string
	problem string
}

func newStartForm(launch func([]string) tea.Cmd) *startForm {
	const usualScenario = "roomscope.yaml"
	form := &startForm{launch: launch, values: map[string]string{}}
	if _, err := os.Stat(usualScenario); err == nil {
		form.values["scenario"] = usualScenario
		if _, isProject := project.FindConfig(filepath.Dir(usualScenario)); isProject {
			form.values["project"] = "."
		}
	}
	return form
}

func (f *startForm) args() []string {
	args := []string{jobs[f.job].command}
	for _, setting := range jobs[f.job].settings {
		switch value := strings.TrimSpace(f.values[setting.flag]); {
		case value == "":
		case args[0] == "play" && setting.flag == "scenario":
			args = append(args, value)
		default:
			args = append(args, "--"+setting.flag, value)
		}
	}
	return args
}

func (f *startForm) Typing() bool { return f.row > 0 }

func (f *startForm) Update(msg tea.Msg) tea.Cmd {
	settings := jobs[f.job].settings
	if finished, is := msg.(finishedMsg); is {
		if f.problem = finished.problem; f.problem == "" {
			f.row = 0
			return send(closeMsg{})
		}
	}
	switch key := keyOf(msg); {
	case key == "esc":
		return send(closeMsg{})
	case key == "enter" && jobs[f.job].command == "play" && strings.TrimSpace(f.values["scenario"]) == "":
		f.row, f.problem = 1, "Name the scenario to play; roomscope init writes one."
	case key == "enter":
		return f.launch(f.args())
	case key == "down" || key == "tab":
		f.row = cycle(f.row, 1, len(settings)+1)
	case key == "up" || key == "shift+tab":
		f.row = cycle(f.row, -1, len(settings)+1)
	case f.row == 0:
		f.job = cycle(f.job, direction(key), len(jobs))
	default:
		flag := settings[f.row-1].flag
		f.values[flag] = edit(f.values[flag], msg)
	}
	return nil
}

func (f *startForm) View(size draw.Size) string {
	const labelWidth = 19
	width := size.Inside().Width
	line := func(row int, label, value string) string {
		if row == f.row {
			return draw.Heading.Render(draw.Pad("▸ "+label, labelWidth+2)) + value
		}
		return "  " + draw.Pad(label, labelWidth) + value
	}
	var choices []string
	for i, job := range jobs {
		if i == f.job {
			choices = append(choices, draw.Selected.Render("["+job.command+"]"))
		} else {
			choices = append(choices, " "+job.command+" ")
		}
	}
	lines := []string{line(0, "Job", strings.Join(choices, "")), "", draw.Wrap(jobs[f.job].about, width), ""}
	for i, setting := range jobs[f.job].settings {
		value := f.values[setting.flag]
		if i+1 == f.row {
			value = withCaret(value, width-labelWidth-2)
		}
		if f.values[setting.flag] == "" {
			value += draw.Muted.Render("(" + setting.hint + ")")
		}
		lines = append(lines, line(i+1, setting.label, value))
	}
	command := draw.Wrap(strings.Join(slices.Insert(f.args(), 0, "$ roomscope"), " "), width)
	lines = append(lines, "", command, draw.Bad.Render(draw.Wrap(f.problem, width)))
	return draw.Panel("Start a run on this machine", draw.Stack(lines...), size)
}

func (*startForm) Keys() []draw.Key {
	return []draw.Key{
		{Name: "enter", Short: "start", Long: "Start the run. An empty setting takes its default"},
		{Name: "←→", Short: "job", Long: "Choose the job"}, {Name: "↑↓", Short: "setting", Long: "Move to a setting, and type"},
		{Name: "ctrl+u", Short: "clear", Long: "Clear the setting"}, backKey,
	}
}
