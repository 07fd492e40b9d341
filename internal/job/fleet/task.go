package fleet

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"os"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/game/bot"
	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// task is one shard of a run, as it waits in the queue. It holds no secret: each agent has its own environment.
type task struct {
	Run   string
	Shard runs.Shard
	// Spec is a job.Spec. It is decoded apart, so that an agent can say which shard it could not read.
	Spec json.RawMessage
}

// NotForAgents is the error for a flag that means something only on the coordinator's own machine.
func NotForAgents(flag string) error {
	return fmt.Errorf("%s does not go with --agents, whose agents play --url or a bench of their own", flag)
}

// checkForAgents fails on a spec that would have an agent open a file, run a project, or use its Cloudflare account.
// The coordinator calls it to tell its user early, and each agent because it does not trust the coordinator.
func checkForAgents(spec job.Spec) error {
	switch {
	case spec.Kind != job.KindPlay && spec.Kind != job.KindRates && spec.Kind != job.KindSoak:
		return fmt.Errorf("an agent does not run %q", spec.Kind)
	case spec.BuiltIn != "":
		return fmt.Errorf("--agents does not go with %s, whose rooms are too few to share", spec.BuiltIn)
	case spec.Scenario != nil:
		// JSON would lose the difference between a group's empty list and a missing one.
		return errors.New("an agent takes a scenario only as the text of its file")
	case spec.Project != nil:
		return NotForAgents(spec.ProjectFlag())
	case spec.Cloudflare != nil:
		return NotForAgents("--cloudflare")
	case spec.Worker != nil:
		return NotForAgents("--worker")
	case spec.Profile != "":
		return NotForAgents("--profile")
	case spec.LocalAddresses != nil:
		return NotForAgents("--local-addr")
	case spec.Shard != nil:
		return NotForAgents("--shard")
	case !spec.StartAt.IsZero():
		return NotForAgents("--start-at")
	case spec.Out != "":
		return errors.New("an agent does not take --out")
	case spec.URL != nil && strings.Contains(*spec.URL, "?"):
		return errors.New("with --agents, --url must have no query, which may be secret; put it in the scenario's path")
	}
	return spec.Check()
}

// accept returns a task's spec, if this agent may play it.
func (a Agent) accept(task task) (job.Spec, error) {
	var spec job.Spec
	decoder := json.NewDecoder(bytes.NewReader(task.Spec))
	// A setting that was passed over would make another load than the one that was asked for.
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&spec); err != nil {
		return spec, fmt.Errorf("this agent cannot read the job (%w); give it the coordinator's version", err)
	}
	if err := checkForAgents(spec); err != nil {
		return spec, err
	}
	if spec.HasBots() && !a.AllowBots {
		return spec, errors.New("this agent runs no bots, which are code from the coordinator; start it with --allow-bots")
	}
	if spec.Bots == nil {
		// It reads no file of this machine.
		spec.Bots = map[string]*bot.Bundle{}
	}
	if spec.URL != nil && !a.allows(*spec.URL) {
		return spec, fmt.Errorf("this agent plays only on %s", strings.Join(a.Hosts, ", "))
	}
	return spec, nil
}

func (a Agent) allows(address string) bool {
	parsed, err := url.Parse(strings.TrimSpace(address))
	if err != nil {
		return false
	}
	isHost := func(allowed string) bool { return strings.EqualFold(allowed, parsed.Hostname()) }
	return len(a.Hosts) == 0 || slices.ContainsFunc(a.Hosts, isHost)
}

// lookupEnv is os.LookupEnv for a scenario, which sees only the bench's key and what the agent allows.
func (a Agent) lookupEnv(name string) (string, bool) {
	if name != target.KeyVariable && !slices.Contains(a.Variables, name) {
		return "", false
	}
	return os.LookupEnv(name)
}
