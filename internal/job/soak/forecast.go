package soak

import (
	"time"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/target"
)

// Forecast implements record.Forecaster. Only the bench is ever deployed, so it has no usage for a user's game.
func (s Soak) Forecast() (forecast target.Forecast) {
	if game, ok := s.Game.(interface {
		ForecastRoom(stay time.Duration) target.Forecast
	}); ok {
		stay := max(shortestStay, s.usualStay())
		forecast = game.ForecastRoom(stay).Times(s.Lanes * int(s.duration()/stay+1))
	}
	forecast.Length = s.duration() + s.Game.SilenceTimeout() + 2*record.Seconds(s.SlackSeconds) + deployedRecoveryTimeout
	return forecast
}
