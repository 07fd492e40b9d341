package gameplay

import (
	"context"
	"time"

	"github.com/roomscope/roomscope/internal/game/cast"
	"github.com/roomscope/roomscope/internal/game/script"
	"github.com/roomscope/roomscope/internal/job/soak"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
)

// SoakGame is a user's game as a soak plays it. It cannot be told to restart itself, or asked what it has saved.
type SoakGame struct{ Play }

// Endings implements soak.Game.
func (SoakGame) Endings() []soak.Ending {
	return []soak.Ending{soak.Clean, soak.Reset, soak.Silent, soak.Quiet}
}

// Players implements soak.Game.
func (g SoakGame) Players() (least, most int) { return g.Game.Players, g.Game.Players }

// SilenceTimeout implements soak.Game.
func (g SoakGame) SilenceTimeout() time.Duration { return time.Duration(g.Game.SilenceTimeout) }

// JoinsPerSecond implements soak.Game.
func (g SoakGame) JoinsPerSecond() float64 { return cast.JoinsPerSecond(g.Game.JoinRate) }

// Open implements soak.Game.
func (g SoakGame) Open(ctx context.Context, trial *record.Trial, plan soak.Plan) (*soak.Match, error) {
	stage := script.Stage{
		Site: trial.Site, Client: trial.NewClient(), Seed: trial.Seed, Trace: g.Trace,
		Reconnect: true, WitnessEveryRoom: true, Quiet: plan.Ending == soak.Quiet,
	}
	table := g.Game.Seat(stage, plan.Name, plan.FirstPlayer, plan.Players)
	table.SetUp(ctx)
	room := trial.Open(table.Spec())
	return &soak.Match{Room: room, Owns: table.Owns, Start: func(ctx context.Context) bool {
		defer stage.Client.CloseIdleConnections()
		in := room.Join(ctx) > 0
		if in && g.Game.SeesCrosstalk() {
			trial.Checked(swarm.Crosstalk)
		}
		return in
	}}, nil
}
