// Package swarm plays simulated players against rooms and measures every one of them.
//
// A room and its players live on one event loop, so the receive path takes no
// lock. A Room's methods block, and are meant to be called in order from one
// goroutine that reads as the story of that room.
package swarm

import (
	"net"
	"runtime"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// Options describe a swarm.
type Options struct {
	Seed uint64
	// RoomsAtOnce bounds the number of loops.
	RoomsAtOnce int
	// JoinsPerSecond paces joins over all rooms. Zero lets them come at once.
	JoinsPerSecond float64
	// From lists local addresses to connect from in turn.
	From []net.IP
	// Uncompressed keeps every player from offering compression, whatever its address says.
	Uncompressed bool
	// Redact hides secrets in what rooms say.
	Redact func(string) string
	// Fast makes a swarm whose clock can skip: see Step. It has one loop, and does not measure its own lag.
	Fast bool
}

// Swarm is the players of one result.
type Swarm struct {
	options Options
	loops   []*playerLoop
	dials   sync.WaitGroup

	mutex    sync.Mutex
	opened   int
	nextJoin netloop.Instant
}

// Start makes a swarm with no players. The caller must Stop it.
func Start(options Options) (*Swarm, error) {
	swarm := &Swarm{options: options}
	// Half the cores are left for dialling, the collector and a local runtime.
	loops := max(1, min(options.RoomsAtOnce, runtime.GOMAXPROCS(0)/2))
	if options.Fast {
		loops = 1
	}
	for range loops {
		loop, err := netloop.Start()
		if err != nil {
			swarm.Stop()
			return nil, err
		}
		swarm.loops = append(swarm.loops, newPlayerLoop(loop, options))
	}
	return swarm, nil
}

// Stop ends the loops, and any connection that is still open.
func (s *Swarm) Stop() {
	for _, loop := range s.loops {
		loop.Stop()
		if loop.crew != nil {
			loop.crew.Close()
		}
	}
	s.dials.Wait()
}

// reserveJoins returns when the first of count joins is due, and the time between them.
func (s *Swarm) reserveJoins(count int) (netloop.Instant, time.Duration) {
	if s.options.JoinsPerSecond == 0 {
		return s.loops[0].Now(), 0
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	step := time.Duration(float64(time.Second) / s.options.JoinsPerSecond)
	first := max(s.nextJoin, s.loops[0].Now())
	s.nextJoin = first.Add(time.Duration(count) * step)
	return first, step
}

// Census is how many players are in each state.
type Census struct {
	Wanted, Joining, In, Failed int
}

// Sample returns what happened since the last sample, and where the players are now.
func (s *Swarm) Sample() (point runs.Point, census Census) {
	for _, loop := range s.loops {
		loop.Call(func() {
			loop.countPlayerTime()
			point = point.Plus(loop.point)
			loop.point = runs.Point{}
			census.Wanted += loop.census.Wanted
			census.Joining += loop.census.Joining
			census.In += loop.census.In
			census.Failed += loop.census.Failed
		})
	}
	return point, census
}

// Totals is all that a swarm has measured.
type Totals struct {
	Groups map[string]runs.Play
	// LagMs is how late the loops ran while a room was in its steady window.
	LagMs *runs.Distribution
	// BotLagMs is the same for the processes that run bots.
	BotLagMs *runs.Distribution
}

// Totals returns the measurements so far.
func (s *Swarm) Totals() Totals {
	totals := Totals{Groups: map[string]runs.Play{}}
	var lag, botLag runs.Histogram
	for _, loop := range s.loops {
		// The loop only copies: summing up on it would delay the players.
		var loopLag *runs.Histogram
		copies := map[string]*tally{}
		loop.Call(func() {
			loopLag = loop.lag.Clone()
			botLag.Merge(&loop.crewLag)
			for group, tally := range loop.tallies {
				copies[group] = tally.clone()
			}
		})
		lag.Merge(loopLag)
		for group, tally := range copies {
			totals.Groups[group] = totals.Groups[group].Plus(tally.play())
		}
	}
	totals.LagMs = lag.Distribution()
	totals.BotLagMs = botLag.Distribution()
	return totals
}

// lagProbeEvery does not divide the usual tick periods, so the probe meets every part of a tick.
const lagProbeEvery = 7 * time.Millisecond

// playerLoop is one event loop, with the counters of the players on it.
type playerLoop struct {
	*netloop.Loop
	scratch     wsclient.Shared
	memo        jsonscan.Memo
	tallies     map[string]*tally
	uncounted   *tally
	point       runs.Point
	census      Census
	countedTo   netloop.Instant
	lag         runs.Histogram
	lagProbe    *netloop.Timer
	steadyRooms int
	// frozenUntil is the end of the loop's own last stall, which must not be taken for a room's.
	frozenUntil netloop.Instant
	pace        pace
	// crew is nil until a bot plays.
	crew    Crew
	crewLag runs.Histogram
}

func newPlayerLoop(loop *netloop.Loop, options Options) *playerLoop {
	l := &playerLoop{Loop: loop, tallies: map[string]*tally{}, uncounted: newTally(options.Redact)}
	l.scratch.Loop = loop
	l.lagProbe = loop.NewTimer(func(due netloop.Instant) {
		late := milliseconds(l.Now().Sub(due))
		l.point.LagMsMax = max(l.point.LagMsMax, late)
		if late > milliseconds(shortestStall)/2 {
			l.frozenUntil = l.Now()
		}
		if l.steadyRooms > 0 {
			l.lag.Record(late)
		}
		l.lagProbe.Set(due.Add(lagProbeEvery))
	})
	if !options.Fast {
		loop.Post(func() { l.lagProbe.Set(l.Now()) })
	}
	return l
}

func (l *playerLoop) tallyOf(group string) *tally {
	if l.tallies[group] == nil {
		l.tallies[group] = newTally(l.uncounted.redact)
	}
	return l.tallies[group]
}

// countPlayerTime must be called before the number of players who are in changes.
func (l *playerLoop) countPlayerTime() {
	now := l.Now()
	l.point.PlayerSeconds += float64(l.census.In) * now.Sub(l.countedTo).Seconds()
	l.countedTo = now
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
