package script

import (
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/invariant"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// seating is how far a scenario decides who plays together, which invariants need to know.
type seating struct {
	// byGame is set if nothing tells the game of a room, so that it puts players where it likes.
	byGame bool
	// tableNames are the values by which a player may then have been told where to go.
	tableNames []string
}

func seatingOf(scenario *scenarios.Scenario) seating {
	playerSetup := slices.Clone(scenario.Setup.Player)
	var paths string
	for _, kind := range scenario.Kinds {
		playerSetup = append(playerSetup, kind.Setup...)
		paths += kind.Path
	}
	tableNames := []string{"room"}
	var asking any = scenario
	for _, step := range playerSetup {
		for name := range step.Capture {
			if name == "room" {
				// What comes later only repeats the game's own choice.
				asking = playerSetup
			} else if mentions(scenario.Path+paths, name) {
				tableNames = append(tableNames, name)
			}
		}
	}
	roomNames := []string{"room"}
	for _, step := range scenario.Setup.Room {
		roomNames = slices.AppendSeq(roomNames, maps.Keys(step.Capture))
		roomNames = slices.AppendSeq(roomNames, maps.Keys(step.Set))
	}
	rules := slices.Clone(scenario.Rules)
	for _, kind := range scenario.Kinds {
		rules = append(rules, kind.Rules...)
	}
	for _, rule := range rules {
		if rule.Share {
			roomNames = slices.AppendSeq(roomNames, maps.Keys(rule.Capture))
		}
	}
	written, _ := json.Marshal(asking) // It was read from JSON, or is refused when the run is saved.
	namesRoom := slices.ContainsFunc(roomNames, func(name string) bool { return mentions(string(written), name) })
	return seating{byGame: !namesRoom || scenario.Tickflare.Queue != "", tableNames: tableNames}
}

func mentions(text, name string) bool {
	return strings.Contains(text, "{"+name+"}") || strings.Contains(text, "{"+name+".")
}

// newWatch returns nil for a scenario without invariants.
func (r *room) newWatch() *invariant.Watch {
	g := r.game
	if len(g.invariants) == 0 {
		return nil
	}
	alone := g.roomsSeated.Add(1) == 1 && g.Rooms == 1 && !r.order.Soak
	return invariant.NewWatch(g.invariants, invariant.Options{
		Strangers: g.seating.byGame && !alone, SeveralKinds: g.sendingSteps > 1,
		Redact: g.secrets.Text, Trace: r.faultTracer(),
	})
}

// showToWatch holds a message to the invariants. The caller holds the mutex.
func (a *actor) showToWatch(p *swarm.Player, message gjson.Result) {
	if a.watch == nil {
		return
	}
	heard := invariant.Heard{Player: p.ID, Message: message, At: p.HeardAt(), Scope: &a.scope}
	heard.Polled = p.Polls()
	heard.MayBeStale = p.MayBeStale()
	if a.game.seating.byGame {
		for _, name := range a.game.seating.tableNames {
			heard.Table += a.names[name].Text + "\n"
		}
	}
	a.watch.Hear(heard)
}
