// Package script makes players follow a scenario file.
package script

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/scenarios"
)

// Game is a scenario that is ready to play.
type Game struct {
	*scenarios.Scenario
	secrets *redact.List

	headers                 map[string]*template.Text
	subprotocols            []*template.Text
	roomSetup               []*step
	joined, rejected, until *template.Pattern
	reply                   *reply
	tokenSecret             []byte
	kindAt, tickAt          string
	// readsBinary is set if any pattern looks into binary messages, which costs a copy of each.
	readsBinary bool
	// parts[0] is for the players of no group, and the rest follow the scenario's groups.
	parts []*part
}

// part is how one kind of player plays.
type part struct {
	group         scenarios.Group
	path          *template.Text
	setup, onOpen []*step
	rules         []*rule
	actions       []*action
}

// compiler keeps its first error, so that compiling reads as a list of what there is.
type compiler struct {
	template.Compiler
	game *Game
	err  error
	// stamped is set once a send holds {stamp}.
	stamped bool
}

var builtInNames = []string{"room", "player", "seat", "number", "id", "stamp", "token"}

// Compile checks a scenario's steps and placeholders. Every value that it takes from env is added to secrets.
func Compile(scenario *scenarios.Scenario, env func(name string) (string, bool), secrets *redact.List) (*Game, error) {
	game := &Game{Scenario: scenario, secrets: secrets, kindAt: template.JSONPath(scenario.KindAt), tickAt: template.JSONPath(scenario.TickAt)}
	c := &compiler{game: game}
	c.Names = slices.Concat(builtInNames, capturedNames(scenario))
	c.Env = func(name string) (string, error) {
		value, set := env(name)
		if !set {
			return "", fmt.Errorf("the environment variable %s is not set", name)
		}
		secrets.Add(value)
		return value, nil
	}
	game.headers = c.headers("headers", scenario.Headers)
	for i, name := range scenario.Subprotocols {
		game.subprotocols = append(game.subprotocols, c.text(fmt.Sprint("subprotocols.", i), name))
	}
	game.joined, game.rejected, game.until = c.pattern("joined", scenario.Joined), c.pattern("rejected", scenario.Rejected), c.pattern("until", scenario.Until)
	game.reply = c.reply("reply", scenario.Reply)
	game.roomSetup = c.setupSteps("setup.room", scenario.Setup.Room)
	c.tokenSecret()

	base := c.part("", scenarios.Kind{Path: scenario.Path, Script: scenario.Script}, &part{})
	base.group, base.setup = scenarios.Group{Name: scenarios.OtherPlayers}, c.setupSteps("setup.player", scenario.Setup.Player)
	game.parts = []*part{base}
	for i, kind := range scenario.Kinds {
		game.parts = append(game.parts, c.part(fmt.Sprint("groups.", i, "."), kind, base))
	}
	if scenario.Relay && !c.stamped {
		c.fail("relay", errors.New("relay needs {stamp} in a send, which is how a message is followed"))
	}
	return game, c.err
}

func (c *compiler) fail(path string, err error) {
	if c.err == nil && err != nil {
		c.err = c.game.ErrorAt(path, err)
	}
}

func capturedNames(scenario *scenarios.Scenario) (names []string) {
	steps := slices.Concat(scenario.Setup.Room, scenario.Setup.Player)
	for _, kind := range append([]scenarios.Kind{{Script: scenario.Script}}, scenario.Kinds...) {
		steps = slices.Concat(steps, kind.Setup, kind.OnOpen)
		for _, rule := range kind.Rules {
			steps = append(steps, rule.Step)
		}
		for _, action := range kind.Actions {
			steps = append(append(steps, action.Step), action.InOrder...)
			for _, choice := range action.OneOf {
				steps = append(steps, choice.Step)
			}
		}
	}
	for _, step := range steps {
		names = slices.AppendSeq(slices.AppendSeq(names, maps.Keys(step.Capture)), maps.Keys(step.Set))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *compiler) part(at string, kind scenarios.Kind, base *part) *part {
	p := *base
	if p.group = kind.Group; kind.Path != "" {
		p.path = c.path(at+"path", kind.Path)
	}
	if kind.Setup != nil {
		p.setup = c.setupSteps(at+"setup", kind.Setup)
	}
	if kind.OnOpen != nil {
		p.onOpen = each(at+"onOpen", kind.OnOpen, c.step)
	}
	if kind.Rules != nil {
		p.rules = each(at+"rules", kind.Rules, c.rule)
	}
	if kind.Actions != nil {
		p.actions = each(at+"actions", kind.Actions, c.action)
	}
	return &p
}

func each[Source, Compiled any](at string, sources []Source, compile func(at string, source Source) Compiled) []Compiled {
	compiled := make([]Compiled, len(sources))
	for i, source := range sources {
		compiled[i] = compile(fmt.Sprint(at, ".", i), source)
	}
	return compiled
}

func (c *compiler) text(at, source string) *template.Text {
	text, err := c.Text(source)
	c.fail(at, err)
	return text
}

func (c *compiler) path(at, source string) *template.Text {
	if !strings.HasPrefix(source, "/") && !strings.HasPrefix(source, "{") || strings.HasPrefix(source, "//") {
		c.fail(at, errors.New("a path starts with one /; the host comes from --url or --project"))
	}
	return c.text(at, source)
}

func (c *compiler) pattern(at string, source json.RawMessage) *template.Pattern {
	c.game.readsBinary = c.game.readsBinary || strings.Contains(string(source), hexPrefix)
	pattern, err := c.Pattern(source)
	c.fail(at, err)
	return pattern
}

var headerName = regexp.MustCompile(`^[\w!#$%&'*+.^|~-]+$`)

func (c *compiler) headers(at string, sources map[string]string) map[string]*template.Text {
	for name, value := range sources {
		if !headerName.MatchString(name) || strings.ContainsAny(value, "\r\n") {
			c.fail(at+"."+name, fmt.Errorf("the header %q has a character that no header may", name))
		}
	}
	return c.texts(at, sources)
}

func (c *compiler) texts(at string, sources map[string]string) map[string]*template.Text {
	texts := map[string]*template.Text{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		texts[name] = c.text(at+"."+name, sources[name])
	}
	return texts
}

func (c *compiler) tokenSecret() {
	const shortest = 16
	name := c.game.Tickflare.SecretEnv
	if name == "" {
		return
	}
	secret, err := c.Env(name)
	if len(secret) < shortest {
		c.fail("tickflare.secretEnv", cmp.Or(err, fmt.Errorf("the secret in %s is shorter than %d characters", name, shortest)))
	}
	c.game.tokenSecret = []byte(secret)
}

// SeesCrosstalk reports whether players can tell something from another room: by a stamp, or in a presence list.
func (g *Game) SeesCrosstalk() bool {
	return g.Relay || g.Protocol == scenarios.TickflareProtocol && g.Tickflare.Queue == ""
}
