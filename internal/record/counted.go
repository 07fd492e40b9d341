package record

import (
	"context"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// awaitedRoom is a finished room whose usage is still to come from Cloudflare's analytics.
type awaitedRoom struct {
	target.PlayedRoom
	result string
	// how is empty for a room that is only counted, and not checked for a leak.
	how   string
	count deploy.Count
	// steady is zero for a room that came and went within the window, as in a soak.
	steady               runs.Steady
	players, connections int
}

// awaitCount notes a room for count to look for, if the target has analytics.
func (r *Room) awaitCount(report swarm.Report, departure Departure, left time.Time) {
	recorder := r.trial.recorder
	if !recorder.Target.CountsLater() || report.Joined == 0 {
		return
	}
	room := awaitedRoom{result: r.trial.Spec.Name, how: departure.How}
	room.players = report.Joined
	room.connections = report.Connections
	if !r.trial.rolls() {
		room.steady = report.Steady
	}
	r.trial.Update(func(result *runs.Result) { result.Counted.Of++ })
	room.Class = r.trial.Spec.Class
	room.Room = deploy.Room{
		Name: r.name, Owns: r.claims.Owns, Joined: report.FirstJoined.Time(), Left: left, Linger: departure.Linger,
	}
	if departure.Resets || departure.Dropped {
		room.AllowForResets(departure.SilenceTimeout)
	}
	if report.AskedTicks > 0 && report.TicksPerSecond != nil {
		// Half of the time that it was seen to tick, which leaves room for restarts.
		room.LeastAwake = clock.Seconds(report.Steady.Ticks / report.AskedTicks / 2)
	}
	recorder.mutex.Lock()
	defer recorder.mutex.Unlock()
	recorder.awaited = append(recorder.awaited, room)
}

// count waits for the analytics, and gives each result its usage and findings. An interrupted run does without.
func (r *Recorder) count(ctx context.Context) {
	if len(r.awaited) == 0 || ctx.Err() != nil {
		return
	}
	// The wait is long, and a kill during it must not lose the last result. End reports a failure to save.
	_ = r.checkpoint()
	rooms := make([]target.PlayedRoom, len(r.awaited))
	for i, room := range r.awaited {
		rooms[i] = room.PlayedRoom
	}
	counts, err := r.Target.Count(ctx, rooms, r.Prices)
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

func (r *Recorder) countResult(result *runs.Result, countErr error) {
	var findings []runs.Finding
	var counted []awaitedRoom
	// seen has each way in which a room was left, and whether such a room was counted.
	seen := map[string]bool{}
	for _, room := range r.awaited {
		if room.result != result.Name {
			continue
		}
		if room.count.Settled {
			counted = append(counted, room)
		}
		if room.how != "" {
			seen[room.how] = seen[room.how] || room.count.Settled
			findings = append(findings, judge.Counted(room.Room, room.count, room.how, r.Prices).Findings...)
		}
	}
	addUsage(result, counted)
	eachWaySeen := len(seen) > 0 && !slices.Contains(slices.Collect(maps.Values(seen)), false)
	if len(findings) > 0 {
		result.Checks[finding.AwakeAlone.Code] = runs.Found
	} else if eachWaySeen && deploy.Enough(len(counted), result.Counted.Of) {
		result.Checks[finding.AwakeAlone.Code] = runs.Clear
	}
	if result.Counted.Lacks() {
		findings = append(findings, judge.Uncounted(*result, countErr).Findings...)
	}
	for _, found := range findings {
		found.Result = result.Name
		r.Find(found)
	}
}

// addUsage gives a result the usage of the rooms that were counted, and the model of a match that follows from them.
func addUsage(result *runs.Result, counted []awaitedRoom) {
	if len(counted) == 0 {
		return
	}
	var total estimator.Usage
	var priced []pricing.CountedRoom
	result.UsageByClass = map[string]estimator.Usage{}
	for _, room := range counted {
		played := pricing.CountedRoom{
			Steady: room.steady, Joins: float64(min(room.players, room.connections)),
			Closes: room.count.Closes(room.connections),
		}
		for _, object := range room.count.Objects {
			result.UsageByClass[object.Class] = result.UsageByClass[object.Class].Plus(object.Usage)
			// The Worker's own count cannot be divided among results, but each of these came through it.
			used := object.Usage.Plus(estimator.Usage{WorkerRequests: object.Fetches})
			total = total.Plus(used)
			played.Objects = append(played.Objects, used)
		}
		result.Counted.SampleInterval = max(result.Counted.SampleInterval, room.count.SampleInterval)
		result.Counted.Closes += played.Closes
		priced = append(priced, played)
	}
	result.Usage = &total
	result.Counted.Rooms = len(counted)
	result.PerMatch = pricing.Counted(priced)
}

// addCountsToRows is for when the rooms' rows are back from the journal.
func (r *Recorder) addCountsToRows() {
	byName := map[string]awaitedRoom{}
	for _, room := range r.awaited {
		byName[room.Name] = room
	}
	for _, result := range r.run.Results {
		for i := range result.RoomRows {
			row := &result.RoomRows[i]
			room := byName[row.Name]
			if !room.count.Settled {
				continue
			}
			row.Usage = &room.count.Usage
			if room.how != "" {
				row.AwakeAloneSeconds = new(math.Floor(room.count.AloneSeconds*1000) / 1000)
				row.AloneCostUSD = new(r.Prices.ListCost(estimator.Usage{AwakeSeconds: room.count.AloneSeconds}))
			}
		}
	}
}
