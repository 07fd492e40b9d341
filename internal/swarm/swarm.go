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
	// Redact hides secrets in what rooms say.
	Redact func(string) string
}

// Swarm is the players of one result.
type Swarm struct {
	options Options
	crews   []*crew
	dials   sync.WaitGroup

	mutex    sync.Mutex
	opened   int
	nextJoin netloop.Instant
}

// Start makes a swarm with no players. The caller must Stop it.
func Start(options Options) (*Swarm, error) {
	swarm := &Swarm{options: options}
	// Half the cores are left for dialling, the collector and a local runtime.
	for range max(1, min(options.RoomsAtOnce, runtime.GOMAXPROCS(0)/2)) {
		loop, err := netloop.Start()
		if err != nil {
			swarm.Stop()
			return nil, err
		}
		swarm.crews = append(swarm.crews, newCrew(loop, options.Redact))
	}
	return swarm, nil
}

// Stop ends the loops, and any connection that is still open.
func (s *Swarm) Stop() {
	for _, crew := range s.crews {
		crew.Loop.Stop()
	}
	s.dials.Wait()
}

// reserveJoins returns when the first of count joins is due, and the time between them.
func (s *Swarm) reserveJoins(count int) (netloop.Instant, time.Duration) {
	if s.options.JoinsPerSecond == 0 {
		return netloop.Now(), 0
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	step := time.Duration(float64(time.Second) / s.options.JoinsPerSecond)
	first := max(s.nextJoin, netloop.Now())
	s.nextJoin = first.Add(time.Duration(count) * step)
	return first, step
}

// Census is how many players are at each stage.
type Census struct {
	Wanted, Joining, In, Failed int
}

// Sample returns what happened since the last sample, and where the players are now.
func (s *Swarm) Sample() (point runs.Point, census Census) {
	for _, crew := range s.crews {
		crew.Loop.Call(func() {
			crew.countPlayerTime()
			point, crew.point = point.Plus(crew.point), runs.Point{}
			census.Wanted += crew.census.Wanted
			census.Joining += crew.census.Joining
			census.In += crew.census.In
			census.Failed += crew.census.Failed
		})
	}
	return point, census
}

// Totals is all that a swarm has measured.
type Totals struct {
	Groups map[string]runs.Play
	// LagMs is how late the loops ran while a room was in its steady window.
	LagMs *runs.Distribution
}

// Totals returns the measurements so far.
func (s *Swarm) Totals() Totals {
	totals := Totals{Groups: map[string]runs.Play{}}
	var lag runs.Histogram
	for _, crew := range s.crews {
		// The loop only copies: summing up on it would delay the players.
		var crewLag *runs.Histogram
		copies := map[string]*tally{}
		crew.Loop.Call(func() {
			crewLag = crew.lag.Clone()
			for group, tally := range crew.tallies {
				copies[group] = tally.clone()
			}
		})
		lag.Merge(crewLag)
		for group, tally := range copies {
			totals.Groups[group] = totals.Groups[group].Plus(tally.play())
		}
	}
	totals.LagMs = lag.Distribution()
	return totals
}

// lagProbeEvery does not divide the usual tick periods, so the probe meets every part of a tick.
const lagProbeEvery = 7 * time.Millisecond

// crew is one loop with the counters of the players on it.
type crew struct {
	wsclient.Shared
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
}

func newCrew(loop *netloop.Loop, redact func(string) string) *crew {
	c := &crew{Shared: wsclient.Shared{Loop: loop}, tallies: map[string]*tally{}, uncounted: newTally(redact)}
	c.lagProbe = loop.NewTimer(func(due netloop.Instant) {
		late := milliseconds(netloop.Now().Sub(due))
		c.point.LagMsMax = max(c.point.LagMsMax, late)
		if late > milliseconds(shortestStall)/2 {
			c.frozenUntil = netloop.Now()
		}
		if c.steadyRooms > 0 {
			c.lag.Record(late)
		}
		c.lagProbe.Set(due.Add(lagProbeEvery))
	})
	loop.Post(func() { c.lagProbe.Set(netloop.Now()) })
	return c
}

func (c *crew) tallyOf(group string) *tally {
	if c.tallies[group] == nil {
		c.tallies[group] = newTally(c.uncounted.redact)
	}
	return c.tallies[group]
}

// countPlayerTime must be called before the number of players who are in changes.
func (c *crew) countPlayerTime() {
	now := netloop.Now()
	c.point.PlayerSeconds += float64(c.census.In) * now.Sub(c.countedTo).Seconds()
	c.countedTo = now
}

func milliseconds(d time.Duration) float64 { return float64(d) / float64(time.Millisecond) }
