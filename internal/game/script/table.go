package script

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/scenarios"
)

// Stage is where and how a game's rooms are played.
type Stage struct {
	Site   *target.Site
	Client *http.Client
	Seed   uint64
	// Trace, if set, is given the conversation of player 0, a line at a time.
	Trace func(line string)
	// Reconnect and WitnessEveryRoom are for a soak. Quiet players send only their way in and keepalives.
	Reconnect, WitnessEveryRoom, Quiet bool
}

// Table is the players of one room.
type Table struct {
	game  *Game
	stage Stage
	name  string
	// first is the number of the first player, and size is how many there are.
	first, size int
	// token marks the room in stamps.
	token  int64
	actors []*actor

	// roomNames and setupErr do not change once SetUp has returned.
	roomNames values
	setupErr  error

	claimMutex sync.Mutex
	claims     map[string]bool
}

// Seat makes the players of a room, numbered from first.
func (g *Game) Seat(stage Stage, name string, first, size int) *Table {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(name))
	t := &Table{
		game: g, stage: stage, name: name, first: first, size: size, token: int64(hash.Sum32()),
		roomNames: values{"room": {Text: name}}, claims: map[string]bool{},
	}
	t.claim(name)
	for seat, group := range scenarios.Seating(g.Groups(), size) {
		played := g.parts[group+1]
		if stage.Quiet {
			played = &part{group: played.group, path: played.path, setup: played.setup, onOpen: played.onOpen}
		}
		t.actors = append(t.actors, t.newActor(seat, played))
	}
	return t
}

func (t *Table) newActor(seat int, part *part) *actor {
	number := t.first + seat
	a := &actor{
		Table: t, part: part, number: number, seat: seat,
		names: values{"player": {Text: swarm.PlayerID(number)}},
		rules: make([]ruleState, len(part.rules)),
		turns: make([]int, len(part.actions)),
	}
	a.scope = template.Scope{Names: a, Rand: swarm.Content(t.stage.Seed, number)}
	a.client = t.game.protocol.NewClient(protocol.Seat{
		Number:      number,
		Group:       part.group,
		Witness:     seat == 0 && t.stage.WitnessEveryRoom,
		Listens:     len(part.rules) > 0 || t.game.until != nil || t.game.rejected != nil,
		ReadsBinary: t.game.readsBinary,
	}, a)
	if number == 0 && t.stage.Trace != nil {
		a.trace = t.stage.Trace
		a.client = tracedClient{a.client, a}
	}
	t.claim(swarm.PlayerID(number))
	t.claim(a.clientIP())
	return a
}

// SetUp takes the room's own steps. If they fail, that is why each of its players fails to join.
func (t *Table) SetUp(ctx context.Context) {
	t.setupErr = t.actors[0].setUp(ctx, t.game.roomSetup, t.roomNames)
	for _, value := range t.roomNames {
		t.claim(value.Text)
	}
}

// Spec describes the room to the swarm.
func (t *Table) Spec() swarm.RoomSpec {
	spec := swarm.RoomSpec{
		Name:           t.name,
		TicksPerSecond: t.game.TickRate,
		FrameEveryTick: t.game.FrameEveryTick,
		Unrated:        t.stage.Quiet,
	}
	roles := map[string]*swarm.Role{}
	for _, a := range t.actors {
		group := a.part.group.Name
		if roles[group] == nil {
			roles[group] = t.roleOf(a.part)
		}
		spec.Seats = append(spec.Seats, swarm.Seat{
			ID: swarm.PlayerID(a.number), Number: a.number, Role: roles[group], Protocol: a.client, Address: a.address,
			Sent: func(command swarm.Command) { a.traceMessage("→", command.Data, command.Binary) },
		})
	}
	return spec
}

func (t *Table) roleOf(part *part) *swarm.Role {
	role := t.game.protocol.Role()
	role.Reconnect = role.Reconnect || t.stage.Reconnect || t.game.Reconnect
	if keepalive := t.game.Keepalive; keepalive != nil {
		role.Keepalive = []byte(template.ValueOf(gjson.ParseBytes(keepalive.Send)).Text)
		role.KeepaliveEvery = time.Duration(keepalive.Every)
	}
	for i, action := range part.actions {
		role.Actions = append(role.Actions, swarm.Action{
			PerSecond: action.perSecond, Random: action.random,
			Do: func(p *swarm.Player, due netloop.Instant) { t.actors[p.Number-t.first].act(p, i, due) },
		})
	}
	return cast.Role(role, part.group)
}

// Belongs accepts any id that is not one of this run's, since a game may have players of its own.
func (a *actor) Belongs(id string) bool {
	digits, ours := strings.CutPrefix(id, "p")
	number, err := strconv.Atoi(digits)
	return !ours || err != nil || number >= a.first && number < a.first+a.size
}

// address runs off the loop, before each connection.
func (a *actor) address(ctx context.Context, p *swarm.Player) (wsclient.Address, error) {
	if a.setupErr != nil {
		return wsclient.Address{}, a.setupErr
	}
	if !a.isSetUp {
		if err := a.setUp(ctx, a.part.setup, a.names); err != nil {
			return wsclient.Address{}, err
		}
		if err := a.client.Prepare(ctx, p); err != nil {
			return wsclient.Address{}, err
		}
		a.isSetUp = true
	}
	return a.client.Address()
}

func (a *actor) Path() (*url.URL, error) { return a.part.path.Path(&a.scope) }

func (a *actor) AddressOf(path *url.URL) (address wsclient.Address, err error) {
	a.Tracef("→ connect %s", path)
	address.URL = a.stage.Site.At(path)
	address.Compression = *cmp.Or(a.part.group.Deflate, a.game.Compression)
	for _, text := range a.game.subprotocols {
		name, err := text.Value(&a.scope)
		if err != nil {
			return address, err
		}
		if strings.ContainsAny(name.Text, "\r\n, ") {
			return address, errors.New("a subprotocol holds a space, a comma or a line break")
		}
		address.Subprotocols = append(address.Subprotocols, name.Text)
	}
	address.Header, err = a.header(address.URL, nil)
	return address, err
}
