package game

import (
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/badlink"
	"github.com/roomscope/roomscope/scenarios"
)

// Role returns base as a group's players play it.
func Role(base swarm.Role, group scenarios.Group) *swarm.Role {
	base.Group = group.Name
	base.Churn = time.Duration(group.Churn)
	if link := group.Link; link != nil {
		base.Link = &badlink.Profile{
			Delay: time.Duration(link.Delay), Jitter: time.Duration(link.Jitter),
			BytesPerSecond: float64(link.Bandwidth),
			ReadEvery:      time.Duration(link.ReadEvery), DropEvery: time.Duration(link.DropEvery),
		}
		base.Reconnect = base.Reconnect || link.DropEvery > 0
	}
	return &base
}

// defaultJoinsPerSecond is gentle enough not to be the test by itself.
const defaultJoinsPerSecond = 200

// JoinsPerSecond returns the swarm's pace for a join rate.
func JoinsPerSecond(rate scenarios.JoinRate) float64 {
	switch rate {
	case 0:
		return defaultJoinsPerSecond
	case scenarios.Burst:
		return 0
	}
	return float64(rate)
}
