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
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/bot"
	"github.com/roomscope/roomscope/internal/game/invariant"
	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/protocol/codec"
	"github.com/roomscope/roomscope/internal/redact"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// Game is a scenario that is ready to play.
type Game struct {
	*scenarios.Scenario
	// Trace, if set, is given the conversation of player 0 and any player's faults, a line at a time.
	Trace   func(line string) `json:"-"`
	secrets *redact.List

	protocol            protocol.Protocol
	headers             map[string]*template.Text
	subprotocols        []*template.Text
	runSetup, roomSetup []*step
	rejected, until     *template.Pattern
	playing             *template.Pattern
	keepalive           swarm.Command
	// codec is nil for JSON.
	codec *codec.Codec
	// readsBinary is set if any pattern looks into binary messages, which costs a copy of each.
	readsBinary bool
	// parts[0] is for the players of no group, and the rest follow the scenario's groups.
	parts []*part
	// prepared has what Prepare left on each site, by its host, since several may be played at once.
	prepared sync.Map
	bots     botTraits

	invariants []*invariant.Rule
	// These are for the invariants. sendingSteps counts the steps that make commands.
	seating      seating
	sendingSteps int
	roomsSeated  atomic.Int64
}

// part is how one kind of player plays.
type part struct {
	group         scenarios.Group
	path          *template.Text
	setup, onOpen []*step
	rules         []*rule
	actions       []*action
	// noSocket is set if it has no path, and hears the answers to its requests.
	noSocket bool
	replay   []*turn
	// botFile is set if a bot plays in place of all those. bot is nil until UseBots.
	botFile string
	bot     *bot.Bot
}

// compiler implements protocol.Compiler. It keeps its first error, so that no caller has to check for one.
type compiler struct {
	templates template.Compiler
	env       func(name string) (string, bool)
	game      *Game
	err       error
	// stamped is set once a send holds {stamp}.
	stamped bool
}

var builtInNames = []string{"room", "player", "seat", "number", "id", "stamp", "token"}

// Compile checks a scenario's steps and placeholders. Every value that it takes from env is added to secrets.
func Compile(scenario *scenarios.Scenario, env func(name string) (string, bool), secrets *redact.List) (*Game, error) {
	newProtocol, known := protocols[cmp.Or(scenario.Protocol, scenarios.WebSocketProtocol)]
	if !known {
		return nil, scenario.ErrorAt("protocol", fmt.Errorf("protocol %q is unknown", scenario.Protocol))
	}
	game := &Game{Scenario: scenario, secrets: secrets, codec: codec.Named(scenario.Encoding)}
	c := &compiler{game: game, env: env}
	c.templates = template.Compiler{Names: slices.Concat(builtInNames, capturedNames(scenario)), Env: c.Secret}
	game.headers = c.headers("headers", scenario.Headers)
	for i, name := range scenario.Subprotocols {
		game.subprotocols = append(game.subprotocols, c.Text(fmt.Sprint("subprotocols.", i), name))
	}
	game.rejected = c.Pattern("rejected", scenario.Rejected)
	game.playing = c.Pattern("playing", scenario.Playing)
	game.until = c.Pattern("until", scenario.Until)
	game.invariants = invariant.Compile(c, scenario.Invariants)
	game.seating = seatingOf(scenario)
	if scenario.Keepalive != nil {
		game.keepalive = c.keepalive("keepalive.send", scenario.Keepalive.Send)
	}
	game.protocol = newProtocol(c, scenario)
	game.runSetup = c.runSteps(scenario.Setup.Run)
	game.roomSetup = c.setupSteps("setup.room", scenario.Setup.Room)

	base := c.part("", scenarios.Kind{Path: scenario.Path, Bot: scenario.Bot, Script: scenario.Script}, &part{})
	base.group = scenarios.Group{Name: scenarios.OtherPlayers}
	base.setup = c.setupSteps("setup.player", scenario.Setup.Player)
	game.parts = []*part{base}
	for i, kind := range scenario.Kinds {
		game.parts = append(game.parts, c.part(fmt.Sprint("groups.", i, "."), kind, base))
	}
	if base.path == nil && base.botFile == "" && !base.noSocket {
		// A search tries larger rooms than the groups fill.
		others := base.group
		*base = *game.parts[len(game.parts)-1]
		base.group = others
	}
	if scenario.Relay && !c.stamped {
		c.Fail("relay", errors.New("relay needs {stamp} in a send, which is how a message is followed"))
	}
	return game, c.err
}

func (c *compiler) Fail(at string, err error) {
	if c.err == nil && err != nil {
		c.err = c.game.ErrorAt(at, err)
	}
}

func (c *compiler) Secret(name string) (string, error) {
	value, set := c.env(name)
	if !set {
		return "", fmt.Errorf("the environment variable %s is not set", name)
	}
	c.game.secrets.Add(value)
	return value, nil
}

func capturedNames(scenario *scenarios.Scenario) (names []string) {
	steps := slices.Concat(scenario.Setup.Room, scenario.Setup.Player)
	for _, step := range scenario.Setup.Run {
		steps = append(steps, step.Step)
	}
	for _, kind := range append([]scenarios.Kind{{Script: scenario.Script}}, scenario.Kinds...) {
		steps = slices.Concat(steps, kind.Setup, kind.OnOpen)
		for _, rule := range kind.Rules {
			steps = append(steps, rule.Step)
		}
		for _, turn := range kind.Replay {
			steps = append(steps, turn.Step)
		}
		for _, action := range kind.Actions {
			steps = append(steps, action.Step)
			steps = append(steps, action.InOrder...)
			for _, choice := range action.OneOf {
				steps = append(steps, choice.Step)
			}
		}
	}
	for _, step := range steps {
		names = slices.AppendSeq(names, maps.Keys(step.Capture))
		names = slices.AppendSeq(names, maps.Keys(step.Set))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *compiler) part(at string, kind scenarios.Kind, base *part) *part {
	p := *base
	if kind.Bot != "" {
		p = part{botFile: kind.Bot}
	}
	p.group = kind.Group
	p.noSocket = c.game.HasNoSocket(kind)
	if kind.Path != "" && (kind.Path != scenarios.NoPath || c.game.Protocol == scenarios.TickflareProtocol) {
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
	if kind.Replay != nil {
		p.replay = each(at+"replay", kind.Replay, c.turn)
	}
	return &p
}

// each compiles the items of a list, each with its own place.
func each[From, To any](at string, sources []From, compile func(at string, source From) To) []To {
	compiled := make([]To, len(sources))
	for i, source := range sources {
		compiled[i] = compile(fmt.Sprint(at, ".", i), source)
	}
	return compiled
}

func (c *compiler) Text(at, source string) *template.Text {
	text, err := c.templates.Text(source)
	c.Fail(at, err)
	return text
}

func (c *compiler) JSON(at string, source json.RawMessage) *template.JSON {
	value, err := c.templates.JSON(source)
	c.Fail(at, err)
	return value
}

func (c *compiler) Hex(at, source string) func(*template.Scope) ([]byte, error) {
	fill, err := c.templates.Hex(source)
	c.Fail(at, err)
	return fill
}

func (c *compiler) Fixed(at, source string) string {
	c.Fail(at, c.templates.RefusePlaceholders(source))
	return source
}

// keepalive returns the message, which is the same for every player and every time.
func (c *compiler) keepalive(at string, source json.RawMessage) (command swarm.Command) {
	message := c.JSON(at, source)
	if message == nil {
		return command
	}
	if !message.Fixed() {
		c.Fail(at, errors.New("a keepalive is a fixed text; to fill in placeholders, send it as an action"))
		return command
	}
	filled, err := message.Fill(nil)
	c.Fail(at, err)
	switch value := gjson.ParseBytes(filled); {
	case value.Type == gjson.String:
		command.Data = []byte(value.Str)
	case c.game.codec != nil:
		command.Binary = true
		command.Data, err = c.game.codec.Encode(filled)
		c.Fail(at, err)
	case value.Type == gjson.JSON:
		if c.templates.RefusePlaceholders(c.game.Prefix) != nil {
			c.Fail(at, errors.New("a keepalive is fixed, and the prefix is not; write it all as a text"))
		}
		command.Data = append([]byte(c.game.Prefix), filled...)
	default:
		command.Data = filled
	}
	return command
}

func (c *compiler) path(at, source string) *template.Text {
	if !strings.HasPrefix(source, "/") && !strings.HasPrefix(source, "{") || strings.HasPrefix(source, "//") {
		c.Fail(at, errors.New("a path starts with one /; the host comes from --url or --project"))
	}
	return c.Text(at, source)
}

func (c *compiler) Pattern(at string, source json.RawMessage) *template.Pattern {
	if strings.Contains(string(source), template.HexPrefix) {
		c.game.readsBinary = true
	}
	if string(source) == "[]" && at != "rejected" {
		c.Fail(at, errors.New("an empty list of patterns matches nothing; give it one, or remove the key"))
	}
	pattern, err := c.templates.Pattern(source)
	c.Fail(at, err)
	return pattern
}

var headerName = regexp.MustCompile(`^[\w!#$%&'*+.^|~-]+$`)

func (c *compiler) headers(at string, sources map[string]string) map[string]*template.Text {
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		if !headerName.MatchString(name) || strings.ContainsAny(sources[name], "\r\n") {
			c.Fail(at+"."+name, fmt.Errorf("the header %q has a character that no header may", name))
		}
		if other, taken := spellings[strings.ToLower(name)]; taken {
			c.Fail(at+"."+name, fmt.Errorf("%q and %q are the same header; keep one", other, name))
		}
		spellings[strings.ToLower(name)] = name
	}
	return c.texts(at, sources)
}

func (c *compiler) texts(at string, sources map[string]string) map[string]*template.Text {
	texts := map[string]*template.Text{}
	for _, name := range slices.Sorted(maps.Keys(sources)) {
		texts[c.Fixed(at+"."+name, name)] = c.Text(at+"."+name, sources[name])
	}
	return texts
}
