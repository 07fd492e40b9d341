package swarm

import (
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// closeMeaning is what the end of a connection says about the room.
type closeMeaning uint8

const (
	notLost closeMeaning = iota
	// closedOnPurpose is the end of a match, an elimination, a refusal or a complaint about the player.
	closedOnPurpose
	// closedWithOwnCode has a code of the game's own, and a reason that does not say what it is for.
	closedWithOwnCode
	// dropped had no close frame, which a network or Cloudflare can cause now and then.
	dropped
	// crashed is a close that reports a fault of the server, or a frame that could not be read.
	crashed
)

// Games word their closes freely. A word from this list can only make a close count for less against the game.
var soundsIntended = regexp.MustCompile(`(?i)\b(over|end(s|ed)?|finish\w*|complete\w*|done|wi?ns?|won|winner|lost|` +
	`eliminat\w*|died|dead|killed|bye|full|kick\w*|ban\w*|replaced|duplicate|idle|inactiv\w*|silent|timeout|timed out|` +
	`expired|unauthori\w*|forbidden|denied|refused|invalid|token|limit\w*|too (many|fast|big|large))\b`)

func meaningOf(end wsclient.End, wording string) closeMeaning {
	const protocolError, internalError, restart, badGateway, firstOwnCode = 1002, 1011, 1012, 1014, 3000
	switch {
	case end.By == wsclient.Dropped:
		return dropped
	case end.By == wsclient.BadFrame:
		return crashed
	case end.By != wsclient.ByRoom:
		return notLost
	case slices.Contains([]int{protocolError, internalError, restart, badGateway}, end.Code):
		return crashed
	case end.Code >= firstOwnCode && !soundsIntended.MatchString(strings.ReplaceAll(wording, "_", " ")):
		return closedWithOwnCode
	}
	return closedOnPurpose
}

// loss is how a player's connections ended in play.
type loss struct {
	// last is the newest end, and reason its wording. last is notLost again once the player is back.
	last   closeMeaning
	reason string
	drops  int
	// cutOff is set once the player has been counted as cut off.
	cutOff bool
	// awaySince is zero unless the player is reconnecting.
	awaySince netloop.Instant
}

// noteLoss is told of a connection that ended while the player meant to play on.
func (p *Player) noteLoss(end wsclient.End, reason string) {
	meaning := meaningOf(end, reason)
	ours := p.Loop().Now() < p.room.excusedUntil || p.Role.Link != nil && meaning != crashed
	if meaning == notLost || ours {
		return
	}
	p.loss.last = meaning
	p.loss.reason = reason
	if p.Role.Reconnect {
		p.loss.awaySince = p.Loop().Now()
	}
	if meaning == dropped {
		p.loss.drops++
	}
	if meaning == crashed || p.loss.drops > 1 {
		p.countCutOff()
	}
}

func (p *Player) countCutOff() {
	if !p.loss.cutOff {
		p.loss.cutOff = true
		p.tally.count(p.tally.closes.CutOff, p.loss.reason)
	}
}

// countTimeAway ends a spell of reconnecting.
func (p *Player) countTimeAway() {
	if p.loss.awaySince != 0 && p.state == stateAway {
		p.room.report.Away += p.Loop().Now().Sub(p.loss.awaySince)
	}
	p.loss.awaySince = 0
}

// countLosses settles, at the room's end, what became of the players who never came back.
// A room that closes some on purpose and plays on, or ends its match, has eliminated them or was full.
func (r *Room) countLosses() {
	playedOn := r.matchEnded() || slices.ContainsFunc(r.players, func(p *Player) bool {
		return p.joining.everIn && p.loss.last == notLost
	})
	for _, p := range r.players {
		switch last := p.loss.last; {
		case last == notLost || p.loss.cutOff:
		case last == dropped || last == closedWithOwnCode && !playedOn:
			p.countCutOff()
		case !playedOn:
			p.tally.count(p.tally.closes.SentAway, p.loss.reason)
		}
	}
}
