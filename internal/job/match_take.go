package job

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

const (
	warmUpLength = 10 * time.Second
	// Of a take's time, a twentieth is for the warm-up's play and as much for its rest, and a fifth for the aftermath.
	warmUpPart    = 20
	aftermathPart = 5
	// shortestPlay is the real time that a room is played for even if joining took all that there was.
	shortestPlay = 200 * time.Millisecond
	// overtime is how long past its end a take waits for a runtime that is slow or stuck.
	overtime = 15 * time.Second
)

// take is one try at the whole matches, on a runtime of its own.
type take struct {
	stretch float64
	careful bool
	// matches is how many to play side by side. With 0 that is chosen by the warm-up's speed.
	matches int
	// ends is the real time by which it should be over.
	ends time.Time
}

// taken is what came of a take. With err, only its faults are set.
type taken struct {
	// afterwards is what the Worker had thrown when what the matches left had been followed too.
	afterwards    *runs.Worker
	err           error
	evidence      pricing.Evidence
	leaks         []judge.Leak
	sqlReadsClock bool
	memory        judge.Memory
	// doubt is empty unless something makes the evidence unsure.
	doubt string
	// result has what the players saw.
	result    runs.Result
	completed int
	// deadlines counts the rooms' own that passed.
	deadlines int
	took      time.Duration

	// crossed is the limit that it crossed first, if any, and stuck the finding of a handler that never returned.
	crossed *judge.Watched
	stuck   []runs.Finding
	// threwBy is a time in the match by which the Worker had begun to throw, or 0.
	threwBy time.Duration
	tail    *tail
}

func (m matchPlan) take(ctx context.Context, how take) taken {
	began := time.Now()
	allowed := how.ends.Sub(began)
	ctx, cancel := context.WithDeadline(ctx, how.ends.Add(overtime))
	defer cancel()
	spec := m.window.Spec
	spec.WeighsMemory = true
	fast, err := m.window.run.OpenFast(ctx, spec, how.careful)
	if err != nil {
		return taken{err: err}
	}
	defer fast.Close()
	rooms := &fastRooms{matchPlan: m, fast: fast, stretch: how.stretch}
	stopGuarding := fast.Guard(ctx)
	rooms.memory = fast.WatchMemory(ctx, warmUpLength)
	defer rooms.memory.Close()

	matches := how.matches
	err = fast.WarmUp(ctx, func(ctx context.Context) {
		warming := time.Now()
		rooms.play(ctx, 1, warmUpLength, warming.Add(allowed/warmUpPart), false)
		matches = cmp.Or(matches, min(m.matchesAtOnce(time.Since(warming)), roomsThatFit(rooms.memory.Memory())))
	}, allowed/warmUpPart)
	var played runs.Play
	if err == nil {
		rooms.memory.Warmed(ctx)
		played, err = fast.Play(ctx, cmp.Or(m.stated(), time.Hour), func(ctx context.Context) {
			rooms.play(ctx, matches, m.longest(), how.ends.Add(-allowed/aftermathPart), true)
		})
	}
	if err == nil && rooms.joined == 0 {
		err = fmt.Errorf("no player got in (%s)", judge.RefusedJoins(played.Joins))
	}
	worker := fast.Worker()
	usage := fast.Site.Meter().Totals().Total
	deadlines := fast.DeadlinesPassed()
	if err == nil {
		// The leaps take a moment too.
		playFor := min(allowed/aftermathPart, time.Until(how.ends)) * 3 / 4
		err = fast.Follow(ctx, time.Now().Add(playFor))
	}
	if err == nil {
		rooms.memory.Rested(ctx)
	}
	if errors.Is(ctx.Err(), context.DeadlineExceeded) && err != nil {
		err = errors.New("the runtime was too slow for --match-time, or stopped answering")
	}
	stuck := stopGuarding()
	if len(stuck) > 0 {
		err = errors.New("a handler never returned")
	}
	crossed := rooms.watchLimits()
	if err != nil {
		return taken{err: err, crossed: crossed, stuck: stuck, tail: &rooms.tail}
	}
	doubt := fast.FindReusedRooms(ctx, matches, rooms.openInTurn)
	t := rooms.sumUp(played, worker)
	t.result.Usage = &usage
	t.crossed = crossed
	t.threwBy = fast.ThrewBy()
	t.tail = &rooms.tail
	t.doubt = doubt
	t.afterwards = fast.Worker()
	t.memory = rooms.memory.Memory()
	if rooms.memory.Stopped() {
		t.doubt = strings.TrimSpace(doubt + " " + stoppedForMemory)
	}
	t.deadlines = deadlines
	t.took = time.Since(began)
	// How long the players think changes nothing in that.
	if how.stretch == 1 {
		t.evidence.Shards = rooms.findShards(ctx)
	}
	return t
}

// matchesAtOnce is given the real time that the warm-up's one match took.
func (m matchPlan) matchesAtOnce(each time.Duration) int {
	const fewest = 2
	switch {
	case !m.ends() || !m.game.Traits().TakesTurns:
		return 1
	case m.stated() == 0:
		return matchesOfTurns
	}
	// A heavy game plays fewer, so that there is time for every stretch.
	fit := m.matchTime / (mostStretches + 2) / max(each, time.Millisecond)
	return min(max(int(fit), fewest), matchesOfTurns)
}

// longest is when the players leave, unless the match has ended by then.
func (m matchPlan) longest() time.Duration {
	if m.ends() {
		return max(longestMatch, 2*m.stated())
	}
	return m.stated()
}

// fastRooms plays the rooms of one take.
type fastRooms struct {
	matchPlan
	fast    *record.Fast
	memory  *record.MemoryWatch
	stretch float64
	tail    tail

	mutex   sync.Mutex
	reports []swarm.Report
	// playing counts the rooms that have yet to be left.
	playing, joined int
	cutShort        bool
}

// play plays rooms side by side for length, or until a real time. Only those that count are marked and reported.
func (f *fastRooms) play(ctx context.Context, count int, length time.Duration, until time.Time, counts bool) {
	client := target.NewClient()
	defer client.CloseIdleConnections()
	series := f.window.run.nextSeries()
	var rooms []*swarm.Room
	var specs []swarm.RoomSpec
	for number := range count {
		order := f.order(client, series, number)
		if !counts {
			// An object that is named after a player must not pass for one that all rooms share.
			order.FirstPlayer = (matchesOfTurns + number) * f.scenario.Players
		}
		if counts {
			order.TraceTo = f.tail.recorder(f.fast)
		}
		spec := f.game.Seat(ctx, order).Spec()
		if stages := f.scenario.Stages; len(stages) > 0 {
			for seat := range spec.Seats {
				spec.Seats[seat].Stays = staysOf(stages, seat, min(length, cmp.Or(f.stated(), length)))
			}
		}
		specs = append(specs, spec)
	}
	for _, spec := range specs {
		rooms = append(rooms, f.fast.Swarm.Open(spec))
	}
	var begin sync.Once
	withinLimits, crossed := context.WithCancel(ctx)
	defer crossed()
	f.playing = count
	sideBySide(rooms, func(room *swarm.Room) {
		room.Join(ctx)
		begin.Do(func() {
			f.memory.Begin(ctx, count, min(length, cmp.Or(f.stated(), length)), crossed)
			if counts {
				f.fast.Begin(ctx)
			}
		})
		inTime, stop := context.WithTimeout(withinLimits, max(time.Until(until), shortestPlay))
		defer stop()
		room.Play(inTime, f.fast.Swarm.Now(), length)
		cutShort := inTime.Err() != nil
		room.AwaitEnd(ctx)
		room.AwaitAnswers(ctx)
		if counts {
			f.leave(ctx, room, cutShort)
		} else {
			f.memory.End(ctx)
			room.Finish()
		}
	})
}

func (f *fastRooms) order(client *http.Client, series string, number int) game.Order {
	return game.Order{
		Site: f.fast.Site, Client: client, Swarm: f.fast.Swarm, Seed: f.window.run.Seed, Stretch: f.stretch,
		Name: f.window.run.roomName(series, number+1), FirstPlayer: number * f.scenario.Players,
		Players: f.scenario.Players, Untraced: true,
	}
}

// openInTurn opens rooms one after another while another asks for more, and leaves them all at the end.
func (f *fastRooms) openInTurn(ctx context.Context, another func() bool) {
	// More players than this in one object are taken for the whole game's.
	const mostPlayers = 128
	ctx, cancel := context.WithTimeout(ctx, overtime/2)
	defer cancel()
	client := target.NewClient()
	defer client.CloseIdleConnections()
	series := f.window.run.nextSeries()
	for number := range mostPlayers/f.scenario.Players + 2 {
		// Its players are new to the game.
		order := f.order(client, series, matchesOfTurns+1+number)
		room := f.fast.Swarm.Open(f.game.Seat(ctx, order).Spec())
		defer room.Finish()
		// A close that the room does not answer would be waited for in real time.
		defer room.Reset()
		if room.Join(ctx) == 0 || !another() {
			return
		}
	}
}

// leave ends a room that counts.
func (f *fastRooms) leave(ctx context.Context, room *swarm.Room, cutShort bool) {
	f.mutex.Lock()
	f.playing--
	last := f.playing == 0
	f.cutShort = f.cutShort || cutShort
	f.mutex.Unlock()
	if last {
		f.fast.End(ctx)
		f.memory.End(ctx)
	}
	report := room.Finish()
	f.window.KeepInvariants(report, "a whole match on the fast clock", "")
	f.mutex.Lock()
	defer f.mutex.Unlock()
	f.reports = append(f.reports, report)
	f.joined += report.Joined
}

func (f *fastRooms) sumUp(played runs.Play, worker *runs.Worker) taken {
	count := len(f.reports)
	t := taken{evidence: f.fast.Evidence, leaks: f.fast.Leaks, sqlReadsClock: f.fast.SQLReadsClock}
	t.result = runs.Result{Play: played, Worker: worker, Rooms: count, Players: count * f.scenario.Players}
	t.result.Turnout.RoomsPlanned = count
	for _, report := range f.reports {
		t.evidence.MatchSeconds += report.Steady.RoomSeconds / float64(count)
		t.result.Turnout = t.result.Turnout.Plus(judge.Turnout(report, judge.Story{}, nil, time.Time{}))
		t.result.Steady.RoomSeconds += report.Steady.RoomSeconds
		t.result.Steady.PlayerSeconds += report.Steady.PlayerSeconds
		if report.Completed {
			t.completed++
		}
	}
	t.result.Steady.Seconds = t.evidence.MatchSeconds
	if f.ends() {
		t.result.Matches = &runs.Matches{Completed: t.completed, CutShort: count - t.completed}
	}
	t.evidence.Matches = count
	t.evidence.Players = float64(f.joined) / float64(count)
	t.evidence.StatedSeconds = f.stated().Seconds()
	t.evidence.EndsByItself = f.ends()
	t.evidence.CutShort = f.cutShort
	t.evidence.Stretch = f.stretch
	return t
}
