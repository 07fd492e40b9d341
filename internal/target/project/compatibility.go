package project

import (
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// nodeCompatSince is the date from which nodejs_compat is the default.
const nodeCompatSince = "2026-08-04"

// latestDate is the last compatibility date that workerd takes: that of its
// release, or today's if that is earlier.
func latestDate() string {
	release := strings.Split(workerd.Version, ".")[1]
	return min(release[:4]+"-"+release[4:6]+"-"+release[6:], time.Now().UTC().Format(time.DateOnly))
}

func (p *Project) setCompatibility(c *config) error {
	date, latest := c.CompatibilityDate, latestDate()
	if date == "" {
		p.warn("%s has no compatibility_date, so %s is used", c.path, latest)
		date = latest
	}
	if _, err := time.Parse(time.DateOnly, date); err != nil {
		return c.errorAt("compatibility_date", "compatibility_date must be a date written like %s", latest)
	}
	if date > latest {
		p.warn("compatibility_date %s is later than this workerd supports, so %s is used", date, latest)
		date = latest
	}
	if slices.Contains(c.CompatibilityFlags, "python_workers") {
		// workerd would download Python, even with outbound requests off.
		return c.errorAt("python_workers", noPython)
	}
	p.worker.CompatibilityDate = date
	p.worker.CompatibilityFlags = slices.Compact(slices.Sorted(slices.Values(c.CompatibilityFlags)))
	if date >= nodeCompatSince {
		// workerd would print a complaint that looks like the Worker's own output.
		p.worker.CompatibilityFlags = slices.DeleteFunc(p.worker.CompatibilityFlags, func(flag string) bool { return flag == "nodejs_compat" })
	}
	return nil
}

func (p *Project) hasFlag(flag string) bool {
	return slices.Contains(p.worker.CompatibilityFlags, flag)
}

// hasFeature reports whether a flag is set, or is on by default since a date and not turned off.
func (p *Project) hasFeature(on, off, since string) bool {
	return p.hasFlag(on) || p.worker.CompatibilityDate >= since && !p.hasFlag(off)
}

func (p *Project) hasNodeCompat() bool {
	return p.hasFeature("nodejs_compat", "no_nodejs_compat", nodeCompatSince) || p.hasFlag("nodejs_compat_v2")
}

func (p *Project) hasNavigator() bool {
	return p.hasFeature("global_navigator", "no_global_navigator", "2022-03-21")
}

// LeavesClosesToRooms reports whether the runtime does not answer a player's close frame by itself.
func (p *Project) LeavesClosesToRooms() bool {
	return !p.hasFeature("web_socket_auto_reply_to_close", "web_socket_manual_reply_to_close", "2026-04-07")
}
