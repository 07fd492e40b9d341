package job

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/runs"
	"github.com/roomscope/roomscope/scenarios"
)

// Hooks are what a run needs that is not data. Any of them may be nil.
type Hooks struct {
	// Watcher is told of the run as it goes.
	Watcher record.Watcher
	// Playing is called just before the play begins, and what it returns just after it ends.
	// A live view belongs between the two, so that it covers no warning.
	Playing func() (ended func())
	// Part is told of each main part of a job that has several.
	Part func(what string)
	// Trace is given the first player's conversation, and the faults that any player meets.
	Trace func(line string)
	// LookupEnv gives the players their variables, in place of os.LookupEnv.
	LookupEnv func(name string) (string, bool)
	// Files are written with the run.
	Files Files
}

// OrDefaults returns the hooks with only Trace left nil.
func (h Hooks) OrDefaults() Hooks {
	if h.Watcher == nil {
		h.Watcher = unwatched{}
	}
	if h.Playing == nil {
		h.Playing = func() func() { return func() {} }
	}
	if h.Part == nil {
		h.Part = func(string) {}
	}
	if h.LookupEnv == nil {
		h.LookupEnv = os.LookupEnv
	}
	if h.Files == nil {
		h.Files = noFiles{}
	}
	return h
}

type unwatched struct{}

func (unwatched) Say(string)           {}
func (unwatched) Status(record.Status) {}
func (unwatched) Finding(runs.Finding) {}
func (unwatched) Room(runs.Room, bool) {}

// Run plays a spec, and judges and saves the run. When ctx ends, the players leave and the run is saved as interrupted.
//
// A bad verdict is not an error. If nothing was played there is only an error; if play broke off, or the run could
// not be written or its bench deleted, there is both a run and an error.
func Run(ctx context.Context, spec Spec, hooks Hooks) (*Saved, error) {
	hooks = hooks.OrDefaults()
	if err := spec.Check(); err != nil {
		return nil, err
	}
	from, err := localAddresses(spec.LocalAddresses)
	if err != nil {
		return nil, err
	}
	options, plan, err := prepare(ctx, spec, hooks)
	if err != nil {
		return nil, err
	}
	options.From = from
	if err := options.Target.Approve(plan.forecast(), options.Prices); err != nil {
		return nil, err
	}
	release, err := hooks.claim(spec.Out)
	if err != nil {
		return nil, err
	}
	defer release()
	late, err := awaitStart(ctx, spec.StartAt, hooks.Watcher.Say)
	if err != nil {
		return nil, err
	}
	recorder, err := record.Begin(options)
	if err != nil {
		return nil, err
	}

	ended := hooks.Playing()
	stopped := plan.play(ctx, &running{Recorder: recorder, beginPart: hooks.Part})
	ended()
	if stopped == nil && late > lateAllowance {
		recorder.Find(lateStart(late))
	}
	run, err := recorder.End(ctx, stopped)

	if ctx.Err() != nil || errors.Is(stopped, recorder.SaveErr()) {
		stopped = nil
	} else if stopped != nil {
		stopped = errors.New(options.Secrets.Text(stopped.Error()))
	}
	if run == nil {
		return nil, cmp.Or(stopped, ctx.Err(), err, errors.New("nothing was played"))
	}
	saved := &Saved{Run: run, Dir: recorder.Dir}
	return saved, errors.Join(err, stopped, hooks.save(saved, recorder.SaveErr()))
}

// prepare makes the target and the plan of a spec that has been checked. It starts nothing.
func prepare(ctx context.Context, spec Spec, hooks Hooks) (record.Options, plan, error) {
	scenario, err := spec.scenario()
	if err == nil {
		err = spec.prepareBots(scenario)
	}
	if err != nil {
		return record.Options{}, nil, err
	}
	options := record.Options{
		Command: string(spec.Kind),
		Dir:     spec.Out,
		Seed:    spec.Seed,
		Shard:   spec.Shard,
		Watcher: hooks.Watcher,
		Profile: spec.Profile,
		Prices:  estimator.ListPrices(),
		Secrets: &redact.List{},
	}
	if spec.Prices != nil {
		options.Prices = *spec.Prices
	}
	budgets, err := spec.budgets(scenario)
	if err != nil {
		return options, nil, err
	}
	options.Budgets = budgets.judged
	options.BudgetsSetAside = budgets.setAside
	if scenario != nil {
		options.Accept = scenario.Accept
	}
	targets := &targetMaker{Spec: spec, hooks: hooks, secrets: options.Secrets}
	options.Target, err = targets.make(ctx, scenario)
	if err != nil {
		return options, nil, err
	}
	hooks.LookupEnv = targets.lookupEnv
	plan, err := spec.plan(scenario, budgets, hooks, options.Secrets)
	if err != nil {
		return options, nil, err
	}
	if scenario != nil {
		options.Replay = replayer{spec, plan, options.Secrets}.command
	}
	options.Scenario, err = hideLiterals(plan, scenario, options.Secrets)
	return options, plan, err
}

// hideLiterals adds to secrets those that are written into a scenario, and returns the plan as JSON without them.
// scenario is nil for the bench's players.
func hideLiterals(plan plan, scenario *scenarios.Scenario, secrets *redact.List) (json.RawMessage, error) {
	planned, planErr := json.Marshal(plan)
	written, scenarioErr := json.Marshal(scenario)
	literals := redact.Literals(written)
	secrets.Add(literals...)
	return redact.WithoutLiterals(planned, literals), cmp.Or(planErr, scenarioErr)
}

// localAddresses fails on an address that this machine cannot connect from.
func localAddresses(texts []string) ([]net.IP, error) {
	var addresses []net.IP
	for _, text := range texts {
		address := net.ParseIP(text)
		if address == nil || !canListenAt(address) {
			return nil, fmt.Errorf("--local-addr %s is not an IP address of this machine", quantity.Quote(text))
		}
		addresses = append(addresses, address)
	}
	return addresses, nil
}

func canListenAt(address net.IP) bool {
	listener, err := net.ListenTCP("tcp", &net.TCPAddr{IP: address})
	if err != nil {
		return false
	}
	_ = listener.Close()
	return true
}
