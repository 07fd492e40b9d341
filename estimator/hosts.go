package estimator

import (
	"math"
	"slices"
)

// DefaultPeak is how many times the average the busiest hour has.
const DefaultPeak = 3

// Host is another way to host the same players, sized for their peak.
type Host struct {
	Name string  `json:"name"`
	USD  float64 `json:"usd"`
	// It is cheaper than Cloudflare from nothing up to CheaperUpTo matches a day, and at every size from CheaperFrom on.
	CheaperUpTo *float64 `json:"cheaperUpTo,omitempty"`
	CheaperFrom *float64 `json:"cheaperFrom,omitempty"`
}

// CurvePoint is the monthly bill at one size, with the other hosts' in the order of Estimate.Hosts.
type CurvePoint struct {
	MatchesPerDay float64   `json:"matchesPerDay"`
	TotalUSD      float64   `json:"totalUsd"`
	HostsUSD      []float64 `json:"hostsUsd"`
}

const (
	playersOnServer  = 750
	hostsAssumptions = "Other hosts are at November 2026 prices, as Tickflare's guide gives them, with 750 players on a 2-vCPU server."
)

func servers(usdEach float64) func(float64) float64 {
	return func(players float64) float64 { return usdEach * max(1, math.Ceil(players/playersOnServer)) }
}

func photon(players float64) float64 {
	for _, tier := range [][2]float64{{100, 0}, {500, 125}, {1000, 250}, {2000, 500}} {
		if players <= tier[0] {
			return tier[1]
		}
	}
	return max(1000, 0.5*players)
}

var hosts = []struct {
	name string
	usd  func(peakPlayers float64) float64
}{
	{"Rented server at $7", servers(7)}, {"Rented server at $24", servers(24)}, {"Colyseus Cloud", servers(15)}, {"Photon Fusion", photon},
}

// sizes steps evenly on a log scale.
func sizes(least, most float64, count int) []float64 {
	steps := make([]float64, count)
	for i := range steps {
		steps[i] = least * math.Pow(most/least, float64(i)/float64(count-1))
	}
	return steps
}

// compareHosts takes the peak players at one match a day.
func (p Prices) compareHosts(e *Estimate, month monthAt, peakPlayers, matchesPerDay float64) {
	bill := func(matches float64) float64 { return p.Bill(month(matches)).TotalUSD }
	// Both sides rise in steps, so they can cross many times; this looks at every 3%.
	tried := sizes(0.1, 1e8, 700)
	bills := make([]float64, len(tried))
	for i, matches := range tried {
		bills[i] = bill(matches)
	}
	for _, other := range hosts {
		host := Host{Name: other.name, USD: other.usd(peakPlayers * matchesPerDay)}
		cheaper := func(matches float64) bool { return other.usd(peakPlayers*matches) < bill(matches) }
		wins := make([]bool, len(tried))
		for i, matches := range tried {
			wins[i] = other.usd(peakPlayers*matches) < bills[i]
		}
		if first := slices.Index(wins, false); first < 0 {
			host.CheaperFrom = new(0.0)
		} else if first > 0 {
			host.CheaperUpTo = new(math.Floor(boundary(tried[first-1], tried[first], func(matches float64) bool { return !cheaper(matches) })))
		}
		slices.Reverse(wins)
		if fromEnd := slices.Index(wins, false); fromEnd > 0 {
			last := len(tried) - 1 - fromEnd
			host.CheaperFrom = new(math.Ceil(boundary(tried[last], tried[last+1], cheaper)))
		}
		e.Hosts = append(e.Hosts, host)
	}
	for _, matches := range sizes(max(matchesPerDay, 1)/100, max(matchesPerDay, 1)*100, 81) {
		point := CurvePoint{MatchesPerDay: matches, TotalUSD: bill(matches)}
		for _, other := range hosts {
			point.HostsUSD = append(point.HostsUSD, other.usd(peakPlayers*matches))
		}
		e.Curve = append(e.Curve, point)
	}
}
