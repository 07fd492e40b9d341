package target

import (
	"context"
	"errors"
	"net/url"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/project"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// localSite is a Worker on a workerd of ours.
type localSite struct {
	base
	runtime *workerd.Runtime
	meter   *meter.Meter
	// These are set for a user's project.
	console  *console
	project  *project.Project
	platform *Platform
}

// startLocal runs a Worker that the meter has been wrapped around.
func startLocal(ctx context.Context, config workerd.Config, say func(string)) (*localSite, error) {
	if _, err := workerd.BinaryWithProgress(ctx, say); err != nil {
		return nil, err
	}
	if _, err := config.Platform.Fetch(ctx, say); err != nil {
		return nil, err
	}
	runtime, err := workerd.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	address, err := url.Parse(runtime.URL())
	if err != nil {
		return nil, errors.Join(err, runtime.Close())
	}
	return &localSite{base: base{*address}, runtime: runtime, meter: meter.Watch(runtime)}, nil
}

func (s *localSite) Local() bool                            { return true }
func (s *localSite) Meter() *meter.Meter                    { return s.meter }
func (s *localSite) Load() (workerd.Load, error)            { return s.runtime.Load() }
func (s *localSite) StoredBytes() (map[string]int64, error) { return s.runtime.StoredBytes() }
func (s *localSite) Platform() *Platform                    { return s.platform }
func (s *localSite) Console() map[string]int64              { return s.console.counts() }
func (s *localSite) RestartKind() string                    { return "kill" }
func (s *localSite) Restart(ctx context.Context) error      { return s.meter.Restart(ctx) }

func (s *localSite) FastRuntime() *workerd.Runtime {
	if platform := s.Platform(); platform != nil && platform.ReachesOut {
		return nil
	}
	return s.runtime
}

func (s *localSite) PlaceOf(code string) string {
	if s.project == nil {
		return ""
	}
	return s.project.PlaceOf(code)
}

func (s *localSite) TextOf(file string, line int) string {
	if s.project == nil {
		return ""
	}
	return s.project.TextOf(file, line)
}

func (s *localSite) Entries() []meter.Entry {
	if s.project == nil {
		return s.meter.Entries()
	}
	return meter.Reword(s.meter.Entries(), s.console.hidden.Known)
}

func (s *localSite) Wait(ctx context.Context) error {
	select {
	case <-ctx.Done():
		return nil
	case <-s.runtime.Exited():
		return s.runtime.Err()
	}
}

func (s *localSite) Close() error {
	s.meter.Close()
	return s.runtime.Close()
}
