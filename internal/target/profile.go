package target

import (
	"context"
	"time"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/internal/target/inspector"
	"github.com/roomscope/roomscope/internal/target/workerd"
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

// roomsWorker returns the index of the Worker that has the rooms. Of several with classes, it is the one whose
// objects have been busiest.
func (s *localSite) roomsWorker(ctx context.Context) int {
	if s.project == nil {
		return 0
	}
	hosts := s.project.WorkersWithClasses()
	if len(hosts) > 1 {
		_ = s.meter.Drain(ctx) // The last figures will do.
		if busiest, known := s.meter.BusiestWorker(); known {
			return busiest
		}
	}
	return append(hosts, 0)[0]
}

// Profile is of the whole isolate that has the rooms, whichever room is named.
func (s *localSite) Profile(ctx context.Context, kind, _ string, length time.Duration) (Capture, error) {
	sampling, stop := context.WithTimeout(ctx, length)
	defer stop()
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), length+stopTimeout)
	defer cancel()
	worker := s.roomsWorker(ctx)
	session, err := inspector.Start(ctx, s.runtime.InspectorURL()+"/"+workerd.ServiceName(worker), kind)
	if err != nil {
		return Capture{}, err
	}
	<-sampling.Done()
	timeline, err := session.Stop(ctx)
	if err == nil && s.project != nil {
		bundle := s.project.Bundles[worker]
		err = timeline.MapSources(bundle.Name, bundle.SourceMap)
	}
	if err != nil {
		return Capture{}, err
	}
	return Capture{timeline.Profile(), timeline, session.Started}, nil
}
