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

// stopTimeout is long, because an overloaded runtime answers late.
const stopTimeout = 30 * time.Second

// Profile is of the whole isolate, whichever room is named.
func (s *localSite) Profile(ctx context.Context, kind, _ string, length time.Duration) (Capture, error) {
	sampling, stop := context.WithTimeout(ctx, length)
	defer stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), length+stopTimeout)
	defer cancel()
	session, err := inspector.Start(ctx, s.runtime.InspectorURL(), kind)
	if err != nil {
		return Capture{}, err
	}
	<-sampling.Done()
	timeline, err := session.Stop(ctx)
	if err == nil && s.sourceMap != nil {
		err = timeline.MapSources(s.bundle, s.sourceMap)
	}
	if err != nil {
		return Capture{}, err
	}
	return Capture{timeline.Profile(), timeline, session.Started}, nil
}
