package project

import (
	"time"

	"github.com/roomscope/roomscope/internal/target/meter"
)

// mostCPUMs is as far as Cloudflare lets a config raise the limit.
const mostCPUMs = 300_000

// addCPULimit tells the meter of the Worker that is being loaded how much CPU one event may use.
func (p *Project) addCPULimit(c *config) error {
	limit := meter.UsualCPULimit
	if ms := c.Limits.CPUMs; ms != nil {
		if inRange := *ms >= 1 && *ms <= mostCPUMs; inRange {
			limit = time.Duration(*ms) * time.Millisecond
		} else {
			p.warn("limits.cpu_ms is %g, and Cloudflare takes from 1 to %d, so %s is assumed", *ms, mostCPUMs, limit)
		}
	}
	p.metering[len(p.metering)-1].CPULimitMs = limit.Milliseconds()
	p.CPULimit = max(p.CPULimit, limit)
	return nil
}
