package analytics

import (
	"maps"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/history"
)

const bytesInGB = 1e9

func usageOfRoom(day *history.Day, room *history.RoomDay, prices estimator.Prices) estimator.Usage {
	return room.Usage(cloudflare.Namespace{SQLite: day.Namespaces[room.NamespaceID].IsSQLite()}, prices)
}

// usageOfDay has every meter. Storage is the day's peak, held for the covered share of its calendar month.
func usageOfDay(day *history.Day, covered period, prices estimator.Prices) estimator.Usage {
	gbMonthsPerByte := covered.seconds() / monthOf(day.Date).seconds() / bytesInGB
	usage := estimator.Usage{Source: estimator.SourceCloudflare, KVStoredGB: day.KVStoredBytes * gbMonthsPerByte}
	for _, room := range day.Rooms {
		usage = usage.Plus(usageOfRoom(day, room, prices))
	}
	var storedBytes float64
	for _, namespace := range day.Namespaces {
		if namespace.StoredBytes != nil {
			storedBytes += *namespace.StoredBytes
		}
	}
	usage.StoredGB = storedBytes * gbMonthsPerByte
	// A fixed order gives the same last digit every time.
	for _, name := range slices.Sorted(maps.Keys(day.Workers)) {
		usage.WorkerRequests += day.Workers[name].Requests
		usage.WorkerCPUMs += day.Workers[name].CPUMs
	}
	return usage
}
