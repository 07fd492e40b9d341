package job

import (
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/scenarios"
)

// staysOf says when a seat is taken, with the stages stretched to last length. The
// seat is taken while the number of players, moving evenly in each stage, is past its middle.
func staysOf(stages []scenarios.Stage, seat int, length time.Duration) []swarm.Stay {
	var written float64
	for _, stage := range stages {
		written += stage.Over.Seconds()
	}
	stays, level := []swarm.Stay{}, float64(seat)+0.5
	var elapsed, from float64
	for _, stage := range stages {
		to := float64(stage.Players)
		if (from > level) != (to > level) {
			at := time.Duration((elapsed + stage.Over.Seconds()*(level-from)/(to-from)) / written * float64(length))
			if to > level {
				stays = append(stays, swarm.Stay{From: at, To: length})
			} else {
				stays[len(stays)-1].To = at
			}
		}
		elapsed += stage.Over.Seconds()
		from = to
	}
	return slices.DeleteFunc(stays, func(stay swarm.Stay) bool { return stay.To <= stay.From })
}
