package cloudflaretest

import (
	"net/http"
	"strings"
	"time"
)

// The Free plan's limits for a day. They are written out, so that a wrong price list cannot hide behind them.
const (
	freeRequests    = 100_000
	freeGBSeconds   = 13_000
	freeRowsWritten = 100_000
	freeRowsRead    = 5_000_000
)

// turnsAway answers a visit that Cloudflare would not let through to a room, and reports whether it did.
func (p *Platform) turnsAway(w http.ResponseWriter, r *http.Request) bool {
	agent := r.UserAgent()
	switch {
	case agent == "" || strings.HasPrefix(agent, "Go-http-client"):
		// The browser check refuses a visitor with no User-Agent, or with one that bots commonly have.
		http.Error(w, "error code: 1010", http.StatusForbidden)
	case !p.options.FreePlan:
		return false
	case p.usedToday(Workers, "requests") >= freeRequests:
		http.Error(w, "error code: 1027", http.StatusTooManyRequests)
	case r.Header.Get("Upgrade") != "" && p.roomsAreSpent():
		// The call to the room throws, and all that a player sees is that the Worker did.
		http.Error(w, "error code: 1101", http.StatusInternalServerError)
	default:
		return false
	}
	return true
}

func (p *Platform) roomsAreSpent() bool {
	return p.usedToday(Invocations, "requests") >= freeRequests ||
		p.usedToday(Periodic, "duration") >= freeGBSeconds ||
		p.usedToday(Periodic, "rowsWritten") >= freeRowsWritten ||
		p.usedToday(Periodic, "rowsRead") >= freeRowsRead
}

// usedToday adds up a figure for the whole account since 00:00 UTC.
func (s *Server) usedToday(dataset, figure string) (sum float64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	midnight := s.now().Truncate(24 * time.Hour)
	for _, row := range s.rows[dataset] {
		if !row.Time.Before(midnight) {
			sum += row.Values[figure]
		}
	}
	return sum
}
