package survival

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/roomscope/roomscope/internal/format"
)

const (
	// tries is how many pairs of rooms must show the same harm.
	tries = 3
	// scoutLength and scoutPause are the first room's play, and the pause in it that shows what ticks.
	scoutLength = time.Minute
	scoutPause  = 4 * time.Second
)

// Inquiry disturbs one game's matches.
type Inquiry struct {
	// Play plays an episode on a fresh runtime. It is called from several goroutines.
	Play func(Plan) (Episode, error)
	// Hide takes the secrets out of a room's text.
	Hide    func(string) string
	Players int
	// Ticks is set if the scenario says that the game does.
	Ticks bool
	// Bots is set if bots play, whose writer needs other advice.
	Bots bool

	usual *baseline
	byID  map[string]bool
	scout Episode
	// The points, in a match's order.
	lobby, start, early, late point
}

// point is where in a match a room is disturbed.
type point struct {
	name string
	plan Plan
}

// Scout plays one undisturbed match, to choose the points. It must come first.
func (q *Inquiry) Scout() (err error) {
	const firstMoves = 10 * time.Second
	q.scout, err = q.Play(Plan{
		Lead: Stretch{2 * q.Players, firstMoves}, Pause: scoutPause,
		Follow: Stretch{math.MaxInt, scoutLength}, Scouts: true,
	})
	switch {
	case err != nil:
		return err
	case len(q.scout.In) == 0:
		return fmt.Errorf("no player got in (%s)", q.scout.Refusal)
	}

	moves := q.scout.Before.Moves + q.scout.After.Moves
	length := q.scout.Before.Length + q.scout.After.Length
	part := func(share float64) Stretch {
		within := time.Duration(share * float64(length))
		if moves == 0 {
			return Stretch{math.MaxInt, within}
		}
		// Another match may be slower.
		const leeway, least = 3, 15 * time.Second
		return Stretch{int(math.Ceil(share * float64(moves))), max(leeway*within, least)}
	}
	const fewestAfter, afterForEach, afterShare = 8.0, 3.0, 1.0 / 8
	enough := max(fewestAfter, afterForEach*float64(len(q.scout.In)))
	plan := Plan{Seats: q.scout.In, Follow: part(afterShare)}
	if moves > 0 {
		plan.Follow = part(min(1, max(afterShare, enough/float64(moves))))
	}
	q.lobby, q.start = point{"lobby", plan}, point{"start", plan}
	q.early, q.late = point{"early", plan}, point{"late", plan}
	q.lobby.plan.Lobby = true
	q.early.plan.Lead = part(1.0 / 4)
	q.late.plan.Lead = part(2.0 / 3)

	// This shows what returning changes by itself.
	returning := q.start.plan
	returning.Returns = true
	second, err := q.Play(returning)
	if err != nil {
		return err
	}
	q.byID = mapsByID(q.scout.Told, second.Told)
	q.scout.Told.byID = q.byID
	second.Told.byID = q.byID
	q.usual = newBaseline(q.scout)
	q.usual.addControl(second)
	q.Ticks = q.Ticks || q.usual.ticks
	return nil
}

// points leaves out the lobby of a game for one.
func (q *Inquiry) points(in ...point) []point {
	if len(q.scout.In) > 1 {
		return append(in, q.lobby)
	}
	return in
}

func (q *Inquiry) play(plan Plan) (Episode, error) {
	played, err := q.Play(plan)
	if err != nil {
		return played, err
	}
	played.Told.byID = q.byID
	if plan.Disturbance == "" {
		q.usual.addControl(played)
	} else {
		q.usual.add(played)
	}
	return played, nil
}

// unjudged is why a point shows nothing. Any other error is the runtime's or the time's, and ends the inquiry.
type unjudged string

func (u unjudged) Error() string { return string(u) }

// errNotDisturbed comes with a pair whose test says why.
var errNotDisturbed = errors.New("the disturbance did not happen")

const errOver = unjudged("the match was over first")

// pair is a disturbed room, its control, and how they differ.
type pair struct {
	test, control Episode
	harm
}

func (q *Inquiry) playPair(plan Plan) (p pair, err error) {
	if p.test, err = q.play(plan); err != nil {
		return p, err
	}
	switch {
	case p.test.Before.Ended:
		return p, errOver
	case !p.test.Happened:
		return p, errNotDisturbed
	}
	plan.Disturbance = ""
	plan.Traced = false
	plan.Pause = p.test.Paused
	if p.control, err = q.play(plan); err != nil {
		return p, err
	}
	if refused := p.control; plan.Returns && !refused.Before.Ended && (refused.Missing > 0 || refused.Ended) {
		if p.test.Missing > 0 || p.test.Ended {
			return p, q.noWayBack(refused)
		}
		// The disturbed room took them back, so it can still be compared with one that they never left.
		plan.Returns = false
		if p.control, err = q.play(plan); err != nil {
			return p, err
		}
	}
	if p.control.Ended {
		return p, errOver
	}
	p.harm = q.usual.compare(p.test, p.control)
	return p, nil
}

func (q *Inquiry) noWayBack(control Episode) unjudged {
	if control.Missing == 0 {
		return "the match ends when a player drops, restart or none"
	}
	return unjudged(fmt.Sprintf("a player who drops is not let back in, restart or none (%s). If the game has a way "+
		"back, %s", control.Refusal, q.howToResume()))
}

// examine plays pairs at a point for as long as they show the same harm.
func (q *Inquiry) examine(plan Plan) (pair, error) {
	p, err := q.playPair(plan)
	if errors.Is(err, errOver) && plan.Lead.Moves > 1 {
		// Matches differ in length.
		plan.Lead = Stretch{plan.Lead.Moves / 2, plan.Lead.Within / 2}
		p, err = q.playPair(plan)
	}
	if !p.isOfTimersOnly() {
		plan.Idle = 0
	}
	const mostMisses = 3
	for shown, misses := 1, 0; err == nil && shown < tries && p.isAny(); {
		plan.Traced = shown == tries-1
		again, failure := q.playPair(plan)
		if errors.Is(failure, errOver) && misses < mostMisses {
			misses++
			continue
		}
		again.harm = p.and(again.harm)
		p, err = again, failure
		shown++
	}
	if errors.Is(err, errOver) {
		err = unjudged(fmt.Sprintf("%s. %s", err, q.howToLast()))
	}
	return p, err
}

// when says at what point an episode was disturbed.
func when(e Episode) string {
	switch {
	case e.Lobby:
		return "in the lobby, with a player yet to join"
	case e.Lead == Stretch{}:
		return "when all had joined, before the first move"
	case e.Before.Moves == 0:
		return format.Seconds(e.Before.Length.Seconds()) + " into a match"
	}
	return fmt.Sprintf("%s (%s) into a match", format.Plural(e.Before.Moves, "move"),
		format.Seconds(e.Before.Length.Seconds()))
}
