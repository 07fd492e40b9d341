package reports

import (
	"fmt"
	"math"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// describeCounts says which deployed results lack rooms or were sampled, and how an hour follows from Cloudflare's count.
func describeCounts(results []runs.Result) (notes []string) {
	var widest float64
	for _, result := range results {
		widest = max(widest, result.Counted.SampleInterval)
		if counted := result.Counted; counted.Rooms > 0 && counted.Rooms < counted.Of {
			notes = append(notes, fmt.Sprintf("%s: %s counted. Its usage and costs are of those alone.",
				result.Name, counted.Describe()))
		}
	}
	if widest > 1 {
		notes = append(notes, "Cloudflare sampled as few as 1 in "+format.Count(math.Ceil(widest))+" invocations, "+
			"so requests and messages are estimates, and rough for a single room.")
	}
	// A month's bill says the same beneath it.
	if len(results) > 0 && leading(results).Estimate == nil && leading(results).Counted.Basis != "" {
		notes = append(notes, leading(results).Counted.Basis)
	}
	return notes
}
