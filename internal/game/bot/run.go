package bot

import (
	"cmp"
	"context"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// run is one call of a bot's function, with all that it has open. The host gives the ids.
type run struct {
	pilot  *pilot
	host   *host
	player *swarm.Player
	number uint32

	timers   map[uint32]*netloop.Timer
	sockets  map[uint32]*socket
	requests map[uint32]context.CancelFunc
	commands map[uint32]uint64
	// unsent is its newest command, until it has sent anything.
	unsent uint64

	joined, ended bool
	// joinsOnOpen is set if it called player.joined() while it was still connecting.
	joinsOnOpen bool
	// stirred is set if it has set a timer or used the network since a socket last ended.
	stirred                     bool
	socketsOpened, socketsEnded int
	// sentAway is set if the room closed that socket on purpose. wakesAt is the end of its last think or short timer.
	sentAway bool
	wakesAt  netloop.Instant
	// refusal is set while the last thing that it heard was a no.
	refusal string
	// cutOff is set while its last request was lost to a restart, and aborted once the run's end has rejected a wait.
	cutOff, aborted bool
}

func (h *host) newRun(b *pilot) *run {
	h.lastRun++
	r := &run{
		pilot: b, host: h, player: b.player, number: h.lastRun,
		timers: map[uint32]*netloop.Timer{}, sockets: map[uint32]*socket{},
		requests: map[uint32]context.CancelFunc{}, commands: map[uint32]uint64{},
	}
	h.runs[r.number] = r
	return r
}

// end leaves the sockets to the swarm, which closes them as the plan says.
func (r *run) end() {
	r.ended = true
	delete(r.host.runs, r.number)
	for _, timer := range r.timers {
		timer.Stop()
	}
	for _, cancel := range r.requests {
		cancel()
	}
	for _, s := range r.sockets {
		if !s.open {
			s.line.Close(normalClosure, "")
		}
	}
	r.host.order(order{Op: "end", Run: r.number})
}

func (r *run) hear(e event) {
	switch e.Op {
	case "unsent":
		r.player.LoseCommand(r.unsent)
	case "send":
		r.sent()
		r.useSocket(e)
	case "close":
		r.useSocket(e)
	case "connect":
		r.connect(e)
	case "fetch":
		r.sent()
		r.fetch(e)
	case "timer", "interval":
		r.setTimer(e)
	case "think":
		r.think(e)
	case "cancel":
		r.cancel(e.ID)
	case "command":
		r.commands[e.ID] = r.player.BeginCommand(e.Name)
		r.unsent = r.commands[e.ID]
		r.moved()
	case "answered":
		r.answered(e)
	default:
		r.hearOfPlay(e)
	}
}

func (r *run) hearOfPlay(e event) {
	switch e.Op {
	case "joined":
		r.join(e.heard())
	case "check":
		r.player.Check(e.OK, e.Text, placeIn(e.Stack, r.host.bundles))
	case "shared":
		r.pilot.Browser.Learn(e.Name, e.Text)
	case "idles":
		r.player.Thinks(netloop.Never)
	case "aborted":
		r.aborted = true
	case "print":
		r.pilot.bot.Print(r.player.ID + ": " + e.Text)
	case "returned":
		r.pilot.returned()
	case "threw":
		message, _, _ := strings.Cut(e.Text, "\n")
		r.pilot.threw(message, placeIn(e.Stack, r.host.bundles))
	}
}

// join lets the player in, but no sooner than its first socket has opened: the game may yet refuse that.
func (r *run) join(heard netloop.Instant) {
	r.joinsOnOpen = !r.joined && r.socketsOpened == 0 && len(r.sockets) > 0
	if !r.joinsOnOpen {
		r.joined = true
		r.player.AdmitAt(heard)
	}
}

func (r *run) sent() {
	r.unsent = 0
	r.player.BotSent()
}

func (r *run) moved() {
	if r.joined {
		r.player.Moved()
	}
}

func (r *run) answered(e event) {
	answer := swarm.Answer{Acked: e.OK}
	if !e.OK {
		answer.Reason = e.Name + ": " + e.Text
		r.pilot.Browser.Tracef("! %s", answer.Reason)
		if r.refusal == "" && !r.joined {
			r.refusal = answer.Reason
		}
	}
	if !e.OK && r.cutOff {
		r.player.GiveUpCommands()
	}
	r.player.EndCommand(r.commands[e.ID], answer, e.heard())
	delete(r.commands, e.ID)
}

func (r *run) setTimer(e event) {
	r.stirred = true
	if e.Op == "timer" && e.length() <= swarm.OwnReturn {
		r.wakesAt = max(r.wakesAt, r.host.Now().Add(e.length()))
	}
	// A bot that polls sleeps between its requests. A longer timer is more likely a time-out.
	const longestPoll = 15 * time.Second
	if e.Op == "timer" && e.length() <= longestPoll && !r.player.HasHadSocket() {
		r.player.Thinks(r.host.Now().Add(e.length()))
	}
	every := max(e.length(), time.Millisecond)
	r.timers[e.ID] = r.host.At(r.host.Now().Add(e.length()), func(due netloop.Instant) {
		if e.Op == "interval" {
			r.timers[e.ID].Set(max(due.Add(every), r.host.Now()))
		} else {
			delete(r.timers, e.ID)
		}
		r.host.order(order{Op: "settle", ID: e.ID})
	})
}

// think lets the bot go on once its time is up, and the plan allows a move.
func (r *run) think(e event) {
	r.stirred = true
	length := e.length()
	if r.joined {
		length = time.Duration(float64(length) * cmp.Or(r.pilot.Order.Stretch, 1))
	}
	due := r.host.Now().Add(length)
	r.player.Thinks(due)
	r.wakesAt = max(r.wakesAt, due)
	var timer *netloop.Timer
	timer = r.host.At(due, func(netloop.Instant) {
		if r.ended || r.pilot.stopped || r.joined && (r.pilot.Order.Quiet || !r.player.TakeMove(timer)) {
			return
		}
		delete(r.timers, e.ID)
		r.host.order(order{Op: "settle", ID: e.ID})
	})
	r.timers[e.ID] = timer
}

func (r *run) cancel(id uint32) {
	r.timers[id].Stop()
	delete(r.timers, id)
	if cancel := r.requests[id]; cancel != nil {
		cancel()
		delete(r.requests, id)
	}
}
