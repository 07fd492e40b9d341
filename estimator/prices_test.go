package estimator

import (
	"math"
	"testing"
)

func TestListCostOfEachMeter(t *testing.T) {
	for name, c := range map[string]struct {
		usage Usage
		usd   float64
	}{
		"an awake hour":       {Usage{AwakeSeconds: 3600}, 0.00576},
		"requests":            {Usage{Requests: 1e6}, 0.15},
		"messages at 20 to 1": {Usage{MessagesIn: 20e6}, 0.15},
		"rows":                {Usage{RowsWritten: 1e6, RowsRead: 1e6}, 1.001},
		"key-value units":     {Usage{KVReadUnits: 1e6, KVWriteUnits: 1e6, KVDeletes: 1e6}, 2.2},
		"storage":             {Usage{StoredGB: 1, KVStoredGB: 2}, 0.6},
		"the Worker":          {Usage{WorkerRequests: 1e6, WorkerCPUMs: 1e6}, 0.32},
	} {
		if got := ListPrices().ListCost(c.usage); math.Abs(got-c.usd) > 1e-12 {
			t.Errorf("%s: $%g, want $%g", name, got, c.usd)
		}
	}
}
