package tickplay

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const (
	usualTurnsPerSecond = 10
	turnsPerHash        = 20
)

// Input wraps an order as a lockstep command's data.
func Input(order []byte) []byte { return slices.Concat([]byte(`{"k":"i","d":`), order, []byte("}")) }

// Lockstep returns a listener that sends a player's hashes, and keeps the turn
// clock where the room leaves it to the players. Neither counts as a command.
// turnsPerSecond is 0 for the usual ten.
func Lockstep(view *tickflare.View, turnsPerSecond float64) Listener {
	return (&lockstep{view: view, turnsPerSecond: cmp.Or(turnsPerSecond, usualTurnsPerSecond)}).heard
}

type lockstep struct {
	view           *tickflare.View
	turnsPerSecond float64
	you            string
	turn           uint64
	ask            *netloop.Timer
	// leads is set while this player's requests are the ones that close turns.
	leads bool
}

func (l *lockstep) heard(p *swarm.Player, frame *tickflare.Frame, _ bool) {
	state, _ := l.view.State().(map[string]any)
	turn, _ := state["turn"].(float64)
	playersClock := state["clock"] == "players"
	switch frame.Kind {
	case tickflare.Welcome:
		l.you = string(frame.You)
		l.turn = uint64(turn)
		l.leads = false
		if playersClock {
			p.ExpectTicks(l.turnsPerSecond)
			p.StartAtTick(l.turn)
			l.schedule(p, p.HeardAt())
		}
	case tickflare.Patch, tickflare.State:
		if desync := state["desync"]; desync != nil && desync != false {
			p.Flag(finding.StateDiverged, "was told of a desync, though every player sent the same hashes")
		}
		if !playersClock {
			l.advance(p, uint64(turn))
		}
	case tickflare.Msg:
		if turns := gjson.ParseBytes(frame.Body); turns.Get("tickflare").Str == "turns" {
			l.readTurns(p, turns)
		}
	}
}

func (l *lockstep) readTurns(p *swarm.Player, turns gjson.Result) {
	last := turns.Get("n").Uint() + turns.Get("c").Uint() - 1
	p.SawFrame()
	p.SawTick(last)
	l.advance(p, last)
	// A leader keeps its own beat, which its round trip would otherwise stretch.
	leads := turns.Get("b").Str == l.you
	if !leads || !l.leads {
		l.leads = leads
		l.schedule(p, p.HeardAt())
	}
}

func (l *lockstep) advance(p *swarm.Player, turn uint64) {
	if hashed := turn - turn%turnsPerHash; hashed > l.turn && p.In() {
		// Players run no simulation, so the hash is of the turn alone, at the length of a real one.
		send(p, fmt.Appendf(nil, `{"k":"h","n":%d,"h":"%032[1]x"}`, hashed))
	}
	l.turn = max(l.turn, turn)
}

func (l *lockstep) schedule(p *swarm.Player, from netloop.Instant) {
	if l.ask == nil {
		l.ask = p.Loop().NewTimer(func(due netloop.Instant) {
			if p.In() {
				send(p, []byte(`{"k":"t"}`))
				l.schedule(p, due)
			}
		})
	}
	turnLength := time.Duration(float64(time.Second) / l.turnsPerSecond)
	wait := turnLength
	if !l.leads {
		wait = turnLength * 3 / 2
		for _, seat := range l.view.Players() {
			if seat.Connected && seat.ID < l.you {
				wait += turnLength * 4 / 10
			}
		}
	}
	l.ask.Set(from.Add(wait))
}

func send(p *swarm.Player, data []byte) {
	p.Ask(Command(p, p.Loop().Now(), data), func(swarm.Answer) {})
}
