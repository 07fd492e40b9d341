package fleet

import (
	"context"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/runs"
)

type screen struct {
	status record.Status
	names  []string
}

func (*screen) Say(string)                     {}
func (s *screen) Status(status record.Status)  { s.status = status }
func (s *screen) Finding(finding runs.Finding) { s.names = append(s.names, finding.Code) }
func (s *screen) Room(room runs.Room, _ bool)  { s.names = append(s.names, room.Name) }

func TestTheLiveViewAddsUpTheShards(t *testing.T) {
	var shown screen
	view := liveView{watcher: &shown, latest: make([]*record.Status, 3)}
	ended, end := context.WithCancel(t.Context())
	end()
	for shard := 1; shard <= 3; shard++ {
		reporter := newReporter(shard)
		reporter.Status(record.Status{
			Result: "game", Census: swarm.Census{Wanted: 8, In: 5, Joining: 2, Failed: 1}, CostUSD: new(0.25),
			Point: runs.Point{AtSeconds: 4 + float64(shard)/4, Seconds: 1, Frames: 50},
		})
		if shard == 2 {
			reporter.Room(runs.Room{Name: "r2"}, false)
			reporter.Finding(runs.Finding{Code: "stall"})
		}
		reporter.passOn(ended, view.hear)
	}
	view.hear([]byte(`{"format": 1}`))
	view.show(func(index int) bool { return index < 2 })
	want := screen{names: []string{"r2", "stall"}, status: record.Status{
		Result: "game", Census: swarm.Census{Wanted: 24, In: 10, Joining: 4, Failed: 3}, CostUSD: new(0.75),
		Point: runs.Point{AtSeconds: 4.5, Seconds: 1, Frames: 100},
	}}
	if diff := cmp.Diff(want, shown, cmp.AllowUnexported(screen{})); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}
