package gameplay

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

func everything(meter.Object) bool { return true }

func (g *playing) linger() time.Duration { return time.Duration(*g.Linger) }

func (g *playing) watch(ctx context.Context, owns record.Owner) *record.Vigil {
	return g.trial.WatchAlone(ctx, owns, g.linger())
}

// occupancy is the meter's objects, by id, while their players were still connected.
type occupancy map[string]meter.Object

func (g *playing) lookAtOccupied() occupancy {
	if g.trial.Site.Meter == nil {
		return nil
	}
	reading, err := g.trial.ReadMeter()
	if err != nil {
		return nil
	}
	occupied := occupancy{}
	for _, object := range reading.Objects {
		occupied[object.ID] = object
	}
	return occupied
}

// judge takes no room for the objects that belong to none, such as a lobby, and judges them by one of the rooms' play.
func (g *playing) judge(ctx context.Context, vigil *record.Vigil, room string, occupied occupancy, report swarm.Report) {
	if vigil == nil || ctx.Err() != nil {
		return
	}
	g.aftermath.Judge(vigil, room, "the last player left", g.linger())
	g.mutex.Lock()
	defer g.mutex.Unlock()
	for _, object := range vigil.Objects {
		if occupied != nil && report.Joined > 0 {
			g.judgeHibernation(occupied[object.ID], room, report)
		}
	}
}

// A room that sends fewer frames a second than this is not running a game loop.
const slowestGameLoop = 2

var curesForIdle = map[string]string{
	meter.BecauseAcceptedSocket: "Its sockets are taken with accept(): use ctx.acceptWebSocket() and the webSocketMessage handler.",
	meter.BecauseTimer:          "A timer is pending: use an alarm for timeouts, and setWebSocketAutoResponse() for keepalives.",
}

// judgeHibernation warns, once for each class, of an object that was awake with nothing to do.
func (g *playing) judgeHibernation(object meter.Object, room string, report swarm.Report) {
	played, awake := report.LastLeft.Sub(report.FirstJoined).Seconds(), object.Usage.AwakeSeconds
	needed := object.Events * estimator.DefaultWakeSeconds
	g.trial.Checked("not-hibernating")
	looping := report.TicksPerSecond != nil || report.FramesPerSecond != nil && *report.FramesPerSecond >= slowestGameLoop
	cure := curesForIdle[object.AwakeBecause]
	if g.warned[object.Class] || cure == "" || awake < 0.8*played || needed > awake/2 || looping && object.AwakeBecause == meter.BecauseTimer {
		return
	}
	g.warned[object.Class] = true
	wasted := g.trial.AwakeCost(awake - needed)
	g.trial.Find(runs.Finding{Code: "not-hibernating", Severity: runs.SeverityWarning, Room: cmp.Or(room, g.trial.Secrets.Text(object.Name)), CostUSD: wasted, Message: fmt.Sprintf(
		"%s was awake for %s, where its %s needed about %s (%s for each hour that a room is open). %s",
		g.trial.Describe(object), format.Seconds(awake), format.Plural(object.Events, "event"), format.Seconds(needed), format.USD(wasted/awake*3600), cure)})
}

func recordLeftBehind(trial *record.Trial) {
	if trial.Site.Runtime == nil {
		return
	}
	stored, err := trial.Site.Runtime.StoredBytes()
	if err != nil {
		return
	}
	reading, left := trial.Site.Meter.Latest(), map[string]runs.LeftBehind{}
	for class := range reading.ByClass {
		left[class] = runs.LeftBehind{StoredBytes: stored[class]}
	}
	for _, object := range reading.Objects {
		if class := left[object.Class]; !object.AlarmAt.IsZero() {
			class.PendingAlarms++
			left[object.Class] = class
		}
	}
	trial.Update(func(result *runs.Result) { result.LeftBehind = left })
}
