package rootcmd

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

var (
	shapeFlags   = []string{"mode", "matches-per-day", "players", "match-length", "messages-per-minute"}
	tickingFlags = []string{"save-every", "rows-per-save", "alarm-every"}
	worldFlags   = []string{
		"worlds", "visits-per-day", "visit-length", "game-speed", "step", "update-every", "strategy",
	}
)

func (o *estimateFlags) addFlags() {
	flags := o.command.Flags()
	g := &o.game
	w := &o.world
	flags.SortFlags = false
	flags.StringVar(&o.preset, "preset", "", "start from the `NAME`d kind of game: "+strings.Join(presetNames(), ", "))
	flags.StringVar(&o.usage, "usage", "", "price the month's quantities in a YAML or JSON `FILE`")
	flags.StringVar(&o.run, "run", "", "price the game that a saved `RUN` measured")
	flags.StringVar(&o.result, "result", "",
		"the `NAME` of one of the run's results (default: the only one with a match)")
	flags.StringVar((*string)(&g.Mode), "mode", "", "the `MODE`: event, sync or lockstep")
	flags.Var(cli.Number(&g.MatchesPerDay), "matches-per-day", "matches a day")
	flags.Var(cli.Number(&g.Players), "players", "players in a match")
	flags.Var(cli.Seconds(&g.MatchSeconds), "match-length", "how long a match lasts")
	flags.Var(cli.Number(&g.MessagesPerMinute), "messages-per-minute", "messages from each player")
	flags.Var(cli.Seconds(&g.WakeSeconds), "wake", "how long a message keeps a sleeping room awake")
	flags.Var(cli.Number(&g.RowsPerMove), "rows-per-move", "event: rows written for a move; 2 when each sets a timer")
	flags.Var(cli.Seconds(&g.SaveEverySeconds), "save-every", "sync and lockstep: the time between saves")
	flags.Var(cli.Number(&g.RowsPerSave), "rows-per-save", "sync and lockstep: rows written for a save")
	flags.Var(cli.Seconds(&g.AlarmEverySeconds), "alarm-every", "the time between a ticking room's alarms; 0 for none")
	flags.Var(cli.Number(&g.RowsPerTurn), "rows-per-turn", "lockstep: rows written for a turn that holds an order")
	flags.StringVar(&o.turnClock, "turn-clock", "room", "lockstep: `WHO` keeps the clock, room or players")
	flags.Var(cli.Number(&o.peak), "peak", "how many times the average the busiest hour has, for sizing other hosts")
	flags.Var(cli.Number(&w.Worlds), "worlds", "price this many worlds that run while nobody plays")
	flags.Var(cli.Number(&w.VisitsPerDay), "visits-per-day", "worlds: visits to each")
	flags.Var(cli.Seconds(&w.VisitSeconds), "visit-length", "worlds: how long a visit lasts")
	flags.Var(cli.Number(&w.GameSpeed), "game-speed", "worlds: game days in a real day")
	flags.Var(cli.Seconds(&w.StepSeconds), "step", "worlds: how long it takes to work out a game day")
	flags.Var(cli.Seconds(&w.UpdateEverySeconds), "update-every", "worlds: the fixed alarm (default: once a game day)")
	flags.StringVar(&w.Strategy, "strategy", w.Strategy,
		"worlds: the `NAME` of the one to bill in full: tick, alarm, visit or back-off")
	o.prices.Add(o.command)
}

var capital = regexp.MustCompile(`[A-Z]`)

// flagOf names the flag that fills a field of the model.
func flagOf(field string) string {
	switch field {
	case "matchSeconds":
		return "match-length"
	case "visitSeconds":
		return "visit-length"
	}
	return strings.ToLower(capital.ReplaceAllString(strings.TrimSuffix(field, "Seconds"), "-$0"))
}

// fromPreset marks a flag that a preset set, which may be left unused without complaint.
const fromPreset = "preset"

// only fails if the user gave a flag that has no meaning beside chosen.
func (o *estimateFlags) only(chosen string, allowed []string) (err error) {
	allowed = append(allowed, "prices", "log-bytes", "json", "format", "out", "plots")
	if o.usage == "" && o.run == "" {
		allowed = append(allowed, "preset")
	}
	o.command.Flags().Visit(func(flag *pflag.Flag) {
		if err == nil && flag.Annotations[fromPreset] == nil && !slices.Contains(allowed, flag.Name) {
			err = fmt.Errorf("--%s does not go with %s", flag.Name, chosen)
		}
	})
	return err
}

// presets are starting points of our own choosing, not measurements. Only rts is a published example, Tickflare's.
var presets = map[string]string{
	"rts": "mode=lockstep matches-per-day=500 players=8 match-length=30m messages-per-minute=12",
	"card-game": "mode=event matches-per-day=2000 players=4 match-length=15m messages-per-minute=3 " +
		"rows-per-move=2",
	"arena": "mode=sync matches-per-day=1000 players=10 match-length=8m messages-per-minute=600",
	"co-op": "mode=sync matches-per-day=300 players=4 match-length=40m messages-per-minute=300",
	"auto-battler": "mode=event matches-per-day=1000 players=8 match-length=30m messages-per-minute=8 " +
		"rows-per-move=2",
	"persistent-world": "worlds=1000",
}

func presetNames() []string { return slices.Sorted(maps.Keys(presets)) }

// applyPreset sets the flags that the user has not.
func (o *estimateFlags) applyPreset() error {
	if o.preset == "" {
		return nil
	}
	name := strings.ReplaceAll(strings.ToLower(o.preset), " ", "-")
	switch name {
	case "card", "cards":
		name = "card-game"
	case "coop":
		name = "co-op"
	case "world":
		name = "persistent-world"
	}
	settings, known := presets[name]
	if !known {
		return fmt.Errorf("--preset %q is unknown; %s", o.preset, suggest.Hint(name, presetNames()))
	}
	flags := o.command.Flags()
	for setting := range strings.FieldsSeq(settings) {
		flag, value, _ := strings.Cut(setting, "=")
		if o.given(flag) {
			continue
		}
		if err := cmp.Or(flags.Set(flag, value), flags.SetAnnotation(flag, fromPreset, []string{name})); err != nil {
			return err
		}
	}
	return nil
}
