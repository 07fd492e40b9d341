package swarm

import (
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const (
	// Patience is how long players wait for their last answers. A command that has waited so long counts as ignored.
	Patience = 5 * time.Second
	// answerTimeout is when a command is counted as unanswered, which bounds what a player remembers.
	answerTimeout = time.Minute
)

type pendingCommand struct {
	id   uint64
	due  netloop.Instant
	kind string
	// beside is set if its answer is not the message that is being read.
	beside bool
	// answered is set for a command that steers the test, which is neither counted nor timed.
	answered func(Answer)
}

// Answer is what became of a command.
type Answer struct {
	Acked bool
	// Reason is why it was not.
	Reason string
}

// Command is a message from a player.
type Command struct {
	Data   []byte
	Binary bool
	// JSON is what Data was encoded from, if it was.
	JSON []byte
	// ID, from NextID, pairs the command with its answer. Zero expects none.
	ID uint64
	// Due is when it should have left, which is what its round trip is timed from.
	Due netloop.Instant
	// Kind tells a Referee which commands are alike. It may be empty.
	Kind string
}

// Plain returns the command in the form that a person can read best.
func (c Command) Plain() (data []byte, binary bool) {
	if c.JSON != nil {
		return c.JSON, false
	}
	return c.Data, c.Binary
}

// NextID returns a number that none of this player's commands has had.
func (p *Player) NextID() uint64 {
	p.lastID++
	return p.lastID
}

// Send sends and counts a command, and reports whether there was a connection to send it on.
func (p *Player) Send(command Command) bool {
	if !p.write(command, nil) {
		p.tally.commands.Unsent++
		return false
	}
	plain, binary := command.Plain()
	p.room.exchange.sent.keep(p, p.Loop().Now(), plain, binary)
	p.tally.commands.Sent++
	p.served.sent++
	p.tellOfCommand(command.Kind, CommandSent)
	if command.ID == 0 {
		p.tally.commands.Untimed++
	} else {
		p.seen.asked++
	}
	return true
}

// Skip counts a command that fell due while the player was not in the room.
func (p *Player) Skip() { p.tally.commands.Unsent++ }

// Ask sends a command that steers the test. answered is called exactly once.
func (p *Player) Ask(command Command, answered func(Answer)) {
	if !p.write(command, answered) {
		answered(Answer{Reason: "not connected"})
		return
	}
	p.tally.commands.Control++
}

func (p *Player) write(command Command, answered func(Answer)) bool {
	if p.conn == nil || p.leaving || !p.conn.Send(command.Data, command.Binary) {
		return false
	}
	p.countUpload(command)
	p.await(pendingCommand{id: command.ID, due: command.Due, kind: command.Kind, answered: answered})
	return true
}

func (p *Player) countUpload(command Command) {
	p.uploaded.Frames++
	p.uploaded.Bytes += int64(len(command.Data))
	if p.Sent != nil {
		p.Sent(command)
	}
}

// await gives up on the commands that are too old, and remembers a new one if it has an id.
func (p *Player) await(command pendingCommand) {
	for len(p.pending) > 0 && command.due.Sub(p.pending[0].due) > answerTimeout {
		p.giveUp(p.takePending(0))
	}
	if command.id != 0 {
		p.pending = append(p.pending, command)
		p.room.unanswered++
	}
}

// Awaits reports whether the command with this id is still unanswered.
func (p *Player) Awaits(id uint64) bool { return p.indexOf(id) >= 0 }

func (p *Player) indexOf(id uint64) int {
	return slices.IndexFunc(p.pending, func(command pendingCommand) bool { return command.id == id })
}

// Acked records the room's yes to a command. It reports whether that was a counted one that awaited an answer.
func (p *Player) Acked(id uint64) bool { return p.answer(id, Answer{Acked: true}) }

// Rejected records the room's no. An id that awaits no answer still has its reason counted.
func (p *Player) Rejected(id uint64, reason string) {
	p.served.errors++
	if !p.Awaits(id) {
		p.tally.count(p.tally.commands.Rejections, reason)
	}
	p.answer(id, Answer{Reason: reason})
}

func (p *Player) answer(id uint64, answer Answer) bool {
	index := p.indexOf(id)
	if index < 0 {
		return false
	}
	defer p.room.changed()
	command := p.takePending(index)
	if command.answered != nil {
		command.answered(answer)
		return false
	}
	if command.kind != requestKind {
		p.served.answered++
	}
	if answer.Acked {
		p.tally.commands.Acked++
		p.tellOfAck(command)
	} else {
		p.effort.rejected++
		p.tally.commands.Rejected++
		p.tally.count(p.tally.commands.Rejections, answer.Reason)
	}
	p.seen.waited += p.heardAt.Sub(command.due)
	if !p.room.spec.FrameEveryTick {
		p.waited(command.due, p.heardAt)
	}
	took := milliseconds(p.heardAt.Sub(command.due))
	p.tally.histograms[commandMs].Record(took)
	point := &p.room.loop.point
	point.Answers++
	point.CommandMsSum += took
	point.CommandMsMax = max(point.CommandMsMax, took)
	return true
}

func (p *Player) takePending(index int) pendingCommand {
	command := p.pending[index]
	p.pending = slices.Delete(p.pending, index, index+1)
	p.room.unanswered--
	return command
}

// GiveUpCommands counts every command that awaits an answer as unanswered.
func (p *Player) GiveUpCommands() {
	for len(p.pending) > 0 {
		p.giveUp(p.takePending(len(p.pending) - 1))
	}
}

func (p *Player) giveUp(command pendingCommand) {
	if command.answered != nil {
		command.answered(Answer{Reason: "no answer"})
		return
	}
	p.tally.commands.Unanswered++
	if p.wasIgnored(command) {
		p.effort.ignored++
		p.tally.commands.Ignored++
		p.room.report.Ignored++
	}
}

// wasIgnored tells a command that the room had time to answer from one that was
// lost to a countdown, a restart, a bad link, the player's leaving or the end of the match.
func (p *Player) wasIgnored(command pendingCommand) bool {
	until := p.Loop().Now()
	if p.leaving {
		until = p.leftAt
	}
	if p.room.matchEnded() {
		until = min(until, p.room.endedAt)
	}
	restarted := p.room.excusedUntil > max(0, command.due)
	early := p.room.beginning.at > max(0, command.due)
	return until.Sub(command.due) >= Patience && !restarted && !early && p.Role.Link == nil
}
