package swarm

import (
	"fmt"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// excerpt is the start of a message, kept without allocating.
type excerpt struct {
	player *Player
	at     netloop.Instant
	binary bool
	// length is the whole message's.
	length int
	start  [200]byte
}

func (e *excerpt) keep(p *Player, at netloop.Instant, data []byte, binary bool) {
	e.player = p
	e.at = at
	e.binary = binary
	e.length = len(data)
	copy(e.start[:], data)
}

func (e *excerpt) String() string {
	kept := e.start[:min(e.length, len(e.start))]
	text := strings.ToValidUTF8(string(kept), "")
	if e.binary {
		text = fmt.Sprintf("hex:%.40x", kept)
	}
	return e.player.tally.redact(text) + format.Either(e.length > len(kept), "…", "")
}

// exchange is the last message that went each way in a room, keepalives aside.
type exchange struct {
	sent, heard excerpt
	// thinkingUntil is when the last send that waits for a thinking time is due.
	thinkingUntil netloop.Instant
}

func (e *exchange) String() string {
	sent := "no player sent anything"
	if e.sent.player != nil {
		sent = e.sent.player.ID + " sent " + e.sent.String()
	}
	heard := "the room said nothing"
	if e.heard.player != nil {
		heard = "the room told " + e.heard.player.ID + " " + e.heard.String()
	}
	if e.heard.at < e.sent.at {
		return heard + "; then " + sent
	}
	return sent + "; " + heard
}

// silence is for how long nothing had been sent, heard or thought over at the end of the window.
func (e *exchange) silence(w window) time.Duration {
	return w.overlap(max(e.sent.at, e.heard.at, e.thinkingUntil), w.end)
}

// Thinks records that the player will send something at a time, so that the wait is not taken for a deadlock.
func (p *Player) Thinks(until netloop.Instant) {
	p.room.exchange.thinkingUntil = max(p.room.exchange.thinkingUntil, until)
}

// Asked records a request of a bot that has no socket.
func (p *Player) Asked(request string) {
	p.room.exchange.sent.keep(p, p.Loop().Now(), []byte(request), false)
}

// HeardError records a message that looks like an error. acked says whether it was taken as a command's answer.
func (p *Player) HeardError(reason string, acked bool) {
	p.served.errors++
	p.tally.count(p.tally.commands.Errors, reason)
	p.flight.lastError = reason
	if acked {
		p.tally.commands.AckedWithError++
		p.tellOfCommand("", AnswerWasError)
	}
}
