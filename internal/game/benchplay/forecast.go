package benchplay

import (
	"math"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/scenarios"
)

// Forecast implements game.Game. It takes the room to be awake throughout, and each player to join twice.
func (g Game) Forecast(stay time.Duration) target.Forecast {
	const settingUpAndLeaving, savesPerSecond, alarmsPerSecond = 15, 1.0 / 5, 1.0 / 30
	players := float64(g.Row.Players)
	seconds := stay.Seconds() + settingUpAndLeaving + g.WarmUp().Seconds()
	if rate := g.Traits().JoinsPerSecond; rate > 0 {
		seconds += players / rate
	}
	joins := 2*players + rejoinsPerSecond(g.Row)*seconds
	alarms := math.Ceil(alarmsPerSecond * seconds)
	commands := g.PerSecond * players * seconds
	saves := savesPerSecond * seconds
	if g.Row.Rate == 0 {
		saves = commands
	}
	return target.Forecast{Length: clock.Seconds(seconds), Rooms: 1, Usage: estimator.Usage{
		Source: estimator.SourceModel, AwakeSeconds: seconds, Requests: joins + alarms, MessagesIn: commands + joins,
		RowsWritten: saves + alarms + 10, RowsRead: saves + 10, WorkerRequests: joins,
	}}
}

// WarmUp lets the first whole states arrive and the runtime compile the tick. It
// ends half-way between two ticks, so that no frame lies on the window's edge.
func (g Game) WarmUp() time.Duration {
	const atLeast = 1.5
	if g.Row.Rate == 0 {
		return 0
	}
	return clock.Seconds((math.Floor(atLeast*g.Row.Rate) + 0.5) / g.Row.Rate)
}

// Forecast implements game.Game, for a soak's average room.
func (s Soak) Forecast(stay time.Duration) target.Forecast {
	// Of a soak's seven endings, one waits out the silence timeout and one saves each move.
	const endings = 7
	traits := s.Traits()
	least, most := float64(traits.LeastPlayers), float64(traits.MostPlayers)
	// The mean of sizes that are even on a log scale.
	shape := s.shape(int(math.Ceil((most - least) / math.Log(most/least))))
	forecast := shape.Forecast(stay + traits.SilenceTimeout/endings)
	forecast.Usage.RowsWritten += shape.Row.CPS * forecast.Length.Seconds() / endings
	return forecast
}

func rejoinsPerSecond(row scenarios.Row) (rate float64) {
	for _, index := range scenarios.Seating(row.Groups, row.Players) {
		if index < 0 {
			continue
		}
		group := row.Groups[index]
		if group.Churn > 0 {
			rate += 1 / group.Churn.Seconds()
		}
		if group.Link != nil && group.Link.DropEvery > 0 {
			rate += 1 / group.Link.DropEvery.Seconds()
		}
	}
	return rate
}
