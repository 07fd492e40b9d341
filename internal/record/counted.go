package record

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

// departure is how a room's players left, for a judgement that must wait for the analytics.
type departure struct {
	owns    Owner
	how     string
	at      time.Time
	allowed time.Duration
}

// awaitedRoom is a finished room whose usage is still to come.
type awaitedRoom struct {
	target.PlayedRoom
	// how is empty for a room that is only counted, and not judged.
	result, how string
	count       deploy.Count
}

// Counted reports whether usage comes from Cloudflare's analytics, when the run ends.
func (r *Recorder) Counted() bool {
	_, counted := r.Target.(target.Counted)
	return counted
}

// JudgeLater is WatchAlone and JudgeAlone for a counted run, and does nothing in any other. Call it as the players leave, before Record.
func (t *Trial) JudgeLater(room string, owns Owner, how string, allowed time.Duration) {
	if t.Counted() {
		t.departures.Store(room, departure{owns, how, time.Now(), allowed})
	}
}

// await notes a room for count to look for.
func (t *Trial) await(report swarm.Report) {
	stored, judged := t.departures.LoadAndDelete(report.Name)
	if !t.Counted() || report.Joined == 0 {
		return
	}
	room := awaitedRoom{result: t.Spec.Name}
	room.Class, room.Room = t.Spec.Class, deploy.Room{Name: report.Name, Joined: report.FirstJoined.Time(), Left: time.Now()}
	if report.AskedTicks > 0 && report.TicksPerSecond != nil {
		// Half of the time that it was seen to tick, which leaves room for restarts.
		room.LeastAwake = Seconds(report.Steady.Ticks / report.AskedTicks / 2)
	}
	if judged {
		left := stored.(departure)
		room.how, room.Left, room.Allowed = left.how, left.at, left.allowed
		room.Owns = func(id, name string) bool { return left.owns(meter.Object{ID: id, Name: name}) }
	}
	t.Recorder.mutex.Lock()
	defer t.Recorder.mutex.Unlock()
	t.awaited = append(t.awaited, room)
}

// count waits for the analytics, and gives each result its usage and findings. An interrupted run does without.
func (r *Recorder) count(ctx context.Context) {
	counted, ok := r.Target.(target.Counted)
	if !ok || len(r.awaited) == 0 || ctx.Err() != nil {
		return
	}
	// The wait is long, and a kill during it must not lose the last result. End reports a folder that cannot be written.
	_ = r.checkpoint()
	rooms := make([]target.PlayedRoom, len(r.awaited))
	for i, room := range r.awaited {
		rooms[i] = room.PlayedRoom
	}
	counts, err := counted.Count(ctx, rooms, r.Prices)
	if ctx.Err() != nil {
		return
	}
	for i := range r.awaited {
		r.awaited[i].count = counts[i]
	}
	for i := range r.run.Results {
		r.countResult(&r.run.Results[i], err)
	}
}

func (r *Recorder) countResult(result *runs.Result, why error) {
	total, byClass := estimator.Usage{}, map[string]estimator.Usage{}
	rooms, missing, check := 0, 0, runs.NotChecked
	for _, room := range r.awaited {
		if room.result != result.Name {
			continue
		}
		if rooms++; !room.count.Settled {
			missing++
		}
		check = check.Plus(r.judgeCounted(room))
		total = total.Plus(room.count.Usage)
		for _, object := range room.count.Objects {
			// The Worker's own count cannot be divided among results, but each of these came through it.
			total.WorkerRequests += object.Fetches
			byClass[object.Class] = byClass[object.Class].Plus(object.Usage)
		}
	}
	_, judged := result.Checks[awakeAlone]
	if judged && (missing == 0 || check == runs.Found) {
		result.Checks[awakeAlone] = check
	}
	if missing > 0 {
		severity := runs.SeverityWarning
		if judged {
			severity = runs.SeverityInconclusive
		}
		r.Find(runs.Finding{Code: "analytics-missing", Severity: severity, Result: result.Name, Message: r.Secrets.Text(fmt.Sprintf(
			"Cloudflare's analytics lack %d of %s (%v), so the usage is left out and a room may have stayed awake unseen.",
			missing, format.Plural(rooms, "room"), why))})
	} else if rooms > 0 {
		result.Usage, result.UsageByClass = &total, byClass
	}
}

// judgeCounted also judges a count that has not settled, since what is still to come cannot clear a room.
func (r *Recorder) judgeCounted(room awaitedRoom) runs.Check {
	if room.how == "" {
		return runs.NotChecked
	}
	var alarms float64
	for _, object := range room.count.Objects {
		alarms = max(alarms, object.AlarmsAfter(room.Left.Add(room.Allowed)))
	}
	finding := runs.Finding{Code: awakeAlone, Severity: runs.SeverityFail, Result: room.result, Room: room.Name}
	switch alone := room.count.AloneSeconds; {
	case alone > room.Allowed.Seconds():
		finding.CostUSD = r.AwakeCost(alone)
		money := format.USD(finding.CostUSD)
		if room.count.StillAwake {
			finding.MonthlyUSD = r.AwakeCost(estimator.MonthSeconds)
			money += "; " + format.USD(finding.MonthlyUSD) + " a month if it goes on"
		}
		finding.Message = fmt.Sprintf("By Cloudflare's count, %s was awake for at least %s after %s, where %s is allowed (%s). "+
			"Stop its timers and its alarm when the last player leaves; a local run says which keeps it awake.",
			room.Name, format.Seconds(alone), room.how, format.Seconds(room.Allowed.Seconds()), money)
	case alarms >= 2:
		finding.CostUSD = r.Prices.ListCost(estimator.Usage{Requests: alarms})
		finding.Message = fmt.Sprintf("By Cloudflare's count, %s was woken by at least %s after %s (%s). Stop setting the alarm when the last player leaves.",
			room.Name, format.Plural(alarms, "alarm"), room.how, format.USD(finding.CostUSD))
	default:
		return runs.Clear
	}
	r.Find(finding)
	return runs.Found
}

// fillRows adds the counts to the rooms' rows, once those are back from the journal.
func (r *Recorder) fillRows() {
	slices.SortFunc(r.awaited, func(a, b awaitedRoom) int { return cmp.Compare(a.Name, b.Name) })
	for _, result := range r.run.Results {
		for i := range result.RoomRows {
			row := &result.RoomRows[i]
			at, found := slices.BinarySearchFunc(r.awaited, row.Name, func(room awaitedRoom, name string) int { return cmp.Compare(room.Name, name) })
			if !found || !r.awaited[at].count.Settled {
				continue
			}
			room := r.awaited[at]
			if row.Usage = &room.count.Usage; room.how != "" {
				row.AwakeAloneSeconds, row.AloneCostUSD = new(math.Floor(room.count.AloneSeconds*1000)/1000), new(r.AwakeCost(room.count.AloneSeconds))
			}
		}
	}
}
