package fleet

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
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

const newsPrefix = "news "

func newsSubject(run string) string { return "roomscope.live." + run }

// Reporter is the record.Watcher of a run that an agent started. It writes lines for the agent to pass on.
type Reporter struct {
	Out   io.Writer
	Shard int
	mutex sync.Mutex
}

func (r *Reporter) tell(item news) {
	item.Shard = r.Shard
	if line, err := json.Marshal(item); err == nil {
		r.mutex.Lock()
		defer r.mutex.Unlock()
		fmt.Fprintf(r.Out, "%s%s\n", newsPrefix, line)
	}
}

// Say drops the message, since the coordinator names its own steps.
func (*Reporter) Say(string) {}

// Status implements record.Watcher.
func (r *Reporter) Status(status record.Status) { r.tell(news{Status: &status}) }

// Finding implements record.Watcher.
func (r *Reporter) Finding(finding runs.Finding) { r.tell(news{Finding: &finding}) }

// Room implements record.Watcher.
func (r *Reporter) Room(room runs.Room, finished bool) { r.tell(news{Room: &room, Finished: finished}) }

// passOn publishes the news in a run's output, until that ends.
func passOn(output io.Reader, publish func([]byte)) {
	for lines := bufio.NewReader(output); ; {
		line, err := lines.ReadBytes('\n')
		if err != nil {
			return
		}
		if item, isNews := bytes.CutPrefix(line, []byte(newsPrefix)); isNews {
			publish(item)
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
		sum.Wanted, sum.Failed = sum.Wanted+status.Wanted, sum.Failed+status.Failed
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
			sum.Result, sum.Point = status.Result, sum.Point.Plus(point)
			sum.In, sum.Joining = sum.In+status.In, sum.Joining+status.Joining
		}
	}
	if sum.Result != "" {
		v.watcher.Status(sum)
	}
}
