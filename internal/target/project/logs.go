package project

import (
	"cmp"
	"slices"

	"github.com/roomscope/roomscope/internal/target/meter"
)

// observability is the config's key of that name. What logs says takes the place of what stands above it.
type observability struct {
	Enabled *bool
	Rate    *float64 `json:"head_sampling_rate" toml:"head_sampling_rate"`
	Logs    struct {
		Enabled     *bool
		Rate        *float64 `json:"head_sampling_rate" toml:"head_sampling_rate"`
		Invocations *bool    `json:"invocation_logs" toml:"invocation_logs"`
		// Persist is false when logs only go on to another service.
		Persist *bool
	}
	Traces struct{ Enabled bool }
}

// addLogs tells the meter which of a Worker's logs Cloudflare would take in.
func (p *Project) addLogs(c *config) error {
	all, logs := c.Observability, c.Observability.Logs
	rate := *cmp.Or(logs.Rate, all.Rate, new(1.0))
	if inRange := rate >= 0 && rate <= 1; !inRange {
		return c.errorAt("head_sampling_rate", "head_sampling_rate is %g; it must be from 0 to 1", rate)
	}
	settings := meter.Settings{OutboundBlocked: !p.config.AllowOutbound}
	if *cmp.Or(logs.Enabled, all.Enabled, new(false)) && *cmp.Or(logs.Persist, new(true)) {
		settings.LogShare = rate
		settings.InvocationLogs = *cmp.Or(logs.Invocations, new(true))
	}
	p.metering = append(p.metering, settings)
	p.noteUnmetered(c)
	return nil
}

// noteUnmetered lists the other ways to watch a Worker, which Cloudflare bills too.
func (p *Project) noteUnmetered(c *config) {
	note := func(name string) {
		if !slices.Contains(p.Unmetered, name) {
			p.Unmetered = append(p.Unmetered, name)
		}
	}
	if c.Observability.Traces.Enabled {
		note("traces")
	}
	if c.Logpush {
		note("Logpush")
	}
	for _, consumer := range c.TailConsumers {
		note("the Tail Worker " + consumer.Service)
	}
}
