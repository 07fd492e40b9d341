package script

import (
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/scenarios"
)

// Forecast implements game.Game. It is Unknown, since the game decides most of
// its usage. What it has is the players' joins, and their actions at a rate.
func (g *Game) Forecast(stay time.Duration) target.Forecast {
	groups := make([]scenarios.Group, len(g.Kinds))
	for i, kind := range g.Kinds {
		groups[i] = kind.Group
	}
	usage := estimator.Usage{Source: estimator.SourceModel, Requests: float64(g.Players)}
	for _, index := range scenarios.Seating(groups, g.Players) {
		actions := g.Actions
		if index >= 0 && g.Kinds[index].Actions != nil {
			actions = g.Kinds[index].Actions
		}
		for _, action := range actions {
			usage.MessagesIn += float64(action.Rate) * stay.Seconds()
		}
	}
	return target.Forecast{Usage: usage, Unknown: true}
}
