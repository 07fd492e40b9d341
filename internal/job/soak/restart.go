package soak

import (
	"context"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/runs"
)

// Both allow for several of the players' longest back-offs.
const (
	localRecoveryTimeout    = 12 * time.Second
	deployedRecoveryTimeout = 60 * time.Second
)

// expectRestart readies the room for a restart. The function that it returns
// is told when the restart happened, and waits for and judges the recovery.
func (r *story) expectRestart(kind string) func(ctx context.Context, at netloop.Instant) {
	r.Room.ExpectRestart()
	losses := func() *Loss { return nil }
	if r.CountLosses != nil {
		losses = r.CountLosses()
	}
	timeout := deployedRecoveryTimeout
	if r.trial.Site.Runtime != nil {
		timeout = localRecoveryTimeout
	}
	return func(ctx context.Context, at netloop.Instant) {
		recovery := r.Room.AwaitRecovery(ctx, timeout)
		if ctx.Err() != nil || recovery.Players == 0 {
			return
		}
		restart := runs.Restart{Kind: kind, EventMode: r.EventMode, AtSeconds: r.trial.Since(at.Time())}
		r.trial.Checked("no-recovery")
		if recovery.Missing == 0 {
			restart.RecoveryMs = new(float64(max(0, recovery.At.Sub(at).Milliseconds())))
		} else {
			r.fail("no-recovery", "%d of %s in %s were not playing again %s after a restart (%s). "+
				"Load the save in the constructor, and start the ticks again when a player returns.",
				recovery.Missing, format.Plural(recovery.Players, "player"), r.plan.Name, format.Seconds(timeout.Seconds()), kind)
		}
		if loss := losses(); loss != nil {
			restart.LostCommands = &loss.Lost
			r.judgeLoss(*loss, kind)
		}
		r.restarts = append(r.restarts, restart)
	}
}

func (r *story) judgeLoss(loss Loss, kind string) {
	r.trial.Checked("lost-commands")
	if loss.Lost > loss.Allowed {
		r.fail("lost-commands", "%s lost %s in a restart (%s), where its way of saving allows %d. "+
			"Write before the ack, or save as often as promised.",
			r.plan.Name, format.Plural(loss.Lost, "acknowledged command"), kind, loss.Allowed)
	}
}

func (r *story) fail(code, message string, args ...any) {
	r.findings = append(r.findings, runs.Finding{Code: code, Severity: runs.SeverityFail, Message: fmt.Sprintf(message, args...)})
}

func (r *story) stayThroughAbort(ctx context.Context) {
	awaitRecovery := r.expectRestart("abort")
	if r.Abort(ctx) {
		awaitRecovery(ctx, netloop.Now())
	}
}

// abortAsPlayersLeave returns at a moment that differs from room to room, either side of the abort, which follows its ack by 50 ms.
func (r *story) abortAsPlayersLeave(ctx context.Context) {
	r.Room.ExpectRestart()
	if r.Abort(ctx) {
		r.restarts = append(r.restarts, runs.Restart{Kind: "abort", AtSeconds: r.trial.Since(time.Now())})
		record.Sleep(ctx, time.Duration(30+10*(r.plan.Number%5))*time.Millisecond)
	}
}
