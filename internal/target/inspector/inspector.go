// Package inspector takes profiles from a local workerd, over the Chrome DevTools protocol.
package inspector

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/roomscope/roomscope/profiles"
)

const (
	// Sampling ten times as often nearly doubles the runtime's CPU.
	sampleEvery     = time.Millisecond
	sampleEachBytes = 32 << 10
	maxAnswerBytes  = 128 << 20
)

// Session is a profile being taken.
type Session struct {
	// Started is when the runtime began sampling.
	Started time.Time

	conn   *websocket.Conn
	heap   bool
	lastID int
}

// Start begins a profile of the kind "cpu" or "heap", at the inspector's address for one Worker.
// The caller must Stop it.
func Start(ctx context.Context, workerURL, kind string) (*Session, error) {
	conn, _, err := websocket.Dial(ctx, workerURL, nil) //nolint:bodyclose // Dial owns the body
	if err != nil {
		return nil, fmt.Errorf("the inspector: %w", err)
	}
	conn.SetReadLimit(maxAnswerBytes)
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
		if _, err := s.call(ctx, step); err != nil {
			_ = conn.CloseNow()
			return nil, err
		}
	}
	s.Started = time.Now()
	return s, nil
}

// Stop ends the profile and returns it.
func (s *Session) Stop(ctx context.Context) (*profiles.V8, error) {
	defer func() { _ = s.conn.CloseNow() }()
	stop := call{Method: "Profiler.stop"}
	if s.heap {
		stop.Method = "HeapProfiler.stopSampling"
	}
	data, err := s.call(ctx, stop)
	if err != nil {
		return nil, err
	}
	taken, err := profiles.ParseV8(data)
	if err == nil {
		taken.SampledEvery(sampleEvery)
	}
	return taken, err
}

type call struct {
	ID     int            `json:"id"`
	Method string         `json:"method"`
	Params map[string]any `json:"params,omitempty"`
}

// call returns the profile in the answer, if there is one.
func (s *Session) call(ctx context.Context, request call) (json.RawMessage, error) {
	s.lastID++
	request.ID = s.lastID
	err := wsjson.Write(ctx, s.conn, request)
	for err == nil {
		var answer struct {
			ID     int
			Result struct{ Profile json.RawMessage }
			Error  *struct{ Message string }
		}
		switch err = wsjson.Read(ctx, s.conn, &answer); {
		case err != nil || answer.ID != request.ID:
		case answer.Error != nil:
			err = errors.New(answer.Error.Message)
		default:
			return answer.Result.Profile, nil
		}
	}
	return nil, fmt.Errorf("the inspector's %s: %w", request.Method, err)
}
