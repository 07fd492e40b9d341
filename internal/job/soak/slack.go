package soak

import "time"

// Slack is how long a room may stay awake after its last player, unless the user says otherwise.
func Slack(deployed bool) time.Duration {
	if deployed {
		return time.Minute
	}
	return 3 * time.Second
}
