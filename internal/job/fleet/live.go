package fleet

import (
	"context"
	"encoding/json"
	"sync"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// news is one thing for the live view. It may be lost on the way: no result depends on it.
type news struct {
	Shard    int
	Status   *record.Status `json:",omitempty"`
	Finding  *runs.Finding  `json:",omitempty"`
	Room     *runs.Room     `json:",omitempty"`
	Finished bool           `json:",omitempty"`
}

func newsSubject(run string) string { return "roomscope.live." + run }

// reporter is the record.Watcher of an agent's run. It drops news rather than let a slow server hold up the players.
type reporter struct {
	shard   int
	waiting chan []byte
}

func newReporter(shard int) *reporter {
	const mostWaiting = 4096
	return &reporter{shard: shard, waiting: make(chan []byte, mostWaiting)}
}

func (r *reporter) tell(item news) {
	item.Shard = r.shard
	data, err := json.Marshal(item)
	if err != nil {
		return
	}
	select {
	case r.waiting <- data:
	default:
	}
}

// Say drops the message, since the coordinator names its own steps.
func (*reporter) Say(string) {}

// Status implements record.Watcher.
func (r *reporter) Status(status record.Status) { r.tell(news{Status: &status}) }

// Finding implements record.Watcher.
func (r *reporter) Finding(finding runs.Finding) { r.tell(news{Finding: &finding}) }

// Room implements record.Watcher.
func (r *reporter) Room(room runs.Room, finished bool) { r.tell(news{Room: &room, Finished: finished}) }

// passOn publishes the news until ctx ends and none is waiting.
func (r *reporter) passOn(ctx context.Context, publish func([]byte)) {
	for ctx.Err() == nil || len(r.waiting) > 0 {
		select {
		case item := <-r.waiting:
			publish(item)
		case <-ctx.Done():
		}
	}
}

// liveView joins the shards' news into that of one run.
type liveView struct {
	watcher record.Watcher
	mutex   sync.Mutex
	latest  []*record.Status
}

func (v *liveView) hear(data []byte) {
	var item news
	switch err := json.Unmarshal(data, &item); {
	case err != nil || item.Shard < 1 || item.Shard > len(v.latest):
	case item.Finding != nil:
		v.watcher.Finding(*item.Finding)
	case item.Room != nil:
		v.watcher.Room(*item.Room, item.Finished)
	default:
		v.mutex.Lock()
		defer v.mutex.Unlock()
		v.latest[item.Shard-1] = item.Status
	}
}

// show adds up the shards. One that has ended keeps its cost, and the players that it wanted.
func (v *liveView) show(playing func(index int) bool) {
	v.mutex.Lock()
	defer v.mutex.Unlock()
	var sum record.Status
	for i, status := range v.latest {
		if status == nil {
			continue
		}
		sum.Wanted += status.Wanted
		sum.Failed += status.Failed
		if status.CostUSD != nil {
			if sum.CostUSD == nil {
				sum.CostUSD = new(0.0)
			}
			*sum.CostUSD += *status.CostUSD
		}
		if playing(i) {
			// Each agent's last point covers a time of its own, so they are laid over each other.
			point := status.Point
			point.AtSeconds = max(sum.Point.AtSeconds, point.AtSeconds)
			sum.Point.AtSeconds = point.AtSeconds
			sum.Point = sum.Point.Plus(point)
			sum.Result = status.Result
			sum.In += status.In
			sum.Joining += status.Joining
		}
	}
	if sum.Result != "" {
		v.watcher.Status(sum)
	}
}
