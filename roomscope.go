// Package roomscope plays a scenario against a game's rooms on Cloudflare Durable Objects, as "roomscope play" does.
package roomscope

import (
	"context"
	"errors"
	"time"

	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Target is where the rooms run. Project, Workers and URL each make one.
type Target struct{ where job.Where }

// Project is the wrangler project in a folder. It runs unchanged on a local workerd, which is metered and priced.
func Project(dir string) Target { return Target{job.Where{Project: &project.Options{Dir: dir}}} }

// Workers is a project of several Workers, each named by its wrangler config or its folder. Players reach the first.
func Workers(first string, others ...string) Target {
	return Target{job.Where{Project: &project.Options{Config: first, OtherConfigs: others}}}
}

// URL is a game that already runs, at an address such as wss://game.example.
func URL(address string) Target { return Target{job.Where{URL: &address}} }

// Option changes how Play plays.
type Option struct{ apply func(*job.Spec) }

// SaveIn saves the run in a folder, in place of a new one in .roomscope/runs.
func SaveIn(dir string) Option { return Option{func(spec *job.Spec) { spec.Out = dir }} }

// MatchTime bounds the real time that whole matches take on the fast clock, in place of 45 seconds. It is from a
// second to an hour, or 0 to play none: the bill is then a straight line from the real-time window.
func MatchTime(most time.Duration) Option {
	return Option{func(spec *job.Spec) { spec.MatchTime = most }}
}

// Play plays a scenario once, saves the run and returns it. It prints nothing.
//
// The scenario may come from scenarios.Read or be built in Go, where a zero takes the default that a file would.
// A game that fails is not an error: see the run's Verdict and Findings. When ctx ends, the players leave and the
// verdict is runs.Interrupted. The run is nil if nothing was played; if play broke off, there is a run and an error.
func Play(ctx context.Context, scenario *scenarios.Scenario, target Target, options ...Option) (*runs.Run, error) {
	if scenario == nil {
		return nil, errors.New("there is no scenario to play; read one with scenarios.Read")
	}
	if target == (Target{}) {
		return nil, errors.New("there is no target to play; make one with roomscope.Project or roomscope.URL")
	}
	spec := job.New(job.KindPlay)
	spec.Scenario = scenario
	spec.Where = target.where
	for _, option := range options {
		if option.apply != nil {
			option.apply(&spec)
		}
	}
	saved, err := job.Run(ctx, spec, job.Hooks{})
	if saved == nil {
		return nil, err
	}
	return saved.Run, err
}
