package limits

import "github.com/roomscope/roomscope/internal/target"

// Forecast implements record.Forecaster, for a search that doubles all the way and finds its edge near the top.
// Only the bench is ever deployed, so it is empty for a user's game.
func (s Search) Forecast() (forecast target.Forecast) {
	room, ok := s.Room.(interface {
		ForecastProbe(players int) target.Forecast
	})
	if !ok {
		return forecast
	}
	for players := max(1, s.Least); players < s.Most; players *= 2 {
		forecast = forecast.Plus(room.ForecastProbe(players))
	}
	// Closing the last gap takes up to four probes, and an edge that fails on a repeat is tried again.
	const halvings = 4
	return forecast.Plus(room.ForecastProbe(s.Most).Times(halvings + 2*s.Repeat))
}
