package swarm

import (
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// OwnReturn is how long a bot has to reconnect by itself. PartySocket waits for up to 5 s.
const OwnReturn = 6 * time.Second

// Crew is a process that runs the bots of one loop.
type Crew interface {
	// Pid is 0 unless it is running.
	Pid() int
	// Close ends it. It is called once the loop has stopped.
	Close()
}

// Bridge is what a Crew has of its loop.
type Bridge struct {
	*netloop.Loop
	// Fast is set on a clock that skips.
	Fast bool
	loop *playerLoop
}

// Crew returns that of the player's loop, which start makes on first use.
func (p *Player) Crew(start func(Bridge) Crew) Crew { return p.room.swarm.crewOf(p.room.loop, start) }

// EachCrew calls use on each loop with its crew.
func (s *Swarm) EachCrew(start func(Bridge) Crew, use func(Crew)) {
	for _, loop := range s.loops {
		loop.Call(func() { use(s.crewOf(loop, start)) })
	}
}

func (s *Swarm) crewOf(loop *playerLoop, start func(Bridge) Crew) Crew {
	if loop.crew == nil {
		loop.crew = start(Bridge{loop.Loop, s.options.Fast, loop})
	}
	return loop.crew
}

// SetBusy says whether the crew has work in hand, during which no time may be skipped.
func (b Bridge) SetBusy(busy bool) { b.loop.pace.crewIsBusy = busy }

// TimeLag returns a function to call once the crew has got through all that it has been given by now.
func (b Bridge) TimeLag() (caughtUp func()) {
	asked := b.Now()
	inWindow := b.loop.steadyRooms > 0
	return func() {
		if inWindow {
			b.loop.crewLag.Record(milliseconds(b.Now().Sub(asked)))
		}
	}
}

// Crews lists the ids of the processes that run bots.
func (s *Swarm) Crews() (pids []int) {
	for _, loop := range s.loops {
		loop.Call(func() {
			if loop.crew != nil && loop.crew.Pid() != 0 {
				pids = append(pids, loop.crew.Pid())
			}
		})
	}
	return pids
}

// longestFault leaves room for a place and a message.
const longestFault = 300

// BotBroke records a fault of the player's bot, which ends the room's play: the others would only wait for it.
func (p *Player) BotBroke(fault string) {
	r := p.room
	if r.spec.Trace != nil && !r.botBroke {
		r.spec.Trace("the bot of " + p.ID + ": " + fault)
	}
	p.tally.countUpTo(longestFault, p.tally.botFaults, fault)
	if !r.botBroke {
		r.report.BotFault = p.tally.redact(fault)
	}
	r.botBroke = true
	r.over = true
	p.flight.finished = true
	p.stepOut(closeCleanly)
	for _, other := range r.players {
		if other.state != stateIn {
			other.stepOut(closeCleanly)
		}
	}
	r.changed()
}

// BotBroke reports whether any of the room's bots has.
func (r *Room) BotBroke() (broke bool) {
	r.Do(func([]*Player) { broke = r.botBroke })
	return broke
}

// BotSends counts the messages and requests that the room's bots have sent.
func (r *Room) BotSends() (sends int) {
	r.Do(func([]*Player) { sends = r.botSends })
	return sends
}

// BotSent is told of each of those.
func (p *Player) BotSent() { p.room.botSends++ }

// BotStartedOver records that the player's bot has lost what it knew, so that no check in its room can be trusted.
func (p *Player) BotStartedOver() { p.room.botStartedOver = true }

// BeginCommand counts a command that a bot carries out as it likes. It returns 0 if the player is away.
func (p *Player) BeginCommand(kind string) (id uint64) {
	if p.state == stateAway || p.state == stateOut || p.leaving {
		p.Skip()
		return 0
	}
	id = p.NextID()
	p.tally.commands.Sent++
	p.served.sent++
	p.seen.asked++
	p.await(pendingCommand{id: id, due: p.Loop().Now(), kind: kind, beside: true})
	p.tellOfCommand(kind, CommandSent)
	return id
}

// EndCommand is told when the last thing arrived that the bot had heard by then. If that was before the command
// began, the room has not answered it, and it has no round trip.
func (p *Player) EndCommand(id uint64, answer Answer, heard netloop.Instant) {
	index := p.indexOf(id)
	if index < 0 {
		return
	}
	if heard > p.pending[index].due {
		p.heardAt = heard
		p.answer(id, answer)
		return
	}
	p.takePending(index)
	p.seen.asked--
	if answer.Acked {
		p.tally.commands.Untimed++
	} else {
		p.tally.commands.Rejected++
		p.tally.count(p.tally.commands.Rejections, answer.Reason)
	}
	p.room.changed()
}

// LoseCommand gives up a command that was sent on a closed socket, so that the room is not said to have ignored it.
func (p *Player) LoseCommand(id uint64) {
	if index := p.indexOf(id); index >= 0 {
		p.takePending(index)
		p.seen.asked--
		p.tally.commands.Unanswered++
		p.room.changed()
	}
}

// mostChecks bounds the different checks that a room keeps.
const mostChecks = 20

// Check records a bot's own check, which is at a place in its source.
func (p *Player) Check(ok bool, what, place string) {
	r := p.room
	if r.botBroke || r.botStartedOver || r.spec.Rude {
		return
	}
	ruling, known := r.checks[place]
	if !known && len(r.checks) >= mostChecks {
		return
	}
	ruling.Matched++
	if ruling.Outcome != runs.Found {
		ruling.Key = place
		ruling.Rule = p.tally.redact(what)
		ruling.Outcome = runs.Clear
	}
	if !ok && ruling.Outcome != runs.Found {
		ruling.Outcome = runs.Found
		ruling.Player = p.ID
		ruling.Reason = "the check failed for " + p.ID
		ruling.After = p.Loop().Now().Sub(r.report.FirstJoined)
		if r.report.Joined == 0 {
			ruling.After = 0
		}
		if r.spec.Trace != nil {
			r.spec.Trace(ruling.Reason + ": " + what)
		}
	}
	if r.checks == nil {
		r.checks = map[string]Ruling{}
	}
	r.checks[place] = ruling
}

func (r *Room) rulingsOfChecks() (rulings []Ruling) {
	for _, place := range slices.Sorted(maps.Keys(r.checks)) {
		rulings = append(rulings, r.checks[place])
	}
	return rulings
}
