package script

import (
	"cmp"
	"context"
	"errors"
	"hash/fnv"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/game"
	"github.com/roomscope/roomscope/internal/game/invariant"
	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/internal/target/claims"
	"github.com/roomscope/roomscope/scenarios"
)

// room is the players of one room.
type room struct {
	game.Opaque
	game   *Game
	order  game.Order
	claims *claims.Set
	// token marks the room in stamps.
	token  int64
	actors []*actor
	// watch is nil unless the scenario has invariants.
	watch *invariant.Watch

	// roomNames and setupErr do not change once Seat has returned.
	roomNames values
	setupErr  error
	// prepared is nil for a scenario without setup.run.
	prepared *prepared

	invitation invitation
}

// Traits implements game.Game.
func (g *Game) Traits() game.Traits {
	return game.Traits{
		LeastPlayers: g.Players, MostPlayers: g.Players, JoinsPerSecond: game.JoinsPerSecond(g.JoinRate),
		SilenceTimeout: time.Duration(g.SilenceTimeout), SeesCrosstalk: g.protocol.SeesCrosstalk(),
		Ends: g.until != nil || g.bots.any, HasBots: g.bots.any,
		TickAt: g.TickAt, TakesTurns: g.takesTurns(), HasMoves: g.hasMoves(), SeatsPlayers: g.seating.byGame,
		AnnouncesPlay: g.playing != nil,
		NoSockets:     !slices.ContainsFunc(g.parts, func(played *part) bool { return !played.noSocket }),
	}
}

// takesTurns reports whether there is a match to end or a rule that makes a move, and nothing that is sent at a rate.
func (g *Game) takesTurns() bool {
	for _, played := range g.parts {
		if len(played.actions) > 0 {
			return false
		}
	}
	return g.until != nil || g.hasMoves()
}

// hasMoves reports whether any player has an action, or a rule that sends.
func (g *Game) hasMoves() bool {
	return slices.ContainsFunc(g.parts, (*part).hasMoves) || g.bots.makeCommands
}

func (p *part) hasMoves() bool {
	return len(p.actions)+len(p.replay) > 0 || slices.ContainsFunc(p.rules, (*rule).moves)
}

// listens reports whether every player looks for some pattern in what it hears.
func (g *Game) listens() bool { return g.until != nil || g.playing != nil || g.rejected != nil }

// hasPacedMoves reports whether any player has an action, or a rule that sends after a thinking time.
func (g *Game) hasPacedMoves() bool {
	thinks := func(r *rule) bool { return r.moves() && r.most > 0 }
	return slices.ContainsFunc(g.parts, func(played *part) bool {
		return len(played.actions)+len(played.replay) > 0 || slices.ContainsFunc(played.rules, thinks)
	})
}

func (g *Game) newRoom(order game.Order) *room {
	hash := fnv.New32a()
	_, _ = hash.Write([]byte(order.Name))
	return &room{
		game: g, order: order, claims: claims.Of(order.Name), token: int64(hash.Sum32()),
		roomNames: values{"room": {Text: order.Name}}, prepared: g.preparedOn(order.Site),
	}
}

// Seat implements game.Game.
func (g *Game) Seat(ctx context.Context, order game.Order) game.Room {
	r := g.newRoom(order)
	r.watch = r.newWatch()
	for seat, group := range scenarios.Seating(g.Groups(), order.Players) {
		played := g.parts[group+1]
		if order.Quiet {
			played = played.quiet()
		}
		r.actors = append(r.actors, r.newActor(seat, played))
	}
	r.setupErr = r.actors[0].setUp(ctx, g.roomSetup, r.roomNames)
	for _, value := range r.roomNames {
		r.claims.Add(value.Text)
	}
	return r
}

// quiet returns the part of a player who comes in, and then only keeps its connection alive.
// It still takes note of what it is told, such as the token that lets it back in.
func (p *part) quiet() *part {
	quiet := *p
	quiet.actions = nil
	quiet.replay = nil
	quiet.rules = slices.DeleteFunc(slices.Clone(p.rules), func(r *rule) bool { return r.moves() && !r.shares })
	return &quiet
}

func (r *room) newActor(seat int, part *part) *actor {
	number := r.order.FirstPlayer + seat
	a := &actor{
		room: r, part: part, number: number, seat: seat,
		names: values{"player": {Text: swarm.PlayerID(number)}},
		rules: make([]ruleState, len(part.rules)),
		turns: make([]int, len(part.actions)),
	}
	if part.noSocket {
		a.poller = &poller{actor: a}
	}
	a.secrets = r.game.secrets.Keeper(r.order.Name)
	a.scope = template.Scope{Names: a, Rand: swarm.Content(r.order.Seed, number)}
	if players := r.order.Swarm; players != nil {
		a.scope.Now = func() time.Time { return players.Now().Time() }
	}
	a.client = r.game.protocol.NewClient(protocol.Seat{
		Number:      number,
		Group:       part.group,
		Witness:     seat == 0 && r.order.Soak,
		Listens:     len(part.rules)+len(part.replay) > 0 || r.game.listens() || r.watch != nil,
		ReadsBinary: r.game.readsBinary,
		NoSocket:    part.noSocket,
	}, a)
	if number == 0 && r.game.Trace != nil && r.order.TraceTo != nil {
		a.startTrace(r.order.TraceTo)
	} else if number == 0 && r.game.Trace != nil && !r.order.Untraced {
		a.startTrace(r.game.Trace)
	} else if r.game.Trace != nil && r.watch != nil {
		// Any player's message may be printed, for breaking an invariant.
		a.secrets.Traced()
	}
	r.claims.Add(swarm.PlayerID(number), a.clientIP())
	return a
}

func (r *room) Claims() *claims.Set { return r.claims }

func (r *room) Spec() swarm.RoomSpec {
	spec := swarm.RoomSpec{
		Name:           r.order.Name,
		TicksPerSecond: r.game.TickRate,
		FrameEveryTick: r.game.FrameEveryTick,
		AnnouncesPlay:  r.game.playing != nil,
		Unrated:        r.order.Quiet,
		Trace:          r.faultTracer(),
		Invited:        r.invited(),
	}
	if r.watch != nil {
		spec.Referee = r.watch
	}
	roles := map[string]*swarm.Role{}
	for _, a := range r.actors {
		group := a.part.group.Name
		if roles[group] == nil {
			roles[group] = r.roleOf(a.part)
		}
		spec.Seats = append(spec.Seats, swarm.Seat{
			ID: swarm.PlayerID(a.number), Number: a.number, Role: roles[group], Protocol: a.client, Address: a.address,
			Pilot: a.pilot(),
			Sent:  func(command swarm.Command) { a.traceMessage("→", command.Data, command.Binary) },
		})
	}
	return spec
}

func (r *room) roleOf(part *part) *swarm.Role {
	role := r.game.protocol.Role()
	role.Reconnect = role.Reconnect || r.order.Soak || r.game.Reconnect
	role.Bot = part.bot != nil
	role.Moves = part.hasMoves() || role.Bot && r.game.bots.makeCommands
	if keepalive := r.game.Keepalive; keepalive != nil {
		role.Keepalive = r.game.keepalive.Data
		role.KeepaliveBinary = r.game.keepalive.Binary
		role.KeepaliveEvery = time.Duration(keepalive.Every)
	}
	for i, action := range part.actions {
		role.Actions = append(role.Actions, swarm.Action{
			PerSecond: action.perSecond, Random: action.random,
			Do: func(p *swarm.Player, due netloop.Instant) { r.actors[p.Number-r.order.FirstPlayer].act(p, i, due) },
		})
	}
	return game.Role(role, part.group)
}

// Belongs accepts any id that is not one of this run's, since a game may have players of its own.
func (a *actor) Belongs(id string) bool {
	digits, ours := strings.CutPrefix(id, "p")
	number, err := strconv.Atoi(digits)
	return !ours || err != nil || number >= a.order.FirstPlayer && number < a.order.FirstPlayer+a.order.Players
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

func (a *actor) offersCompression() bool { return *cmp.Or(a.part.group.Deflate, a.game.Compression) }

func (a *actor) AddressOf(path *url.URL) (address wsclient.Address, err error) {
	a.Tracef("→ connect %s", path)
	address.URL = a.order.Site.At(path)
	address.Compression = a.offersCompression()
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
