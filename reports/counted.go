package reports

import (
	"fmt"

	"github.com/roomscope/roomscope/runs"
)

// describeCounts says which deployed results lack rooms, and how an hour follows from Cloudflare's count.
func describeCounts(results []runs.Result) (notes []string) {
	for _, result := range results {
		if counted := result.Counted; counted.Rooms > 0 && counted.Rooms < counted.Of {
			notes = append(notes, fmt.Sprintf("%s: %s counted. Its usage and costs are of those alone.",
				result.Name, counted.Describe()))
		}
	}
	// A month's bill says the same beneath it.
	if len(results) > 0 && leading(results).Estimate == nil && leading(results).Counted.Basis != "" {
		notes = append(notes, leading(results).Counted.Basis)
	}
	return notes
}
