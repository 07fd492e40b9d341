package swarm

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// Referee holds a room to invariants. The swarm tells it what the players do, and the game shows it their messages.
// Its methods run on the room's loop, and take a player's ID.
type Referee interface {
	// Dialled comes before each try at connecting. slow is set if the player's link may hold messages back for long.
	Dialled(player string, slow bool, now netloop.Instant)
	// Refused is for a player who was turned away, and has never been in.
	Refused(player string, now netloop.Instant)
	// Commanded is told of an answer before the game shows it the message. kind is the Command's.
	Commanded(player, kind string, event CommandEvent)
	SawEnd(player string)
	Disconnected(player string, onPurpose bool)
	// Settle is called once play is over, with the players still there, until it reports that it has heard enough.
	// With last, no more will be waited for.
	Settle(now netloop.Instant, last bool) bool
	Rulings() []Ruling
}

// CommandEvent is a step in the life of a command.
type CommandEvent uint8

// The events of commands.
const (
	CommandSent CommandEvent = iota
	// CommandAcked is a yes in a message, and RequestAcked one that came beside the socket.
	CommandAcked
	RequestAcked
	// AnswerWasError takes back the yes in the message that has just been read. It has no kind.
	AnswerWasError
)

// requestKind is the kind of every command that is sent beside the socket.
const requestKind = "request"

// Ruling is what came of one invariant in one room.
type Ruling struct {
	runs.Invariant
	// Key is its place in the scenario, and Is the kind of rule.
	Key, Is string
	// Player saw it broken, so long After the first player came.
	Player string
	After  time.Duration
}

func (p *Player) tellOfCommand(kind string, event CommandEvent) {
	if referee := p.room.spec.Referee; referee != nil && kind != lookKind {
		referee.Commanded(p.ID, kind, event)
	}
}

func (p *Player) tellOfAck(command pendingCommand) {
	if command.beside {
		p.tellOfCommand(command.kind, RequestAcked)
	} else {
		p.tellOfCommand(command.kind, CommandAcked)
	}
}

func (p *Player) tellOfDial() {
	if referee := p.room.spec.Referee; referee != nil {
		link := p.Role.Link
		slow := link != nil && (link.BytesPerSecond > 0 || link.Delay+link.Jitter+link.ReadEvery > time.Second)
		referee.Dialled(p.ID, slow, p.Loop().Now())
	}
}

func (p *Player) tellOfRefusal() {
	if referee := p.room.spec.Referee; referee != nil && !p.joining.everIn {
		referee.Refused(p.ID, p.Loop().Now())
	}
}

func (p *Player) tellOfDisconnection() {
	if referee := p.room.spec.Referee; referee != nil {
		referee.Disconnected(p.ID, p.leaving)
	}
}

// settle waits for the room's last messages, for as long as the referee misses any.
func (r *Room) settle(ctx context.Context) {
	const lookEvery = 50 * time.Millisecond
	if r.spec.Referee == nil {
		return
	}
	deadline := r.loop.Now().Add(Patience)
	for ctx.Err() == nil {
		var settled bool
		r.Do(func([]*Player) {
			now := r.loop.Now()
			settled = !r.over || r.spec.Referee.Settle(now, now >= deadline) || now >= deadline
		})
		if settled {
			return
		}
		r.await(ctx, r.loop.Now().Add(lookEvery), func() bool { return false })
	}
}

// reportRulings puts the referee's rulings in the report, and flags the players who saw one broken.
func (r *Room) reportRulings() {
	r.report.Invariants = r.rulingsOfChecks()
	if r.spec.Referee != nil {
		r.report.Invariants = append(r.report.Invariants, r.spec.Referee.Rulings()...)
	}
	for _, ruling := range r.report.Invariants {
		for _, p := range r.players {
			if p.ID == ruling.Player {
				p.Flag(finding.InvariantBroken, ruling.Rule+", but "+ruling.Reason)
			}
		}
	}
}
