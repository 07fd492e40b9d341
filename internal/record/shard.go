package record

import (
	"fmt"
	"net"
	"net/http"

	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/runs"
)

// Spread makes the run one shard of several, unless that is nil, and has its players connect from these addresses in turn.
func (r *Recorder) Spread(shard *runs.Shard, from []net.IP) {
	r.from = from
	r.Amend(func(run *runs.Run) { run.Shard = shard })
}

// NewClient returns a client for the players' own HTTP requests.
func (r *Recorder) NewClient() *http.Client { return target.NewClient(r.from...) }

// Shard is this machine's share of the run, or nil if it plays all of it.
func (r *Recorder) Shard() (shard *runs.Shard) {
	r.Amend(func(run *runs.Run) { shard = run.Shard })
	return shard
}

// ShareOf returns the numbers of this machine's rooms among so many, and what part of them that is.
func (r *Recorder) ShareOf(rooms int) (numbers []int, part float64, err error) {
	shard := r.Shard()
	if shard != nil && shard.Of > rooms {
		return nil, 0, fmt.Errorf("%d shards need at least as many rooms, and the plan has %d: a room is never split", shard.Of, rooms)
	}
	numbers = shard.Numbers(rooms)
	return numbers, float64(len(numbers)) / float64(rooms), nil
}
