package record

import (
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/runs"
)

// isOnlyAStep reports whether a probe's finding says no more than that the search has gone too far.
func (t *Trial) isOnlyAStep(found runs.Finding) bool {
	switch {
	case t.Spec.Oversized:
		return true
	case judge.IsUnplayed(found):
		return !t.Spec.Decisive
	}
	return found.Severity == runs.SeverityInconclusive
}

// survivesBreakdown reports whether the search can go on, on a fresh runtime, from a room that broke its own.
func (t *Trial) survivesBreakdown(found runs.Finding) bool {
	kind, _ := finding.Of(found.Code)
	return t.Spec.Oversized && kind.Blames != finding.Machine
}

// CountObjects notes how many objects the players of a probe's first room have sent messages to. It must come
// before a second room is opened.
func (t *Trial) CountObjects() {
	objects := map[string]int{}
	messages := map[string]float64{}
	var busiest string
	for _, object := range t.Occupied() {
		if object.Usage.MessagesIn == 0 {
			continue
		}
		objects[object.Class]++
		messages[object.Class] += object.Usage.MessagesIn
		// The others are such as a lobby.
		if messages[object.Class] > messages[busiest] {
			busiest = object.Class
		}
	}
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.seating.Objects = objects[busiest]
}
