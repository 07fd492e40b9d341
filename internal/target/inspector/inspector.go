// Package inspector takes profiles from a local workerd and weighs its heaps, over the Chrome DevTools protocol.
package inspector

import (
	"context"
	"encoding/json"
	"time"

	"github.com/roomscope/roomscope/profiles"
)

const (
	// Sampling ten times as often nearly doubles the runtime's CPU.
	sampleEvery     = time.Millisecond
	sampleEachBytes = 32 << 10
)

// Session is a profile being taken.
type Session struct {
	// Started is when the runtime began sampling.
	Started time.Time

	conn *connection
	heap bool
}

// Start begins a profile of the kind "cpu" or "heap", at the inspector's address for one Worker.
// The caller must Stop it.
func Start(ctx context.Context, workerURL, kind string) (*Session, error) {
	conn, err := connect(ctx, workerURL)
	if err != nil {
		return nil, err
	}
	s := &Session{conn: conn, heap: kind == "heap"}
	steps := []call{
		{Method: "Profiler.enable"},
		{Method: "Profiler.setSamplingInterval", Params: map[string]any{"interval": sampleEvery.Microseconds()}},
		{Method: "Profiler.start"},
	}
	if s.heap {
		// Garbage is counted too, because it is what makes a tick pause.
		steps = []call{{Method: "HeapProfiler.enable"}, {Method: "HeapProfiler.startSampling", Params: map[string]any{
			"samplingInterval": sampleEachBytes, "includeObjectsCollectedByMajorGC": true, "includeObjectsCollectedByMinorGC": true,
		}}}
	}
	for _, step := range steps {
		if _, err := conn.call(ctx, step); err != nil {
			conn.Close()
			return nil, err
		}
	}
	s.Started = time.Now()
	return s, nil
}

// Stop ends the profile and returns it.
func (s *Session) Stop(ctx context.Context) (*profiles.V8, error) {
	defer s.conn.Close()
	stop := call{Method: "Profiler.stop"}
	if s.heap {
		stop.Method = "HeapProfiler.stopSampling"
	}
	data, err := s.conn.call(ctx, stop)
	if err != nil {
		return nil, err
	}
	var result struct{ Profile json.RawMessage }
	if err := json.Unmarshal(data, &result); err != nil {
		return nil, err
	}
	taken, err := profiles.ParseV8(result.Profile)
	if err == nil {
		taken.SampledEvery(sampleEvery)
	}
	return taken, err
}
