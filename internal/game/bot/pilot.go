package bot

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// Bot is a bundle that is ready to play.
type Bot struct {
	*Bundle
	// Env is all that its process.env holds.
	Env map[string]string
	// Print is given each line that a bot logs. It may be called from several goroutines.
	Print func(line string)
}

// Browser is what a player has beside its code. Its methods may be called from any goroutine.
type Browser interface {
	// Header adds the scenario's headers and the player's cookies and address to a bot's own.
	Header(address *url.URL, own http.Header) (http.Header, error)
	KeepCookies(from *url.URL, cookies []*http.Cookie)
	// Learn is told of a value that may be the room's name, or a secret.
	Learn(name, value string)
	// Refusal words an answer with a bad status.
	Refusal(status int, body []byte) error
	Tracef(format string, args ...any)
}

// Seat is one player of a bot.
type Seat struct {
	Order game.Order
	// Index is its place in the room.
	Index   int
	Browser Browser
	// Compression is offered on its sockets if set.
	Compression bool
}

// takenBack is how long a returning client's socket must stay open for the player to be in again.
const takenBack = 300 * time.Millisecond

// pilot plays one seat, with one run of the bot at a time. A second run is like a reload of the game's page.
type pilot struct {
	Seat
	bot    *Bot
	player *swarm.Player
	host   *host
	run    *run
	runs   int
	// waiting is set while the bot may yet come back by itself.
	waiting *netloop.Timer
	stopped bool
}

// Pilot returns what plays a seat with the bot.
func (b *Bot) Pilot(seat Seat) swarm.Pilot { return &pilot{Seat: seat, bot: b} }

func (b *pilot) Enter(p *swarm.Player) {
	if b.host == nil {
		b.player = p
		b.host = p.Crew(newHost).(*host)
		b.host.rooms[b.Order.Name]++
	}
	switch r := b.run; {
	case b.host.fault != "":
		b.breakDown(b.host.fault)
	case r == nil:
		b.start()
	case r.joined && !p.HasHadSocket():
		p.AdmitAt(p.Loop().Now())
	default:
		b.awaitOwnReturn(b.start)
	}
}

func (b *pilot) start() {
	b.endRun()
	b.runs++
	if b.runs > 1 {
		b.Browser.Tracef("the bot starts over, as after a reload")
		b.player.BotStartedOver()
	}
	random := swarm.Content(b.Order.Seed, b.player.Number)
	address := b.Order.Site.At(&url.URL{})
	b.run = b.host.newRun(b)
	b.host.order(order{Op: "start", Run: b.run.number, Start: &start{
		Bot: b.host.load(b.bot), Player: b.player.ID, Seat: b.Index, Seats: b.Order.Players,
		Room:    b.Order.Name,
		URL:     address.Scheme + "://" + address.Host + address.Path,
		Seed:    [4]uint32{random.Uint32(), random.Uint32(), random.Uint32(), random.Uint32()},
		Steered: b.player.Steered() || b.Order.Quiet, Prints: !b.Order.Untraced,
	}})
	b.host.sync(func() {})
}

func (b *pilot) endRun() {
	b.waiting.Stop()
	if b.run != nil {
		b.run.end()
		b.run = nil
	}
}

// awaitOwnReturn calls otherwise unless the bot opens a socket. It waits only for a bot that has stirred since its
// last one ended, as by setting a timer, or that was asleep when the room sent it away.
func (b *pilot) awaitOwnReturn(otherwise func()) {
	r := b.run
	opened := r.socketsOpened
	giveUp := func() {
		if b.run == r && r.socketsOpened == opened {
			otherwise()
		}
	}
	b.host.sync(func() {
		switch {
		case b.run != r || r.socketsOpened != opened:
		case !r.stirred && r.sentAway && r.wakesAt > b.host.Now():
			// On waking it may see that its match is over, or go on from a lobby to its room.
			b.waiting.Stop()
			b.waiting = b.host.At(r.wakesAt.Add(time.Millisecond), func(netloop.Instant) { b.awaitOwnReturn(otherwise) })
		case !r.stirred:
			giveUp()
		case r.joined && !b.waiting.Pending():
			b.waiting = b.host.At(b.host.Now().Add(swarm.OwnReturn), func(netloop.Instant) {
				if b.run == r && r.socketsOpened == opened {
					b.player.WaitedInVain()
				}
				giveUp()
			})
		}
	})
}

func (b *pilot) Lost(p *swarm.Player) {
	switch {
	case b.run == nil || b.stopped:
	case p.In():
		b.breakDown(b.bot.Name + ": its socket was not opened (" + p.TurnedAway() + "), yet it called player.joined()")
	default:
		b.awaitOwnReturn(func() { p.Strand("") })
	}
}

// opened is told of each socket that opens.
func (b *pilot) opened() {
	r := b.run
	r.socketsOpened++
	b.waiting.Stop()
	if r.joinsOnOpen {
		r.join(b.player.HeardAt())
	}
	if !r.joined || b.player.In() {
		return
	}
	ended := r.socketsEnded
	at := b.host.Now()
	b.waiting = b.host.At(at.Add(takenBack), func(netloop.Instant) {
		if r.socketsEnded == ended {
			b.player.AdmitAt(at)
		}
	})
}

// socketEnded ends the run of a player who has left on purpose, as closing its tab would.
func (b *pilot) socketEnded(end wsclient.End, byBot bool) {
	b.run.socketsEnded++
	b.run.sentAway = swarm.IsGoodbye(end) && !b.player.Restarting()
	b.run.stirred = b.run.sentAway && len(b.run.requests) > 0
	if end.By == wsclient.ByPlayer && end.Code == normalClosure && !byBot {
		b.endRun()
	}
}

func (b *pilot) Abandon(*swarm.Player) (reason string) {
	if b.run != nil {
		reason = b.run.refusal
	}
	b.endRun()
	return cmp.Or(reason, "the bot did not call player.joined() in "+format.Seconds(swarm.JoinTimeout.Seconds()))
}

func (b *pilot) Stop(_ *swarm.Player, done func()) {
	b.stopped = true
	if b.run == nil {
		done()
		return
	}
	b.host.order(order{Op: "stop", Run: b.run.number})
	b.host.sync(done)
}

func (b *pilot) Close(*swarm.Player) {
	b.endRun()
	if b.host == nil {
		return
	}
	if b.host.rooms[b.Order.Name]--; b.host.rooms[b.Order.Name] == 0 {
		delete(b.host.rooms, b.Order.Name)
		b.host.order(order{Op: "forget", Text: b.Order.Name})
	}
}

func (b *pilot) breakDown(fault string) {
	b.endRun()
	b.player.BotBroke(fault)
}

// returned is told that the bot's function has.
func (b *pilot) returned() {
	p, r := b.player, b.run
	switch {
	case b.stopped:
	case !r.joined && (p.TurnedAway() != "" || r.refusal != "" || b.runs > 1):
		p.Strand(cmp.Or(p.TurnedAway(), r.refusal, "the bot returned without player.joined()"))
	case r.joinsOnOpen:
		b.breakDown(b.bot.Name + ": it returned before its socket had opened")
	case !r.joined:
		b.breakDown(b.bot.Name + ": it returned without calling player.joined()")
	case p.WasCutOff():
		// Many a bot plays until its socket closes.
		b.comeBackLater()
	default:
		b.endRun()
		p.Finish()
	}
}

// slip matches the exceptions that faulty code raises.
var slip = regexp.MustCompile(`^(TypeError|ReferenceError): `)

// threw tells a fault of the bot from what any client does when it is refused or cut off.
func (b *pilot) threw(message, place string) {
	p, r := b.player, b.run
	fault := cmp.Or(place, b.bot.Name) + ": " + message
	switch {
	case b.stopped && (!p.In() || r.aborted):
	case !r.joined && (p.TurnedAway() != "" || r.refusal != ""):
		p.Strand(cmp.Or(p.TurnedAway(), r.refusal) + "; then " + fault)
	case !r.joined && b.runs > 1:
		p.Strand(fault)
	case !r.joined && p.Leaving():
		// The time was up while it was getting in, and it met our own close.
	case r.joined && !p.In() && r.sentAway && slip.MatchString(message):
		// The room's close may well be the end of the match, which the bot then failed to wind up.
		b.breakDown(fault)
	case r.joined && (!p.In() || r.cutOff):
		b.Browser.Tracef("the bot gave up on its connection: %s", fault)
		b.comeBackLater()
	default:
		b.breakDown(fault)
	}
}

// comeBackLater ends a run that has given up on its connection.
func (b *pilot) comeBackLater() {
	b.endRun()
	b.player.Strand(cmp.Or(b.player.TurnedAway(), "connection dropped"))
}
