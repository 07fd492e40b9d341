package record

import (
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// objectIn returns an object as a reading has it, or one that has used nothing.
func objectIn(reading meter.Reading, id string) meter.Object {
	if i := slices.IndexFunc(reading.Objects, func(object meter.Object) bool { return object.ID == id }); i >= 0 {
		return reading.Objects[i]
	}
	return meter.Object{}
}

func usageByObject(reading meter.Reading) map[string]estimator.Usage {
	usage := map[string]estimator.Usage{}
	for _, object := range reading.Objects {
		usage[object.ID] = object.Usage
	}
	return usage
}

// requested returns the objects that got a request between two readings. An alarm is none.
func requested(before, after meter.Reading) (objects []meter.Object) {
	earlier := usageByObject(before)
	for _, object := range after.Objects {
		if used := object.Usage.Minus(earlier[object.ID]); used.Requests > used.Alarms {
			objects = append(objects, object)
		}
	}
	return objects
}
