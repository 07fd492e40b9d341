package cloudflaretest

import (
	"encoding/json"
	"net/http"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/internal/target/meter"
)

// serveProfile answers for a room that is awake, or that was added. The profile is made up:
// one function, named as the kind of profile, under a sample type that no client can know.
func (p *Platform) serveProfile(w http.ResponseWriter, r *http.Request) {
	var asked struct {
		DurationMs  int64  `json:"duration_ms"`
		Kind        string `json:"profile_type"`
		NamespaceID string `json:"namespace_id"`
		ActorID     string `json:"actor_id"`
	}
	if json.NewDecoder(r.Body).Decode(&asked) != nil || asked.DurationMs < 1000 || asked.DurationMs > 50_000 {
		refuse(w, http.StatusBadRequest, "duration_ms must be from 1000 to 50000")
		return
	}
	if !p.isActive(r.PathValue("name"), asked.NamespaceID, asked.ActorID) {
		refuse(w, http.StatusNotFound, "No recent executions were found for this Worker")
		return
	}
	function := &profile.Function{ID: 1, Name: asked.Kind + "Work", Filename: "room.js"}
	location := &profile.Location{ID: 1, Line: []profile.Line{{Function: function, Line: 1}}}
	taken := profile.Profile{
		SampleType: []*profile.ValueType{{Type: "ticks", Unit: "count"}}, DurationNanos: asked.DurationMs * 1e6,
		Function: []*profile.Function{function}, Location: []*profile.Location{location},
		Sample: []*profile.Sample{{Location: []*profile.Location{location}, Value: []int64{asked.DurationMs}}},
	}
	w.Header().Set("Content-Type", "application/protobuf")
	_ = taken.Write(w) // A client that has gone away is not the stand-in's concern.
}

func (p *Platform) isActive(name, namespaceID, objectID string) bool {
	if running := p.workers[name]; running != nil && running.meter != nil {
		return slices.ContainsFunc(running.meter.Latest().Objects, func(o meter.Object) bool {
			return o.Awake && o.ID == objectID && Room{Worker: name, Class: o.Class}.NamespaceID() == namespaceID
		})
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	return slices.ContainsFunc(p.rows[Periodic], func(row Row) bool {
		return row.ScriptName == name && row.NamespaceID == namespaceID && row.ObjectID == objectID
	})
}
