package target

import (
	"context"
	"time"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/internal/target/inspector"
	"github.com/roomscope/roomscope/profiles"
)

// Capture is a profile of a site.
type Capture struct {
	Profile *profile.Profile
	// Timeline, which only a local runtime has, counts from Started.
	Timeline *profiles.V8
	Started  time.Time
}

// Profiler takes a profile of the kind "cpu" or "heap" for some time, or until ctx ends. A deployed one needs a room that is being played.
type Profiler func(ctx context.Context, kind, room string, length time.Duration) (Capture, error)

// stopTimeout is long, because an overloaded runtime answers late.
const stopTimeout = 30 * time.Second

// localProfiler profiles the whole isolate. sourceMap may be nil.
func localProfiler(site *Site, bundle string, sourceMap []byte) Profiler {
	return func(ctx context.Context, kind, _ string, length time.Duration) (Capture, error) {
		sampling, stop := context.WithTimeout(ctx, length)
		defer stop()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), length+stopTimeout)
		defer cancel()
		session, err := inspector.Start(ctx, site.Runtime.InspectorURL(), kind)
		if err != nil {
			return Capture{}, err
		}
		<-sampling.Done()
		timeline, err := session.Stop(ctx)
		if err == nil && sourceMap != nil {
			err = timeline.MapSources(bundle, sourceMap)
		}
		if err != nil {
			return Capture{}, err
		}
		return Capture{timeline.Profile(), timeline, session.Started}, nil
	}
}
