package job

import (
	"cmp"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"al.essio.dev/pkg/shellescape"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/runs"
)

// replayer writes the commands that play a finding's fault again, for a POSIX shell in the same folder.
type replayer struct {
	Spec
	plan    plan
	secrets *redact.List
}

// command is a record.Options' Replay. It plays only the part of the run that showed the fault.
func (r replayer) command(found runs.Finding, trial record.TrialSpec) string {
	if r.ScenarioFile == nil {
		return ""
	}
	c := commandLine{secrets: r.secrets}
	r.addPlay(&c, found, trial)
	r.addWhere(&c)
	if found.Code == finding.Budget.Code {
		c.each("--budget", r.Budgets...)
	}
	if found.Code == finding.Superlinear.Code {
		c.each("--profile", cmp.Or(r.Profile, "cpu"))
	}
	if r.Shard != nil {
		c.each("--shard", strconv.Itoa(r.Shard.Index)+"/"+strconv.Itoa(r.Shard.Of))
	}
	c.add(found.ReplayWith, "--seed", strconv.FormatUint(r.Seed, 10), "--trace")
	return "roomscope " + strings.Join(c.words, " ")
}

// addPlay adds the command, the scenario, and the flags that say how much is played.
func (r replayer) addPlay(c *commandLine, found runs.Finding, trial record.TrialSpec) {
	file := r.ScenarioFile.Path
	// Otherwise play would take it for a flag, or for a built-in scenario.
	if strings.HasPrefix(file, "-") || slices.Contains(builtInNames(), file) {
		file = "./" + file
	}
	measure, isMeasure := r.plan.(measurePlan)
	soak, isSoak := r.plan.(soakPlan)
	disturbs := strings.Contains(found.ReplayWith, "--disturb")
	switch {
	case disturbs:
		c.add("soak")
		c.each("--scenario", file)
		r.addMatchTime(c)
	case isMeasure && trial.Name == soakName && !trial.Probe:
		r.addSoak(c, file, measure.Soak)
	case isSoak:
		r.addSoak(c, file, soak)
	case trial.Probe || r.Kind == KindLimits:
		c.add("limits")
		c.each("--scenario", file)
		if trial.Probe {
			players := strconv.Itoa(trial.PlayersAtOnce)
			c.add("--start", players, "--max-players", players, "--repeat", "1")
		}
		c.add("--duration", r.Duration.String())
	default:
		c.add("play", shellescape.Quote(file))
		if isMeasure && measure.Game != nil {
			c.add("--duration", measure.Game.length().String())
		} else if r.Duration != nil {
			c.add("--duration", r.Duration.String())
		}
		r.addMatchTime(c)
	}
}

func (r replayer) addSoak(c *commandLine, file string, soak soakPlan) {
	c.add("soak")
	c.each("--scenario", file)
	c.add("--lanes", strconv.Itoa(soak.Lanes), "--duration", soak.length().String())
	if r.Linger != nil {
		c.add("--slack", r.Linger.String())
	}
	r.addMatchTime(c)
}

func (r replayer) addMatchTime(c *commandLine) {
	if r.MatchTime != New(KindPlay).MatchTime {
		c.add("--match-time", r.MatchTime.String())
	}
}

func (r replayer) addWhere(c *commandLine) {
	if options := r.Project; options != nil {
		c.each("--project", options.Dir)
		c.each("--config", options.Config)
		c.each("--config", options.OtherConfigs...)
		c.each("--env", options.Env)
		c.pairs("--var", options.Vars)
		c.pairs("--define", options.Defines)
		if options.AllowOutbound {
			c.add("--allow-outbound")
		}
	}
	if r.URL != nil {
		c.address(*r.URL)
	}
	if r.Worker != nil {
		c.each("--worker", *r.Worker)
	}
	if r.Allowance.Paid {
		c.add("--paid")
	}
	if share := r.Allowance.MaxFreeShare; share > 0 {
		c.add("--max-free-share", strconv.FormatFloat(share, 'f', -1, 64))
	}
	c.each("--fault", r.Fault)
	c.each("--local-addr", r.LocalAddresses...)
}

// commandLine is the words of a command, quoted. A value that may be secret is left to a variable of the shell.
type commandLine struct {
	words   []string
	secrets *redact.List
}

// add adds words that need no quotes, apart from empty ones.
func (c *commandLine) add(words ...string) {
	for _, word := range words {
		if word != "" {
			c.words = append(c.words, word)
		}
	}
}

// each adds a flag for each value that is not empty.
func (c *commandLine) each(flag string, values ...string) {
	for _, value := range values {
		if value != "" {
			c.add(flag, shellescape.Quote(value))
		}
	}
}

// pairs shows only the values that are plainly settings, such as true or 30.
func (c *commandLine) pairs(flag string, values map[string]string) {
	for _, name := range slices.Sorted(maps.Keys(values)) {
		value := values[name]
		isSwitch := value == "" || value == "true" || value == "false"
		if isSwitch || redact.IsSetting(name, strings.Trim(value, `"'`)) && c.secrets.Known(value) == value {
			c.each(flag, name+"="+value)
		} else {
			c.add(flag, shellescape.Quote(name+"=")+shellVariable(name))
		}
	}
}

func (c *commandLine) address(text string) {
	address, err := url.Parse(text)
	if err != nil || address.User != nil || address.RawQuery != "" || c.secrets.Known(text) != text {
		c.add("--url", shellVariable("GAME_URL"))
	} else {
		c.each("--url", text)
	}
}

var notOfAVariable = regexp.MustCompile(`^\d|\W`)

// shellVariable makes the shell stop and name the variable if it is not set, and not play with an empty value.
func shellVariable(name string) string {
	return `"${` + notOfAVariable.ReplaceAllString(name, "_") + `:?}"`
}
