package job

import (
	"context"
	"errors"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/judge/survival"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// survivalPlan hibernates, restarts and evicts a game's rooms in the middle of their matches, on a fast clock.
type survivalPlan struct {
	Game game.Game `json:"game"`
	// Only is one of survival.Kinds, or empty for them all.
	Only string `json:"disturb,omitempty"`
	// allowed is the real time that it may take.
	allowed time.Duration
	// whyNot is set where it cannot be done.
	whyNot error
}

// inquest is what came of a survivalPlan, and has yet to be recorded.
type inquest struct {
	kept     record.Survival
	outcomes []survival.Outcome
	// err is why nothing could be examined.
	err error
}

var errTimeUp = errors.New("the time was up. Allow a longer --match-time")

func (s Spec) survival(played game.Game) *survivalPlan {
	plan := &survivalPlan{Game: played, Only: s.Disturb, allowed: s.MatchTime}
	plan.whyNot = s.whyNotDisturb()
	return plan
}

func (s Spec) whyNotDisturb() error {
	switch {
	case s.Project == nil:
		return errors.New("it needs the game as a local project, with --project")
	case s.Project.AllowOutbound:
		return errors.New("with --allow-outbound the clock is never run fast. Answer those requests with mocks")
	case s.MatchTime == 0:
		return errors.New("--match-time is 0")
	}
	return nil
}

func (p survivalPlan) forecast() target.Forecast { return target.Forecast{} }

// play adds to the soak's result, which may have been played already.
func (p survivalPlan) play(ctx context.Context, run *running) error {
	return p.record(ctx, run, p.inquire(ctx, run))
}

// inquire may run beside a trial. It returns nil if there is nothing to record.
func (p survivalPlan) inquire(ctx context.Context, run *running) *inquest {
	if run.Shard != nil && run.Shard.Index > 1 || ctx.Err() != nil {
		return nil
	}
	spec := record.TrialSpec{Name: soakName}
	client := target.NewClient()
	defer client.CloseIdleConnections()
	run.prepareFor(&spec, p.Game, client)
	kept := run.BeginSurvival(spec)

	inTime, stop := context.WithTimeoutCause(ctx, p.allowed, errTimeUp)
	defer stop()
	traits := p.Game.Traits()
	inquiry := &survival.Inquiry{
		Hide: run.Secrets.Text, Players: traits.MostPlayers, Ticks: traits.TickAt != "", Bots: traits.HasBots,
		Play: func(plan survival.Plan) (survival.Episode, error) { return p.playEpisode(inTime, run, kept, plan) },
	}
	err := p.whyNot
	isUnplayed := func(result runs.Result) bool { return result.Name == soakName && result.Refused }
	if err == nil && slices.ContainsFunc(run.sofar().Results, isUnplayed) {
		err = errors.New("the game could not be played")
	}
	if err == nil {
		run.Watcher.Say(soakName + ": disturbing matches on a fast clock")
		err = inquiry.Scout()
	}
	return &inquest{kept, p.examine(inquiry, err), err}
}

func (p survivalPlan) record(ctx context.Context, run *running, found *inquest) error {
	if found == nil || ctx.Err() != nil {
		return nil //nolint:nilerr // an interrupted run is no error
	}
	outcomes := found.outcomes
	if p.Only != "" && outcomes[0].Row.Outcome == runs.SurvivalNotChecked {
		if !run.IsSaving() {
			return found.err
		}
		// With nothing else played, a pass would rest on nothing.
		outcomes[0].Findings = append(outcomes[0].Findings, judge.New(finding.LittlePlayed,
			"The %s was not checked. %s", p.Only, outcomes[0].Row.Note))
	}
	found.kept.End(outcomes)
	return nil
}

// examine tries each kind, unless it is told why none can be.
func (p survivalPlan) examine(inquiry *survival.Inquiry, whyNot error) []survival.Outcome {
	kinds := survival.Kinds
	if p.Only != "" {
		kinds = []string{p.Only}
	}
	outcomes := make([]survival.Outcome, len(kinds))
	// A runtime and its players mostly wait for each other, so two fit where one does.
	const atOnce = 2
	var examining errgroup.Group
	examining.SetLimit(atOnce)
	for i, kind := range kinds {
		examining.Go(func() error {
			if whyNot != nil {
				outcomes[i] = survival.Unchecked(kind, whyNot)
			} else {
				outcomes[i] = inquiry.Examine(kind)
			}
			return nil
		})
	}
	_ = examining.Wait()
	return outcomes
}

func (p survivalPlan) playEpisode(
	ctx context.Context, run *running, kept record.Survival, plan survival.Plan,
) (played survival.Episode, err error) {
	client := target.NewClient()
	defer client.CloseIdleConnections()
	err = kept.OnStage(ctx, func(ctx context.Context, stage record.Stage) error {
		// Every room has the same name and players, so that only chance and the disturbance set two apart.
		seated := p.Game.Seat(ctx, game.Order{
			Site: stage.Site, Client: client, Swarm: stage.Swarm, Seed: run.Seed, Name: run.roomName("d", 1),
			Players: p.Game.Traits().MostPlayers, Untraced: !plan.Traced || p.Only == "",
		})
		e := openEpisode(stage, seated.Spec(), plan, p.allowed)
		if trace := seated.Spec().Trace; trace != nil && plan.Traced && p.Only != "" {
			e.trace = trace
		}
		err := e.play(ctx)
		played = e.Episode
		report := e.finish(ctx)
		if report.BotFault != "" {
			return e.BotFailed(report.BotFault)
		}
		if e.Happened && plan.Disturbance != "" && err == nil && ctx.Err() == nil {
			kept.KeepInvariants(report, plan.Disturbance)
		}
		return err
	})
	if ctx.Err() != nil {
		return played, context.Cause(ctx)
	}
	return played, err
}
