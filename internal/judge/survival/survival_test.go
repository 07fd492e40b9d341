package survival

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/runs"
)

// room is what a made-up game knows. The tests choose what it tells, and what a disturbance takes.
type room struct {
	// number is different in each episode, and life after each disturbance.
	number, life int
	// moves is saved unless the game forgets it. sinceLoad never is.
	moves, sinceLoad int
	now, loadedAt    time.Duration
}

// game makes episodes by hand, for two players who move once a second.
type game struct {
	// view is told to a player who joins, and to both after each move.
	view func(room) string
	// forget is what a disturbance does to the saved state, if anything.
	forget func(*room)
	// timer returns the phase in which the room sends `turn` by itself.
	timer func(room) Phase
	// spoil changes what came of a disturbed episode.
	spoil func(*Episode)
	// refusal is what every player who returns is answered.
	refusal string
	// inSockets is set if the state goes with the players' connections.
	inSockets bool
}

func (g game) play(plan Plan, r room) Episode {
	e := Episode{Plan: plan, Told: NewTranscript(0, 1), In: []int{0, 1}, Happened: !plan.UntilSaved, Stored: true}
	tell := func(kind, text string) {
		for _, seat := range e.In {
			e.Told.Hear(seat, r.now, kind, []byte(text), false)
		}
	}
	begin := func(phase Phase) {
		e.Told.Begin(phase)
		if g.timer != nil && g.timer(r) == phase {
			tell("turn", `{"type":"turn"}`)
		}
	}
	join := func(phase Phase) {
		begin(phase)
		tell("hello", g.view(r))
	}
	move := func(phase Phase, stretch Stretch) Play {
		begin(phase)
		moves := min(stretch.Moves, int(stretch.Within.Seconds()))
		for range moves {
			r.now += time.Second
			r.moves++
			r.sinceLoad++
			tell("state", g.view(r))
		}
		return Play{Moves: moves, Length: time.Duration(moves) * time.Second, Commands: int64(moves)}
	}

	join(Opening)
	e.Before = move(Before, plan.Lead)
	begin(Disturbed)
	e.Paused = plan.Pause
	r.now += plan.Pause
	if plan.Disturbance != "" {
		r.life++
		r.sinceLoad = 0
		r.loadedAt = r.now
		if g.forget != nil {
			g.forget(&r)
		}
	}
	if plan.Returns && g.refusal != "" {
		e.Missing = len(e.In)
		e.Refusal = g.refusal
		return e
	}
	if plan.Returns {
		if g.inSockets {
			r.moves = 0
		}
		join(Back)
	}
	e.After = move(After, plan.Follow)
	if plan.Returns {
		join(Closing)
	}
	if plan.Idle > 0 {
		begin(Idle)
	}
	if plan.Disturbance != "" && g.spoil != nil {
		g.spoil(&e)
	}
	return e
}

func (g game) examine(t *testing.T, kind string) Outcome {
	t.Helper()
	rooms := 0
	inquiry := Inquiry{Players: 2, Hide: func(text string) string { return text }}
	inquiry.Play = func(plan Plan) (Episode, error) {
		rooms++
		return g.play(plan, room{number: rooms}), nil
	}
	if err := inquiry.Scout(); err != nil {
		t.Fatal(err)
	}
	return inquiry.Examine(kind)
}

// expect checks an outcome, and a part of its finding or else of its note.
func (g game) expect(t *testing.T, kind string, want runs.SurvivalOutcome, says string) {
	t.Helper()
	outcome := g.examine(t, kind)
	said := outcome.Row.Note
	if len(outcome.Findings) > 0 {
		said = outcome.Findings[0].Code + ": " + outcome.Findings[0].Message
	}
	if outcome.Row.Outcome != want || !strings.Contains(said, says) {
		t.Errorf("got %q: %s\nwant %q: %s", outcome.Row.Outcome, said, want, says)
	}
}

// telling is a game that tells its moves as `pile`, and one more value.
func telling(name string, value func(room) any) game {
	return game{view: func(r room) string { return fmt.Sprintf(`{"pile":%d,%q:%v}`, r.moves, name, value(r)) }}
}

func plain() game { return telling("open", func(room) any { return true }) }

func forgetAll(r *room) { r.moves = 0 }

func TestStateThatGoesBack(t *testing.T) {
	g := plain()
	g.expect(t, Restart, runs.Survived, "It kept `pile`.")
	g.expect(t, Hibernation, runs.Survived, "")

	g.forget = forgetAll
	g.expect(t, Restart, runs.SurvivalFailed,
		"After a restart 43 moves (43.0 s) into a match, `pile` went from 43 to 0.")
	g.expect(t, Hibernation, runs.SurvivalFailed,
		"16 moves (16.0 s) into a match, the players paused and the room hibernated. Then `pile` went from 16 to 1.")

	g.forget = func(r *room) { r.moves -= r.moves % 10 }
	g.expect(t, Restart, runs.SurvivalPartial, "undid the last 6.0 s of play: `pile` went from 16 to 10.")
}

func TestCommandsThatAreIgnored(t *testing.T) {
	g := plain()
	g.spoil = func(e *Episode) { e.After.Ignored = e.After.Commands }
	g.expect(t, Hibernation, runs.SurvivalFailed, "it ignored 8 of 8 commands")
}

func TestHarmThatDoesNotRepeatIsChance(t *testing.T) {
	g := plain()
	g.forget = func(r *room) {
		if r.number == 3 {
			r.moves = 0
		}
	}
	g.expect(t, Restart, runs.Survived, "It kept `pile`.")
}

func TestAGameWithNoWayBackIsNotChecked(t *testing.T) {
	g := plain()
	g.refusal = "HTTP 401"
	g.expect(t, Restart, runs.SurvivalNotChecked, "restart or none (HTTP 401)")
}

func TestStateThatADropLosesToo(t *testing.T) {
	g := plain()
	g.inSockets = true
	g.expect(t, Restart, runs.SurvivalNotChecked,
		"Even with no restart, players who drop and return are told `pile` as")
}

func TestARoomThatIsHeldOnlyInItsMatch(t *testing.T) {
	g := plain()
	g.spoil = func(e *Episode) {
		e.Happened = e.Lobby
		e.Held = "timer"
	}
	g.expect(t, Hibernation, runs.Survived, "It could not hibernate at start, early, late: the room is held")
}

func TestARoomWithNoState(t *testing.T) {
	g := game{view: func(room) string { return `{"open":true}` }, spoil: func(e *Episode) { e.Stored = false }}
	g.expect(t, Restart, runs.SurvivalNotChecked, "The room stored nothing")
}

func TestWhatMayBeginAgainIsNoLoss(t *testing.T) {
	count := func(r room) any { return r.sinceLoad }
	draw := func(r room) int { return 10*r.number + r.life }
	for name, value := range map[string]func(room) any{
		"seq":      count,
		"cursors":  count,
		"debug":    func(r room) any { return fmt.Sprintf(`{"handled":%d}`, r.sinceLoad) },
		"session":  func(r room) any { return draw(r) },
		"node":     func(r room) any { return fmt.Sprintf(`"f3a9c%d"`, draw(r)) },
		"since":    func(r room) any { return 1_800_000_000_000 + draw(r) },
		"age":      func(r room) any { return (r.now - r.loadedAt).Seconds() },
		"left":     func(r room) any { return (time.Hour - r.now + r.loadedAt).Milliseconds() },
		"dice":     func(r room) any { return draw(r) + r.moves%2 },
		"shuffled": func(r room) any { return fmt.Sprintf("[%d,%d]", r.number+r.life, r.number+1-r.life) },
	} {
		t.Run(name, func(t *testing.T) { telling(name, value).expect(t, Restart, runs.Survived, "It kept `pile`.") })
	}
}

func TestATickNumberIsNotSaidToBeRebuilt(t *testing.T) {
	g := telling("tick", func(r room) any {
		if r.life > 0 && r.sinceLoad == 0 {
			return 0
		}
		return r.moves
	})
	if outcome := g.examine(t, Restart); outcome.Row.Note != "It kept `pile`." {
		t.Errorf("got %+v", outcome)
	}
}

func TestAClockIsNoEvidenceOfSaving(t *testing.T) {
	g := game{view: func(r room) string { return fmt.Sprintf(`{"sent":%d}`, 1_800_000_000_000+r.now.Milliseconds()) }}
	g.expect(t, Restart, runs.SurvivalNotChecked, "was seen to be kept or lost")
}

func TestADeckThatIsDealtAnew(t *testing.T) {
	saved := telling("hand", func(r room) any { return fmt.Sprintf("[%d,7]", r.number) })
	saved.expect(t, Restart, runs.Survived, "It kept `pile`.")

	unsaved := telling("hand", func(r room) any { return fmt.Sprintf("[%d,7]", r.number+100*r.life) })
	unsaved.expect(t, Restart, runs.SurvivalFailed,
		"`hand`, which an undisturbed room keeps, changed from [7, 7] to [107, 7]")
	unsaved.expect(t, Hibernation, runs.SurvivalFailed,
		"16 moves (16.0 s) into a match, the players paused and the room hibernated. Then `hand`, which")
}

func TestStateInOtherShapes(t *testing.T) {
	for name, c := range map[string]struct {
		view  func(room) string
		place string
	}{
		"ids with no digit": {func(r room) string {
			return fmt.Sprintf(`{"players":{%q:{"score":%d}}}`, strings.Repeat("x", r.number), r.moves)
		}, "`players.*.score`"},
		"words, of which one varies": {func(r room) string {
			return fmt.Sprintf("PILE %d in room%d", r.moves, r.number)
		}, "word 2 of `hello`"},
		"a position named at": {func(r room) string { return fmt.Sprintf(`{"at":%d}`, r.moves) }, "`at`"},
		"JSON after a label": {func(r room) string {
			return fmt.Sprintf(`42["state",{"pile":%d,"id":%d}]`, r.moves, r.number)
		}, "`*.pile`"},
	} {
		t.Run(name, func(t *testing.T) {
			game{view: c.view}.expect(t, Restart, runs.Survived, "It kept "+c.place)
			game{view: c.view, forget: forgetAll}.expect(t, Restart, runs.SurvivalFailed, c.place+" w")
		})
	}
}

func TestATurnTimer(t *testing.T) {
	firing := func(afterRestart Phase) game {
		g := plain()
		g.timer = func(r room) Phase {
			if r.life > 0 {
				return afterRestart
			}
			return Idle
		}
		return g
	}
	const never = Joining
	firing(Idle).expect(t, Restart, runs.Survived, "")
	firing(Back).expect(t, Restart, runs.Survived, "")
	firing(never).expect(t, Restart, runs.SurvivalFailed, "no `turn` came while they sat still")
}

func TestAListThatLostItemsIsToldByItsLength(t *testing.T) {
	sizes := func(count int) value { return value{text: "7", count: count} }
	inquiry := Inquiry{Hide: func(text string) string { return text }}
	found := harm{losses: map[place]loss{}}
	for _, path := range []string{"lasers.*.#", "lasers.*.position.#"} {
		where := place{path: path}
		found.losses[where] = loss{place: where, was: sizes(12), is: sizes(1)}
	}
	if got, want := inquiry.describe(found), "the size of `lasers` went from 12 to 1"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
