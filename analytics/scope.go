package analytics

import (
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/history"
)

// scope is a Worker's namespaces and those named, or with neither, the whole account.
type scope struct {
	worker     string
	namespaces []string
}

func scopeOf(q Query) scope {
	return scope{q.Worker, slices.Compact(slices.Sorted(slices.Values(q.Namespaces)))}
}

func (s scope) isAccount() bool { return s.worker == "" && len(s.namespaces) == 0 }

func (s scope) has(id string, namespace history.Namespace) bool {
	return s.isAccount() || s.worker != "" && namespace.Worker == s.worker || slices.Contains(s.namespaces, id)
}

func (s scope) parts() []string {
	var parts []string
	if s.worker != "" {
		parts = append(parts, "Worker "+s.worker)
	}
	for _, id := range s.namespaces {
		parts = append(parts, "namespace "+id)
	}
	return parts
}

// key names the scope in the history, and so never changes. The whole account's is empty.
func (s scope) key() string { return strings.Join(s.parts(), ",") }

// isWithin says whether a day stored under a key holds all of this scope.
func (s scope) isWithin(key string) bool {
	stored := strings.Split(key, ",")
	return key == "" || !s.isAccount() && !slices.ContainsFunc(s.parts(), func(part string) bool { return !slices.Contains(stored, part) })
}

func (s scope) String() string {
	if s.isAccount() {
		return "the whole account"
	}
	text := format.Text(strings.Join(s.parts(), " and "))
	if len(s.namespaces) > 0 {
		text += ", with all that the Worker in front used"
	}
	return text
}

// workers names the Workers in front of the scope's namespaces.
func (s scope) workers(namespaces map[string]history.Namespace) []string {
	names := map[string]bool{s.worker: true}
	for id, namespace := range namespaces {
		if s.has(id, namespace) {
			names[namespace.Worker] = true
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// narrow drops from a day what is outside the scope.
func (s scope) narrow(day *history.Day) {
	if s.isAccount() {
		return
	}
	workers := s.workers(day.Namespaces)
	day.Rooms = slices.DeleteFunc(day.Rooms, func(room *history.RoomDay) bool {
		return !s.has(room.NamespaceID, day.Namespaces[room.NamespaceID])
	})
	maps.DeleteFunc(day.Namespaces, func(id string, namespace history.Namespace) bool { return !s.has(id, namespace) })
	maps.DeleteFunc(day.Workers, func(name string, _ history.Worker) bool { return !slices.Contains(workers, name) })
	day.KVStoredBytes = 0
	day.Missing = slices.DeleteFunc(day.Missing, func(meter estimator.Meter) bool { return meter == estimator.MeterKVStored })
}
