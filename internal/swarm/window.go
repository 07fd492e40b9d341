package swarm

import (
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// window is a room's steady window. Its zero value holds no instant.
type window struct {
	start, end netloop.Instant
}

func (w window) holds(at netloop.Instant) bool { return at >= w.start && at < w.end }

func (w window) overlap(from, to netloop.Instant) time.Duration {
	return max(0, min(to, w.end).Sub(max(from, w.start)))
}

// observed is what one player saw in the steady window.
type observed struct {
	frames, ticks        int64
	sentBytes, wireBytes int64
	lastFrameAt          netloop.Instant
	lastTick             uint64
	hasTick              bool

	// asked counts timed commands and deliveries, and waited is the sum of their waits.
	asked        int64
	waited       time.Duration
	stalledUntil netloop.Instant

	// A player that the room drops stays present: it wanted the frames that it did not get.
	presentSince netloop.Instant
	presentFor   time.Duration
	// countdown is its time in the window before the first tick that it ever saw.
	countdown time.Duration
}

// ratedFor is the time over which a player's ticks and frames are counted. It leaves out a countdown, since a game
// that has yet to begin is not a slow one.
func (o *observed) ratedFor() time.Duration {
	if ticking := o.presentFor - o.countdown; o.countdown >= shortestStay && ticking >= shortestStay {
		return ticking
	}
	return o.presentFor
}

func (o *observed) present(at netloop.Instant) {
	if o.presentSince == 0 {
		o.presentSince = at
	}
}

func (o *observed) absent(w window, at netloop.Instant) {
	if o.presentSince != 0 {
		o.presentFor += w.overlap(o.presentSince, at)
	}
	o.presentSince, o.lastFrameAt = 0, 0
}

// SawFrame records a frame of the game's state.
func (p *Player) SawFrame() {
	p.tally.frames++
	p.room.loop.point.Frames++
	if p.room.window.holds(p.heardAt) {
		p.seen.frames++
		p.countGap(p.heardAt)
	}
	p.seen.lastFrameAt = p.heardAt
}

func (p *Player) countGap(until netloop.Instant) {
	if p.seen.lastFrameAt == 0 {
		return
	}
	p.tally.histograms[frameGapMs].Record(milliseconds(until.Sub(p.seen.lastFrameAt)))
	if p.room.spec.FrameEveryTick {
		p.waited(p.seen.lastFrameAt, until)
	}
}

// SawTick records the tick that a frame shows.
func (p *Player) SawTick(tick uint64) {
	if !p.seen.hasTick && p.seen.presentSince != 0 {
		p.seen.countdown = p.room.window.overlap(p.seen.presentSince, p.heardAt)
	}
	if p.seen.hasTick && tick > p.seen.lastTick {
		ticks := int64(tick - p.seen.lastTick)
		p.room.loop.point.Ticks += ticks
		if p.room.window.holds(p.heardAt) {
			p.seen.ticks += ticks
		}
		if !p.room.beginning.ticked {
			p.room.beginning.ticked = true
			p.room.changed()
		}
		if p.restart == awaitingTick {
			p.recovered()
		}
	}
	p.StartAtTick(tick)
}

// LastTick is the newest tick that the player has seen.
func (p *Player) LastTick() uint64 { return p.seen.lastTick }

// StartAtTick sets the tick from which ticks are counted, as after a welcome.
func (p *Player) StartAtTick(tick uint64) { p.seen.lastTick, p.seen.hasTick = tick, true }

// ExpectTicks tells the room the rate that the game says it ticks at, unless it knows one.
func (p *Player) ExpectTicks(perSecond float64) {
	if p.room.spec.TicksPerSecond == 0 {
		p.room.spec.TicksPerSecond = perSecond
	}
}

// ExpectFrames tells the room the rate of frames that the game says it keeps. Zero says nothing.
func (p *Player) ExpectFrames(perSecond float64) {
	if perSecond > 0 {
		p.room.spec.FramesPerSecond = perSecond
	}
}

func (r *Room) askedFrames() float64 {
	if r.spec.FramesPerSecond == 0 && r.spec.FrameEveryTick {
		return r.spec.TicksPerSecond
	}
	return r.spec.FramesPerSecond
}

// shortestStay is the least time in the window from which a player's rates mean something.
const shortestStay = time.Second

// closeWindow turns what each player saw into rates.
func (r *Room) closeWindow() {
	length := r.window.end.Sub(r.window.start)
	asked := r.spec.TicksPerSecond
	ticking := asked > 0 || slices.ContainsFunc(r.players, func(p *Player) bool { return p.seen.ticks > 0 })
	var tickRates, frameRates []float64
	var mostTicks int64
	for _, p := range r.players {
		p.stopActions()
		// A gap is counted at the next frame, so one that is still open must be counted now.
		if asked > 0 && r.spec.FrameEveryTick && r.window.end.Sub(p.seen.lastFrameAt).Seconds() > 2/asked {
			p.countGap(r.window.end)
		}
		p.seen.absent(r.window, r.window.end)
		seconds := p.seen.presentFor.Seconds()
		r.report.Steady.PlayerSeconds += seconds
		if r.spec.Unrated || seconds == 0 || p.seen.presentFor < min(shortestStay, length) {
			continue
		}
		h := &p.tally.histograms
		rated := p.seen.ratedFor().Seconds()
		if ticking {
			p.tally.askedTicks = asked
			p.tally.askedFrames = r.askedFrames()
			tickRates = append(tickRates, float64(p.seen.ticks)/rated)
			h[ticksPerSecond].Record(float64(p.seen.ticks) / rated)
			mostTicks = max(mostTicks, p.seen.ticks)
		}
		frameRates = append(frameRates, float64(p.seen.frames)/rated)
		h[framesPerSecond].Record(float64(p.seen.frames) / rated)
		h[sentKBPerSecond].Record(float64(p.seen.sentBytes) / 1000 / seconds)
		h[wireKBPerSecond].Record(float64(p.seen.wireBytes) / 1000 / seconds)
	}
	r.findStarved()
	r.report.Steady.RoomSeconds = length.Seconds()
	r.report.Steady.Ticks = float64(mostTicks)
	r.report.TicksPerSecond, r.report.FramesPerSecond = median(tickRates), median(frameRates)
}

func median(values []float64) *float64 {
	if len(values) == 0 {
		return nil
	}
	slices.Sort(values)
	return &values[(len(values)-1)/2]
}
