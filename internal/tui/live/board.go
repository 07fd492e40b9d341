// Package live shows a run as it goes. The run writes to a board, and the view reads
// it a few times a second, so a slow terminal never holds up a player.
package live

import (
	"slices"
	"sync"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// How much is kept, so that memory does not grow with time.
const (
	keptPoints   = 180
	keptRooms    = 100
	keptFindings = 30
)

// Board is a record.Watcher that keeps the latest of what it is told. The zero value is ready.
type Board struct {
	mutex sync.Mutex
	state state
}

type state struct {
	step   string
	status *record.Status
	series runs.Series
	// rooms and findings are the oldest first.
	rooms                   []room
	findings                []runs.Finding
	opened, finished, found int
}

type room struct {
	runs.Room
	finished bool
}

func appendKeeping[S ~[]T, T any](list S, item T, most int) S {
	return append(slices.Delete(list, 0, max(0, len(list)+1-most)), item)
}

// Say notes the step that the run has reached.
func (b *Board) Say(message string) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.state.step = message
}

// Status notes the last second.
func (b *Board) Status(status record.Status) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.state.status = &status
	b.state.series = appendKeeping(b.state.series, status.Point, keptPoints)
}

// Finding notes a finding.
func (b *Board) Finding(finding runs.Finding) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	b.state.found++
	b.state.findings = appendKeeping(b.state.findings, finding, keptFindings)
}

// Room notes a room that has opened or finished.
func (b *Board) Room(row runs.Room, finished bool) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	if finished {
		b.state.finished++
	} else {
		b.state.opened++
	}
	others := slices.DeleteFunc(b.state.rooms, func(earlier room) bool { return earlier.Name == row.Name })
	b.state.rooms = appendKeeping(others, room{row, finished}, keptRooms)
}

func (b *Board) snapshot() state {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	s := b.state
	s.series = slices.Clone(s.series)
	s.rooms = slices.Clone(s.rooms)
	s.findings = slices.Clone(s.findings)
	return s
}
