package record

import (
	"context"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// FindShards learns over how many objects a shared class spreads its load, which one match cannot show. play must
// play so many short matches side by side, with new players. It is not called if every object is a room's own.
func (f *Fast) FindShards(ctx context.Context, rooms int, play func(context.Context)) map[string]estimator.Shards {
	before := f.Site.Meter().Latest()
	crowds := f.mayBeSharded(before, rooms)
	if len(crowds) == 0 {
		return nil
	}
	if _, err := f.conduct(ctx, play, nil); err != nil {
		return nil
	}
	after, err := f.Site.Meter().Read(ctx)
	if err != nil {
		return nil
	}
	for _, object := range after.Objects {
		earlier := visitsTo(objectIn(before, object.ID))
		if crowd := crowds[object.Class]; crowd != nil && visitsTo(object) > earlier {
			crowd.Got[object.ID] = visitsTo(object) - earlier
			crowd.Returned = crowd.Returned || earlier > 0
		}
	}
	found := map[string]estimator.Shards{}
	for class, crowd := range crowds {
		if shards, sharded := crowd.Shards(); sharded {
			found[class] = shards
		}
	}
	return found
}

// mayBeSharded returns an empty crowd for each class that has a shared object, or that seats no players.
// A matchmaker's rooms, which seat several parties and are handed out again, would pass for shards.
func (f *Fast) mayBeSharded(now meter.Reading, rooms int) map[string]*pricing.Crowd {
	crowds := map[string]*pricing.Crowd{}
	shared := f.Evidence.SharedObjects()
	for _, object := range now.Objects {
		crowd := crowds[object.Class]
		if crowd == nil {
			crowd = &pricing.Crowd{Rooms: rooms, Got: map[string]float64{}, WarmUp: map[string]float64{}}
			crowds[object.Class] = crowd
		}
		crowd.WarmUp[object.ID] = visitsTo(objectIn(f.warm, object.ID))
		if shared[object.ID] {
			crowd.Shared = append(crowd.Shared, object.ID)
		}
	}
	for class, crowd := range crowds {
		seats := now.ByClass[class].MessagesIn > 0 || len(now.ByClass) == 1
		if seats && len(crowd.Shared) == 0 {
			delete(crowds, class)
		}
	}
	return crowds
}

// visitsTo counts the events that came to an object from outside.
func visitsTo(object meter.Object) float64 {
	return object.Usage.Requests - object.Usage.Alarms + object.Usage.MessagesIn
}
