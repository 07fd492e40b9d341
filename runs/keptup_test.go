package runs

import (
	"fmt"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func TestARoomKeepsUpWithTheRatesThatItMeansToKeep(t *testing.T) {
	for name, test := range map[string]struct {
		ticks, frames, askedFrames, cpuPercent float64
		want                                   string
	}{
		"fewer frames by design":     {60, 20, 0, 5, "true"},
		"at its patch rate":          {60, 20, 20, 95, "true"},
		"below its patch rate":       {60, 15, 20, 5, "false"},
		"batching its ticks":         {60, 20, 60, 5, "false"},
		"behind with its ticks":      {50, 20, 0, 5, "false"},
		"busy, and nothing was said": {60, 20, 0, 95, "unknown"},
		"busy, with every frame":     {60, 60, 0, 95, "true"},
	} {
		result := Result{Runtime: &Runtime{CPUPercent: test.cpuPercent}}
		result.TicksPerSecond = &Rate{Asked: 60, Median: test.ticks}
		result.FramesPerSecond = &Rate{Asked: test.askedFrames, Median: test.frames}
		result.Derive(estimator.ListPrices())
		got := "unknown"
		if result.KeptUp != nil {
			got = fmt.Sprint(*result.KeptUp)
		}
		if got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}
