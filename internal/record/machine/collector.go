package machine

import (
	"os"
	"runtime/debug"
	"runtime/metrics"
)

// A large swarm's heap is mostly compression history, which Go would leave as much room again for.
// Too little room is no better: each collection delays the players.
const (
	leastHeadroomBytes   = 32 << 20
	leastHeadroomPercent = 25
	usualHeadroomPercent = 100
)

// FitHeadroom sets when the collector next runs, unless the user has.
func FitHeadroom() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/gogc:percent"}}
	metrics.Read(live)
	const step = 25
	percent := 100 * leastHeadroomBytes / max(1, live[0].Value.Uint64()) / step * step
	// Setting it stops the world, so it moves only in steps.
	percent = min(max(percent, leastHeadroomPercent), usualHeadroomPercent)
	if percent != live[1].Value.Uint64() {
		debug.SetGCPercent(int(percent))
	}
}
