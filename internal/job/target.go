package job

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/bench"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/scenarios"
)

// ProjectFlag names the first setting that asks for a local project, or is empty.
func (w Where) ProjectFlag() string {
	switch options := w.Project; {
	case options == nil:
		return ""
	case options.Dir != "":
		return "--project"
	case options.Config != "":
		return "--config"
	case options.Env != "":
		return "--env"
	case len(options.Vars) > 0:
		return "--var"
	case len(options.Defines) > 0:
		return "--define"
	case options.AllowOutbound:
		return "--allow-outbound"
	}
	return "--project"
}

// runningFlag names the first setting that points at rooms that already run, or is empty.
func (w Where) runningFlag() string {
	switch {
	case w.URL != nil:
		return "--url"
	case w.Worker != nil:
		return "--worker"
	}
	return ""
}

// NeedsScenario is the error for a flag that means nothing to the bench's own players.
func NeedsScenario(flag string) error {
	return fmt.Errorf("%s needs a scenario file that says how the game is played; roomscope record writes one "+
		"from a match in your browser, and roomscope init one to fill in", flag)
}

// checkWhere fails on settings that contradict each other.
func (s Spec) checkWhere() error {
	running := s.runningFlag()
	switch {
	case s.Project != nil && !s.HasScenario():
		return NeedsScenario(s.ProjectFlag())
	case s.Cloudflare != nil && s.HasScenario():
		return errors.New(
			"--cloudflare deploys only the bench; deploy your game yourself, and play it with --url and --worker")
	case s.Project != nil && running != "":
		return fmt.Errorf("%s is for a local project, so it does not go with %s", s.ProjectFlag(), running)
	case s.Fault != "" && s.HasScenario() && (s.Project != nil || running != ""):
		return errors.New("--fault is for the bench, so it does not go with --project or --url")
	case s.Cloudflare != nil && running != "":
		return fmt.Errorf("--cloudflare deploys a bench of its own, so it does not go with %s", running)
	case s.Fault != "" && running != "":
		return fmt.Errorf("--fault needs a bench that Roomscope starts, so it does not go with %s", running)
	case s.URL == nil && s.Worker != nil && deploy.CheckName(*s.Worker) != nil:
		return errors.New("--worker needs --url, unless it names a bench from roomscope bench up")
	case s.URL != nil:
		_, err := target.RemoteGame(*s.URL)
		return err
	}
	return bench.CheckFault(s.Fault)
}

// targetMaker makes the target of a spec that has been checked, and adds what that must hide to secrets.
type targetMaker struct {
	Spec
	hooks   Hooks
	secrets *redact.List
	// workerVars are the variables of a local project, once that is loaded.
	workerVars map[string]string
}

func (m *targetMaker) say(message string) { m.hooks.Watcher.Say(message) }

// lookupEnv prefers what a local Worker itself is given, since a secret must be the same on both sides.
func (m *targetMaker) lookupEnv(name string) (string, bool) {
	if value, set := m.workerVars[name]; set {
		return value, true
	}
	return m.hooks.LookupEnv(name)
}

// allowance takes the plan from the environment too, which serves where there is no flag to give.
func (m *targetMaker) allowance() target.Allowance {
	allowance := m.Allowance
	text, _ := m.hooks.LookupEnv(target.PaidVariable)
	if paid, _ := strconv.ParseBool(text); paid {
		allowance.Paid = true
	}
	return allowance
}

// make sends no request. scenario is nil for the bench's players.
func (m *targetMaker) make(ctx context.Context, scenario *scenarios.Scenario) (target.Target, error) {
	if m.Project == nil && scenario != nil && len(scenario.Mocks) > 0 {
		m.say("the scenario's mocks are for a local project, and answer nothing in this run")
	}
	if m.Project == nil && scenario != nil && hasSQL(scenario) {
		m.say("the sql of setup.run is for a local project, and is not run here")
	}
	switch {
	case m.Project != nil:
		return m.project(scenario)
	case m.Cloudflare != nil:
		return m.cloudflare(ctx)
	case m.URL != nil:
		return m.remote()
	case m.Worker != nil:
		account, err := deploy.Open(m.say)
		if err != nil {
			return nil, err
		}
		kept := target.KeptBench(account, *m.Worker, m.secrets)
		kept.LimitTo(m.allowance(), m.say)
		return kept, nil
	}
	return target.Bench{Say: m.say, Fault: m.Fault}, nil
}

// project gives the Worker the secret that the players sign with, if the environment has it.
func (m *targetMaker) project(scenario *scenarios.Scenario) (target.Target, error) {
	secretName := scenario.Tickflare.SecretEnv
	options := *m.Project
	if options.Dir == "" && options.Config == "" && m.ScenarioFile != nil {
		options.Dir = filepath.Dir(m.ScenarioFile.Path)
	}
	options.Vars = map[string]string{}
	maps.Copy(options.Vars, m.Project.Vars)
	if secret, _ := m.hooks.LookupEnv(secretName); secret != "" && options.Vars[secretName] == "" {
		options.Vars[secretName] = secret
	}
	loaded, err := project.Load(options)
	if err != nil {
		return nil, err
	}
	if err := addMocks(loaded, scenario); err != nil {
		return nil, err
	}
	seeds, err := m.readSeeds(loaded, scenario)
	if err != nil {
		return nil, err
	}
	m.workerVars = loaded.Vars
	for name, value := range loaded.Variables {
		if slices.Contains(loaded.Secrets, value) && !redact.IsSetting(name, value) {
			m.secrets.Add(value)
		}
	}
	for _, warning := range loaded.Warnings {
		m.say(warning)
	}
	return target.Project{Project: loaded, Hidden: m.secrets, Seeds: seeds, Say: m.say}, nil
}

// cloudflare is a bench that is deleted soon after ctx ends, even if the players are slow to leave.
func (m *targetMaker) cloudflare(ctx context.Context) (target.Target, error) {
	hired, err := target.NewCloudflare(target.CloudflareOptions{
		Settings:   deploy.Settings{Name: m.Cloudflare.Name, Fault: m.Fault},
		MaxCostUSD: m.Cloudflare.MaxCostUSD,
		Allowance:  m.allowance(),
		Hidden:     m.secrets,
		Say:        m.say,
	})
	if err != nil {
		return nil, err
	}
	hired.ReleaseSoonAfter(ctx)
	return hired, nil
}

// remote is the rooms at the URL, with the analytics and profiles of the Worker, if one is named.
func (m *targetMaker) remote() (target.Target, error) {
	remote, err := target.RemoteGame(*m.URL)
	if !m.HasScenario() {
		key, _ := m.hooks.LookupEnv(target.KeyVariable)
		remote, err = target.RemoteBench(*m.URL, key)
	}
	if err != nil {
		return nil, err
	}
	m.secrets.Add(remote.Secrets()...)
	if m.Worker == nil || *m.Worker == "" {
		if remote.OnWorkersDev() {
			remote.LimitTo(m.allowance(), m.say)
		}
		return remote, nil
	}
	account, err := deploy.Open(m.say)
	if err != nil {
		return nil, err
	}
	worker := target.OnWorker(account, *m.Worker, remote)
	worker.LimitTo(m.allowance(), m.say)
	return worker, nil
}
