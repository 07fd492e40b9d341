package estimator

import (
	"maps"
	"slices"
)

// ObjectRequestsPerSecond is Cloudflare's soft limit on the requests to one Durable Object.
const ObjectRequestsPerSecond = 1000

// SharedLoad is what the busiest object of a class gets, where rooms share its objects. Requests, RPC calls, alarms
// and incoming WebSocket messages each count as one request.
type SharedLoad struct {
	Class string `json:"class"`
	// Objects is how many of the class were seen to share the load.
	Objects int `json:"objects"`
	// RequestsPerMatch is that one object's part of a match.
	RequestsPerMatch      float64 `json:"requestsPerMatch"`
	RequestsPerSecond     float64 `json:"requestsPerSecond"`
	PeakRequestsPerSecond float64 `json:"peakRequestsPerSecond"`
	// FullAtPerDay and PeakFullAtPerDay are the matches a day at which the average, and the peak, reach the limit.
	FullAtPerDay     float64 `json:"fullAtPerDay"`
	PeakFullAtPerDay float64 `json:"peakFullAtPerDay"`
}

// Shards is how the requests of many rooms were spread over the objects of a class that they share.
type Shards struct {
	Objects int `json:"objects"`
	// BusiestShare is the part of the class's requests that one object gets.
	BusiestShare float64 `json:"busiestShare"`
}

// demand is the requests that some objects get for each match, and in each second whatever the matches.
type demand struct{ perMatch, perSecond float64 }

func (d demand) plus(i item) demand {
	return demand{d.perMatch + i.play + i.after[firstMonth], d.perSecond + i.Busy}
}

func (k UseKey) isRequest() bool { return k.Quantity == "requests" || k.Quantity == "messagesIn" }

// sharedLoads has a load for each class that matches share, by name.
func (l ledger) sharedLoads(shards map[string]Shards, perDay, peak float64) (loads []SharedLoad) {
	byClass := map[string]demand{}
	byObject := map[string]map[string]demand{}
	for _, i := range l.items {
		if !i.isRequest() {
			continue
		}
		byClass[i.Class] = byClass[i.Class].plus(i)
		if i.Shared == "" {
			continue
		}
		if byObject[i.Class] == nil {
			byObject[i.Class] = map[string]demand{}
		}
		byObject[i.Class][i.Shared] = byObject[i.Class][i.Shared].plus(i)
	}
	for _, class := range slices.Sorted(maps.Keys(byClass)) {
		var busiest demand
		for _, object := range byObject[class] {
			if object.perMatch > busiest.perMatch {
				busiest = object
			}
		}
		objects := len(byObject[class])
		// A few matches reach few of the shards, and those unevenly.
		if spread, known := shards[class]; known {
			objects = spread.Objects
			busiest.perMatch = byClass[class].perMatch * spread.BusiestShare
		}
		if busiest.perMatch <= 0 {
			continue
		}
		rate := busiest.perMatch * perDay / day
		fullAt := max(0, ObjectRequestsPerSecond-busiest.perSecond) * day / busiest.perMatch
		loads = append(loads, SharedLoad{
			Class: class, Objects: objects, RequestsPerMatch: busiest.perMatch,
			RequestsPerSecond: busiest.perSecond + rate, PeakRequestsPerSecond: busiest.perSecond + peak*rate,
			FullAtPerDay: fullAt, PeakFullAtPerDay: fullAt / peak,
		})
	}
	return loads
}

// OwnLoads is the requests a second that each of a match's own objects got, on average, by class.
// It is nil unless whole matches were played.
func (m Measured) OwnLoads() map[string]float64 {
	if m.Whole == nil {
		return nil
	}
	loads := map[string]float64{}
	for _, i := range m.ledger(Played{}).items {
		if objects := m.Whole.Objects[i.Class]; i.isRequest() && i.Shared == "" && objects > 0 {
			loads[i.Class] += i.play / max(1, objects) / m.Seconds
		}
	}
	return loads
}
