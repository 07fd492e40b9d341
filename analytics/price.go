package analytics

import (
	"cmp"
	"slices"
	"strconv"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

// price works out the money that follows from a report's usage, and puts the dearest first in each list.
func (r *Report) price(prices estimator.Prices) {
	r.RoomCount, r.CostUSD = len(r.Rooms), prices.ListCost(roomsOnly(r.Usage))
	r.ByMeter = prices.Charges(r.Usage)
	r.Bill = prices.Bill(r.Usage)
	r.PricesAsOf = prices.AsOf
	if r.ByClass == nil {
		r.ByClass = []ClassTotal{}
	}
	for i, class := range r.ByClass {
		r.ByClass[i].CostUSD = prices.ListCost(class.Usage)
	}
	slices.SortFunc(r.ByClass, func(a, b ClassTotal) int {
		return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(a.Class, b.Class), cmp.Compare(a.Worker, b.Worker),
			cmp.Compare(strconv.FormatBool(a.Previews), strconv.FormatBool(b.Previews)))
	})
	slices.SortFunc(r.Rooms, func(a, b Room) int {
		if a.CostUSD != b.CostUSD {
			return cmp.Compare(b.CostUSD, a.CostUSD)
		}
		return cmp.Or(cmp.Compare(a.Name, b.Name), cmp.Compare(a.NamespaceID, b.NamespaceID), cmp.Compare(a.ObjectID, b.ObjectID))
	})
	slices.SortStableFunc(r.Findings, dearestFinding)
}

func dearestFinding(a, b runs.Finding) int {
	return cmp.Or(cmp.Compare(b.CostUSD, a.CostUSD), cmp.Compare(a.Message, b.Message))
}

// roomsOnly leaves out storage and the Worker in front, which belong to no one room.
func roomsOnly(u estimator.Usage) estimator.Usage {
	u.StoredGB, u.KVStoredGB, u.WorkerRequests, u.WorkerCPUMs = 0, 0, 0, 0
	return u
}
