package tui

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/cli/runcmd"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/tui/draw"
)

// setting is one line of the start form. Left empty, it takes the job's own default.
type setting struct{ label, flag, hint string }

var (
	scenarioSetting = setting{"Scenario file", "scenario", "none: play the bench"}
	projectSetting  = setting{"Project folder", "project", "the folder of its wrangler file"}
	durationSetting = setting{"Duration", "duration", "such as 10s or 2m"}
	profileSetting  = setting{"Profile", "profile", "cpu or heap"}
	mostSetting     = setting{"Most players", "max-players", "the most to try in a room"}
)

// offer is a job that the form can start.
type offer struct {
	kind     job.Kind
	about    string
	settings []setting
}

// kindRecord is offered with the jobs, though it is a command of its own.
const kindRecord job.Kind = "record"

var offers = []offer{
	{job.KindMeasure, "Finds a room's limit, profiles it, soaks it and prices it, in about two minutes.", []setting{
		scenarioSetting, projectSetting, mostSetting, durationSetting,
	}},
	{job.KindRates, "Fills bench rooms with players, and says what tick rate each held.", []setting{
		{"Players", "players", "in the room"},
		{"Units", "units", "that move on every tick"},
		{"Ticks a second", "rate", "such as 10"},
		{"Commands a second", "cps", "over all players"},
		durationSetting, profileSetting,
	}},
	{job.KindSoak, "Leaves and restarts many rooms, and finds any that stays awake or loses data.", []setting{
		scenarioSetting, projectSetting, {"Rooms at a time", "lanes", "such as 10"}, durationSetting,
	}},
	{job.KindLimits, "Searches for the most players that a room holds.", []setting{
		scenarioSetting, projectSetting, mostSetting, durationSetting,
	}},
	{kindRecord, "Serves the game for you to play once in the browser, and writes its scenario.", []setting{
		{"Browser tabs", "players", "one for each player: 2"},
		{"Dev server", "client", "if one serves the pages"},
		{"File to write", "out", job.UsualScenarioFile},
	}},
	{job.KindPlay, "Plays a scenario file as it is written.", []setting{
		{"Scenario file", "scenario", "or idle, latency or wire"}, projectSetting, durationSetting, profileSetting,
	}},
}

// startForm builds a job.Spec and plays it. It has no URL, so it loads only this machine.
type startForm struct {
	outside
	chosen int
	// row 0 is the job, and the rest are its settings.
	row     int
	values  map[string]string
	problem string
}

// startMsg opens the form, on a job if it names one.
type startMsg struct{ kind job.Kind }

func newStartForm(world outside) *startForm {
	return &startForm{outside: world, values: map[string]string{}}
}

// open fills in the game of this folder, where nothing has been typed.
func (f *startForm) open(kind job.Kind, here gameHere) {
	if here.scenario != "" && f.values["scenario"] == "" {
		f.values["scenario"] = here.scenario
		if here.isProject && f.values["project"] == "" {
			f.values["project"] = "."
		}
	}
	f.problem = ""
	if kind != "" {
		f.row = 0
		f.chosen = slices.IndexFunc(offers, func(o offer) bool { return o.kind == kind })
	}
}

func (f *startForm) value(flag string) string { return strings.TrimSpace(f.values[flag]) }

// words are the arguments and the flags of the command that would make the same run.
func (f *startForm) words() (args, flags []string) {
	offer := offers[f.chosen]
	for _, setting := range offer.settings {
		switch value := f.value(setting.flag); {
		case value == "":
		case offer.kind == job.KindPlay && setting.flag == "scenario":
			args = append(args, value)
		default:
			flags = append(flags, "--"+setting.flag, value)
		}
	}
	return args, flags
}

// start launches the run, or says what is wrong with it.
func (f *startForm) start() tea.Cmd {
	if offers[f.chosen].kind == job.KindPlay && f.value("scenario") == "" {
		f.row = 1
		f.problem = "Name the scenario to play; roomscope record writes one."
		return nil
	}
	args, flags := f.words()
	if offers[f.chosen].kind == kindRecord {
		return f.record(flags)
	}
	spec, err := runcmd.SpecOf(offers[f.chosen].kind, args, flags)
	if err != nil {
		f.problem = "It could not run: " + format.Text(err.Error())
		return nil
	}
	return f.launch(spec)
}

func (f *startForm) Typing() bool { return f.row > 0 }

func (f *startForm) Update(msg tea.Msg) tea.Cmd {
	settings := offers[f.chosen].settings
	if finished, is := msg.(finishedMsg); is {
		f.problem = finished.problem
		if f.problem == "" {
			f.row = 0
			return send(closeMsg{})
		}
	}
	switch key := keyOf(msg); {
	case key == "esc":
		return send(closeMsg{})
	case key == "enter":
		return f.start()
	case key == "down" || key == "tab":
		f.row = cycle(f.row, 1, len(settings)+1)
	case key == "up" || key == "shift+tab":
		f.row = cycle(f.row, -1, len(settings)+1)
	case f.row == 0:
		f.chosen = cycle(f.chosen, direction(key), len(offers))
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
	for i, offer := range offers {
		if i == f.chosen {
			choices = append(choices, draw.Selected.Render("["+string(offer.kind)+"]"))
		} else {
			choices = append(choices, " "+string(offer.kind)+" ")
		}
	}
	// On a narrow terminal the jobs need the label's room.
	jobs := line(0, "Job", strings.Join(choices, ""))
	if ansi.StringWidth(jobs) > width {
		jobs = format.Either(f.row == 0, draw.Heading.Render("▸ "), "  ") + strings.Join(choices, "")
	}
	lines := []string{jobs, "", draw.Wrap(offers[f.chosen].about, width), ""}
	for i, setting := range offers[f.chosen].settings {
		value := f.values[setting.flag]
		if i+1 == f.row {
			value = withCaret(value, width-labelWidth-2)
		}
		if f.values[setting.flag] == "" {
			value += draw.Muted.Render("(" + setting.hint + ")")
		}
		lines = append(lines, line(i+1, setting.label, value))
	}
	args, flags := f.words()
	words := slices.Concat([]string{"$ roomscope", string(offers[f.chosen].kind)}, args, flags)
	command := draw.Wrap(strings.Join(words, " "), width)
	lines = append(lines, "", command, draw.Bad.Render(draw.Wrap(f.problem, width)))
	return draw.Panel("Start a run on this machine", draw.Stack(lines...), size)
}

func (*startForm) Keys() []draw.Key {
	return []draw.Key{
		{Name: "enter", Short: "start", Long: "Start the run. An empty setting takes its default"},
		{Name: "←→", Short: "job", Long: "Choose the job"},
		{Name: "↑↓", Short: "setting", Long: "Move to a setting, and type"},
		{Name: "ctrl+u", Short: "clear", Long: "Clear the setting"},
		backKey,
	}
}
