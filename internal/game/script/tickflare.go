package script

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// tickflareProtocol adds a scenario's rules to the Tickflare client.
type tickflareProtocol struct {
	*tickplay.Client
	actor    *actor
	lockstep bool
	// text is the message being read.
	text     []byte
	welcomed bool
}

func newTickflareProtocol(a *actor) *tickflareProtocol {
	t := &tickflareProtocol{Client: tickplay.NewClient(a.number), actor: a, lockstep: a.game.Tickflare.Mode == "lockstep"}
	listens := len(a.part.rules) > 0 || a.game.until != nil || a.game.rejected != nil
	if listens || t.lockstep || a.seat == 0 && a.stage.WitnessEveryRoom {
		t.View = &tickflare.View{}
	}
	if t.lockstep {
		t.Listeners = append(t.Listeners, tickplay.Lockstep(t.View))
	}
	t.Listeners = append(t.Listeners, t.sendOnOpen)
	if listens {
		t.Listeners = append(t.Listeners, t.applyScript)
	}
	if a.game.Tickflare.Queue == "" {
		t.Belongs = a.belongs
	}
	return t
}

func (t *tickflareProtocol) Opened(p *swarm.Player) {
	t.welcomed = false
	t.Client.Opened(p)
}

func (t *tickflareProtocol) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	t.actor.traceMessage("←", data, binary)
	t.text = data
	return t.Client.Read(p, data, binary)
}

func (t *tickflareProtocol) Closed(code int, reason string) (string, bool) {
	if code == tickflare.CloseMoved {
		t.actor.moveTo(reason)
	}
	return t.Client.Closed(code, reason)
}

func (t *tickflareProtocol) sendOnOpen(p *swarm.Player, frame *tickflare.Frame, _ bool) {
	if frame.Kind == tickflare.Welcome && !t.welcomed {
		t.welcomed = true
		t.actor.opened(p)
	}
}

// applyScript shows patterns the whole view in place of a patch, since that is what a player reasons from.
func (t *tickflareProtocol) applyScript(p *swarm.Player, frame *tickflare.Frame, _ bool) {
	text := t.text
	if frame.Kind == tickflare.Patch {
		text, _ = json.Marshal(map[string]any{"t": "patch", "seq": frame.Seq, "tick": frame.Tick, "state": t.View.State()})
	}
	message, a := template.Message(view(text), frame.Kind != tickflare.Pong), t.actor
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if frame.Kind == tickflare.Msg && a.game.rejected.Matches(message, &a.scope) {
		p.Rejected(0, reasonOf(message.Get("d")))
	}
	a.heard(p, message)
}

func (t *tickflareProtocol) send(p *swarm.Player, _ *step, command swarm.Command) bool {
	if t.lockstep {
		command.Data = tickplay.Input(command.Data)
	}
	command.Data = tickflare.AppendCommand(nil, command.ID, command.Data)
	return p.Send(command)
}

func (a *actor) moveTo(room string) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	a.names["room"] = template.Value{Text: room}
	a.claim(room)
}

// signToken gives the player a token for one room or queue. The caller holds the mutex.
func (a *actor) signToken(scope string) {
	if a.game.tokenSecret != nil {
		player, _ := a.Lookup("player")
		a.names["token"] = template.Value{Text: tickflare.Token(a.game.tokenSecret, player.Text, scope, time.Now().Add(time.Hour))}
	}
}

// addTickflareQuery adds what the path has not given itself. The caller holds the mutex.
func (a *actor) addTickflareQuery(path *url.URL) {
	given, added, group := path.Query(), url.Values{}, a.part.group
	added.Set("v", strconv.Itoa(cmp.Or(group.Version, a.game.Tickflare.Version, tickplay.Version)))
	if *cmp.Or(group.Binary, &a.game.Tickflare.Binary) {
		added.Set("patches", "b1")
	}
	if a.game.tokenSecret != nil {
		added.Set("token", a.names["token"].Text)
	}
	for name := range given {
		added.Del(name)
	}
	path.RawQuery = strings.Trim(path.RawQuery+"&"+added.Encode(), "&")
}

// findMatch waits in the queue, and moves the player to the room that it is given.
func (a *actor) findMatch(ctx context.Context, p *swarm.Player) error {
	queue := a.game.Tickflare.Queue
	address, err := a.addressOf(queue, func(path *url.URL) {
		// The queue takes the same credentials as a room, so the query is kept.
		path.Path, path.RawPath = "/matchmaking/"+queue, ""
	})
	if err != nil {
		return err
	}
	room, err := tickplay.AwaitMatch(ctx, p, address)
	if err != nil {
		return errors.New("queue: " + wsclient.Reason(err))
	}
	a.tracef("← matched into %s", room)
	a.moveTo(room)
	return nil
}
