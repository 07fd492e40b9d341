package survival

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

func TestWhatIsSaidToTheWriterOfABot(t *testing.T) {
	neverQuiet := func(held string, sends int) func(*Episode) {
		return func(e *Episode) {
			e.Happened = e.Disturbance == ""
			e.Held = held
			e.Unpaused = sends
		}
	}
	const notChecked, cannot = runs.SurvivalNotChecked, runs.SurvivalCannotHappen
	for name, c := range map[string]struct {
		kind    string
		spoil   func(*Episode)
		outcome runs.SurvivalOutcome
		says    string
	}{
		"a bot's timer":      {Hibernation, neverQuiet("", 12), notChecked, "the bots sent 12 messages in a pause"},
		"the room's alarm":   {Hibernation, neverQuiet("", 1), cannot, "an alarm or a keepalive"},
		"the room's timer":   {Hibernation, neverQuiet("timer", 12), cannot, "a pending timer"},
		"never evicted":      {Eviction, neverQuiet("timer", 12), notChecked, "the bots sent 12 messages"},
		"nothing to evict":   {Eviction, neverQuiet("", 0), cannot, "it hibernates instead"},
		"a match that ended": {Restart, func(e *Episode) { e.Before.Ended = !e.Scouts }, notChecked, "player.command()"},
		"no way back":        {Restart, func(e *Episode) { e.Missing = 2 }, notChecked, "localStorage"},
	} {
		t.Run(name, func(t *testing.T) {
			inquiry := Inquiry{Players: 2, Bots: true, Hide: func(text string) string { return text }}
			inquiry.Play = func(plan Plan) (Episode, error) {
				played := plain().play(plan, room{})
				c.spoil(&played)
				return played, nil
			}
			if err := inquiry.Scout(); err != nil {
				t.Fatal(err)
			}
			row := inquiry.Examine(c.kind).Row
			if row.Outcome != c.outcome || !strings.Contains(row.Note, c.says) || strings.Contains(row.Note, "rule") {
				t.Errorf("got %q: %s", row.Outcome, row.Note)
			}
		})
	}
}
