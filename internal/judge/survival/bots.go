package survival

import (
	"fmt"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
)

// BotFailed is the error of an episode in which a bot broke. Its room shows nothing of the game.
func (e Episode) BotFailed(fault string) error {
	if e.Happened && e.Disturbance != "" {
		return fmt.Errorf("a bot failed in a room that had been through the %s, which may have lost what the bot "+
			"expected (%s)", e.Disturbance, fault)
	}
	return fmt.Errorf("a bot failed with no disturbance (%s)", fault)
}

// wasKeptBusy reports whether bots sent often enough to keep a room from being quiet for so long. Nothing shows
// whether they sent keepalives, as real players would, or moves, which real players would not.
func (e Episode) wasKeptBusy(quiet time.Duration) bool {
	return e.Unpaused > 0 && e.Unpaused >= int(e.Paused/quiet)
}

func botsDidNotPause(e Episode) unjudged {
	return unjudged(fmt.Sprintf("the bots sent %s in a pause of %s. If those are moves, make them with "+
		"player.command(), which can be paused. If they are keepalives, they reach the room in real play too",
		format.Plural(e.Unpaused, "message"), format.Seconds(e.Paused.Seconds())))
}

// howToLast is advice for matches that end before they can be disturbed.
func (q *Inquiry) howToLast() string {
	return format.Either(q.Bots, "Have the bot make each move with player.command(), so that it can be paused",
		"Give the scenario's rules an `after`, so that it lasts")
}

// howToResume is advice for a game that takes a player back only with a token.
func (q *Inquiry) howToResume() string {
	return format.Either(q.Bots, "have the bot keep its token in localStorage, and use it when it starts over",
		"capture its token in a rule and use it in `path` or `onOpen`")
}

// howToBeAnswered is advice for a room that says nothing.
func (q *Inquiry) howToBeAnswered() string {
	return format.Either(q.Bots, "Have the bot make a move with player.command() that it answers",
		"Give the scenario an action or a rule that it answers")
}

// isAllBinary reports whether the players were told something, and never in text.
func (t *Transcript) isAllBinary() bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for kind := range t.kinds {
		if !strings.HasPrefix(kind, "binary") {
			return false
		}
	}
	return len(t.kinds) > 0
}
