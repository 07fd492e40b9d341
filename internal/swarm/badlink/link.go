// Package badlink makes one connection's network worse, from the upgrade on.
package badlink

import (
	"bytes"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// Profile is how bad a link is. A zero field does no harm.
type Profile struct {
	// Delay is added in each direction, and up to Jitter more. Bytes stay in order, as on TCP.
	Delay, Jitter time.Duration
	// BytesPerSecond caps what the player receives.
	BytesPerSecond float64
	// ReadEvery is how seldom a slow player reads its socket.
	ReadEvery time.Duration
	// DropEvery is how long a connection lasts before it is cut, give or take a quarter.
	DropEvery time.Duration
}

// Chance is a player's random numbers, which last through all its connections.
// Each use has its own, so that when a link is cut does not depend on how many packets crossed it.
type Chance struct{ Drops, JitterIn, JitterOut *rand.Rand }

// packetBytes is the piece in which a capped link delivers.
const packetBytes = 1400

// Link is a wsclient.Link, and the socket that its connection writes to.
type Link struct {
	netloop.Socket
	loop     *netloop.Loop
	profile  Profile
	chance   Chance
	conn     netloop.Receiver
	in, out  lane
	busyTill netloop.Instant
	queued   int

	resume, drop *netloop.Timer
}

// New returns a link for one connection on a loop.
func New(loop *netloop.Loop, profile Profile, chance Chance) *Link {
	link := &Link{loop: loop, profile: profile, chance: chance}
	link.in.timer, link.out.timer = loop.NewTimer(link.in.deliver), loop.NewTimer(link.out.deliver)
	link.resume = loop.NewTimer(func(netloop.Instant) { link.Resume() })
	link.drop = loop.NewTimer(func(netloop.Instant) {
		link.Reset()
		link.conn.Broken(errors.New("the link was cut"))
	})
	return link
}

// Between implements wsclient.Link.
func (l *Link) Between(socket netloop.Socket, conn netloop.Receiver) netloop.Socket {
	l.Socket, l.conn = socket, conn
	if every := l.profile.DropEvery; every > 0 {
		l.drop.Set(l.loop.Now().Add(every*3/4 + upTo(every/2, l.chance.Drops)))
	}
	return l
}

func upTo(most time.Duration, random *rand.Rand) time.Duration {
	return time.Duration(random.Int64N(int64(most) + 1))
}

func (l *Link) crossing(from netloop.Instant, jitter *rand.Rand) netloop.Instant {
	return from.Add(l.profile.Delay + upTo(l.profile.Jitter, jitter))
}

// Received implements netloop.Receiver.
func (l *Link) Received(data []byte) {
	now := l.loop.Now()
	size := max(1, len(data))
	l.busyTill = max(l.busyTill, now)
	if l.profile.BytesPerSecond > 0 {
		size = packetBytes
	}
	for packet := range slices.Chunk(bytes.Clone(data), size) {
		if l.profile.BytesPerSecond > 0 {
			seconds := float64(len(packet)) / l.profile.BytesPerSecond
			l.busyTill = l.busyTill.Add(time.Duration(seconds * float64(time.Second)))
		}
		l.in.add(l.crossing(l.busyTill, l.chance.JitterIn), func() { l.conn.Received(packet) })
	}
	// Not reading is what makes the room's side of the socket fill up.
	if until := max(l.busyTill, now.Add(l.profile.ReadEvery)); until > now {
		l.Pause()
		l.resume.Set(until)
	}
}

// Broken implements netloop.Receiver.
func (l *Link) Broken(err error) {
	l.in.add(l.crossing(l.loop.Now(), l.chance.JitterIn), func() { l.conn.Broken(err) })
}

// Write implements netloop.Socket.
func (l *Link) Write(data []byte) {
	data = bytes.Clone(data)
	l.queued += len(data)
	l.out.add(l.crossing(l.loop.Now(), l.chance.JitterOut), func() {
		l.queued -= len(data)
		l.Socket.Write(data)
	})
}

// Queued implements netloop.Socket.
func (l *Link) Queued() int { return l.queued + l.Socket.Queued() }

// Close implements netloop.Socket. What is on its way out still arrives.
func (l *Link) Close() {
	l.in.clear()
	l.resume.Stop()
	l.drop.Stop()
	l.out.add(l.loop.Now(), l.Socket.Close)
}

// Reset implements netloop.Socket.
func (l *Link) Reset() {
	l.out.clear()
	l.Socket.Reset()
	l.Close()
}

// lane delivers things in order, each no earlier than it is due.
type lane struct {
	timer *netloop.Timer
	queue []parcel
}

type parcel struct {
	due     netloop.Instant
	deliver func()
}

func (l *lane) add(due netloop.Instant, deliver func()) {
	l.queue = append(l.queue, parcel{due, deliver})
	if len(l.queue) == 1 {
		l.timer.Set(due)
	}
}

func (l *lane) deliver(netloop.Instant) {
	first := l.queue[0]
	l.queue[0] = parcel{}
	l.queue = l.queue[1:]
	if len(l.queue) > 0 {
		l.timer.Set(l.queue[0].due)
	}
	first.deliver()
}

func (l *lane) clear() {
	l.queue = nil
	l.timer.Stop()
}
