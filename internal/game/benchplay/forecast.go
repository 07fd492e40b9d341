package benchplay

import (
	"math"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/scenarios"
)

// forecastRoom takes the room to be awake throughout, and each player to join twice.
func forecastRoom(row scenarios.Row, seconds float64) target.Forecast {
	const settingUpAndLeaving, savesPerSecond, alarmsPerSecond = 15, 1.0 / 5, 1.0 / 30
	players := float64(row.Players)
	seconds += settingUpAndLeaving + warmUp(row.Rate).Seconds()
	if rate := cast.JoinsPerSecond(row.JoinRate); rate > 0 {
		seconds += players / rate
	}
	joins := 2*players + rejoinsPerSecond(row)*seconds
	alarms, commands, saves := math.Ceil(alarmsPerSecond*seconds), row.CPS*seconds, savesPerSecond*seconds
	if row.Rate == 0 {
		saves = commands
	}
	return target.Forecast{Length: record.Seconds(seconds), Rooms: 1, Usage: estimator.Usage{
		Source: estimator.SourceModel, AwakeSeconds: seconds, Requests: joins + alarms, MessagesIn: commands + joins,
		RowsWritten: saves + alarms + 10, RowsRead: saves + 10, WorkerRequests: joins,
	}}
}

// Forecast implements record.Forecaster.
func (r Rates) Forecast() (forecast target.Forecast) {
	for _, row := range r.Rows {
		forecast = forecast.Plus(forecastRoom(row, r.Seconds).Times(r.Repeat))
	}
	return forecast
}

// ForecastProbe is the forecast of one Probe.
func (r Rates) ForecastProbe(players int) target.Forecast {
	row := r.Rows[0]
	row.Players = players
	return forecastRoom(row, r.Seconds)
}

// Forecast implements record.Forecaster. No built-in scenario has more than four windows, or a dearer room than this.
func (b BuiltIn) Forecast() target.Forecast {
	row := scenarios.Row{Players: 5 + len(b.Groups), Crowd: b.Crowd}
	if b.Name == "latency" {
		row.CPS = float64(probesPerSecond * (1 + len(b.Groups)))
	}
	return forecastRoom(row, b.Seconds).Times(map[string]int{"idle": 1, "latency": 4, "wire": 3}[b.Name])
}

// ForecastRoom is the forecast of a soak's average room.
func (g SoakGame) ForecastRoom(stay time.Duration) target.Forecast {
	// The mean of sizes that are even on a log scale.
	least, most := g.Players()
	players := float64(most-least) / math.Log(float64(most)/float64(least))
	row := scenarios.Row{Players: int(math.Ceil(players)), Rate: 10, CPS: 10, Crowd: g.Crowd}
	endings := float64(len(g.Endings()))
	forecast := forecastRoom(row, stay.Seconds()+g.SilenceTimeout().Seconds()/endings)
	// The rooms of one ending save each move.
	forecast.Usage.RowsWritten += row.CPS * forecast.Length.Seconds() / endings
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
