package job

import (
	"cmp"
	"context"
	"crypto/rand"
	mathrand "math/rand/v2"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/record/fastclock"
	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Theatre is a game that has no scenario yet. It serves people, and tries out scenarios. Nothing is measured or saved.
type Theatre struct {
	Secrets *redact.List
	target  target.Target
}

// OpenTheatre loads the project, or checks the URL. It starts nothing.
func OpenTheatre(ctx context.Context, where Where, hooks Hooks) (*Theatre, error) {
	spec := Spec{Where: where, Scenario: &scenarios.Scenario{}}
	if err := spec.checkWhere(); err != nil {
		return nil, err
	}
	maker := &targetMaker{Spec: spec, hooks: hooks.OrDefaults(), secrets: &redact.List{}}
	made, err := maker.make(ctx, spec.Scenario)
	return &Theatre{Secrets: maker.secrets, target: made}, err
}

// Serve starts the game. The caller must Close it.
func (t *Theatre) Serve(ctx context.Context) (target.Site, error) {
	return t.target.Open(ctx, target.Needs{})
}

// Rehearsal is a scenario to try out.
type Rehearsal struct {
	File File
	Env  map[string]string
	// A room is played for Length at most, and until its players have sent nothing for Silence.
	Length, Silence time.Duration
	// FastLength takes the place of Length on a fast clock.
	FastLength time.Duration
	// Another is shown each room's play, and says whether to play one more.
	Another func(tape.Play) bool
}

// UnreadableError is a mistake in a rehearsal's own file.
type UnreadableError struct{ error }

// longestFastRoom is the real time that a room on the fast clock may take.
const longestFastRoom = 45 * time.Second

// Rehearse plays fresh rooms one after another, on a fast clock if the game is a local project.
func (t *Theatre) Rehearse(ctx context.Context, rehearsal Rehearsal) error {
	played, err := t.compile(rehearsal)
	if err != nil {
		return UnreadableError{err}
	}
	site, err := t.target.Open(ctx, target.Needs{InMemory: true})
	if err != nil {
		return err
	}
	defer site.Close()
	isFast := site.FastRuntime() != nil
	players, err := swarm.Start(swarm.Options{
		// A server that is already running must not meet the names that a later run makes from its seed.
		Seed: mathrand.Uint64(), JoinsPerSecond: played.Traits().JoinsPerSecond, Redact: t.Secrets.Text, Fast: isFast,
	})
	if err != nil {
		return err
	}
	defer players.Stop()
	stage := rehearsalStage{rehearsal, played, site, players}
	if !isFast {
		stage.playRooms(ctx)
		return ctx.Err()
	}
	stage.Length = rehearsal.FastLength
	clock, err := fastclock.Take(ctx, site.FastRuntime(), nil)
	if err != nil {
		return err
	}
	defer clock.Close()
	return clock.Conduct(ctx, players, stage.playRooms, nil, func() { _ = site.Close() })
}

func (t *Theatre) compile(rehearsal Rehearsal) (*script.Game, error) {
	spec := Spec{ScenarioFile: &rehearsal.File}
	scenario, err := spec.scenario()
	if err == nil {
		err = spec.prepareBots(scenario)
	}
	if err != nil {
		return nil, err
	}
	env := func(name string) (string, bool) { return rehearsal.Env[name], rehearsal.Env[name] != "" }
	played, err := script.Compile(scenario, env, t.Secrets)
	if err == nil {
		played.UseBots(spec.Bots, env, func(string) {})
	}
	return played, err
}

type rehearsalStage struct {
	Rehearsal
	game    *script.Game
	site    target.Site
	players *swarm.Swarm
}

func (s rehearsalStage) playRooms(ctx context.Context) {
	seed := mathrand.Uint64()
	for number := 0; ctx.Err() == nil; number++ {
		if !s.Another(s.playRoom(ctx, seed, number)) {
			return
		}
	}
}

func (s rehearsalStage) playRoom(ctx context.Context, seed uint64, number int) (play tape.Play) {
	playing, stop := context.WithCancel(ctx)
	defer stop()
	if s.site.FastRuntime() != nil {
		defer time.AfterFunc(longestFastRoom, stop).Stop()
	}
	log := &playLog{players: s.players, silence: s.Silence, stop: stop}
	client := target.NewClient()
	defer client.CloseIdleConnections()
	log.transport, client.Transport = client.Transport, log
	before := s.totals()
	size := s.game.Players
	spec := s.game.Seat(playing, game.Order{
		Site: s.site, Client: client, Swarm: s.players, Seed: seed, FirstPlayer: number * size, Players: size,
		Name: strings.ToLower(rand.Text()[:6]) + "-g1",
	}).Spec()
	log.watch(&spec)
	room := s.players.Open(spec)
	room.Join(playing)
	if play.Refusal = commonest(added(s.totals().Joins.Refusals, before.Joins.Refusals)); play.Refusal == "" {
		log.begin(room)
		room.Play(playing, s.players.Now(), s.Length)
		room.AwaitEnd(ctx)
		room.AwaitAnswers(ctx)
	}
	// A close that the room does not answer would be waited for.
	room.Reset()
	report := room.Finish()
	if report.Joined < size {
		play.Refusal = cmp.Or(play.Refusal, commonest(s.totals().BotFaults), "it was never told that it was in")
	}
	play.Ended = report.Completed
	for _, kind := range []*finding.Kind{finding.BadFrame, finding.Unsendable, finding.StepFailed, finding.PlayersLost} {
		if incident := report.Flags[kind]; incident != nil && play.Trouble == "" {
			play.Trouble = kind.Code + ": " + incident.Evidence
		}
	}
	play.Events = log.recorded.Events()
	return play
}

func (s rehearsalStage) totals() (total runs.Play) {
	for _, group := range s.players.Totals().Groups {
		total = total.Plus(group)
	}
	return total
}
