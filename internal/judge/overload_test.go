package judge

import (
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

func TestOnlyASharedObjectsLoadFollowsTheTraffic(t *testing.T) {
	use := func(class, shared, quantity string, count float64) estimator.Use {
		key := estimator.UseKey{Place: estimator.Place{Class: class}, Quantity: quantity, Shared: shared}
		return estimator.Use{UseKey: key, Play: []float64{0, count}}
	}
	// With 86,400 matches a day, a request in each match is one a second.
	judged := func(shards map[string]estimator.Shards, uses ...estimator.Use) Judgement {
		whole := estimator.Whole{
			Matches: 1, Marks: []float64{0, 60}, Objects: map[string]float64{"Room": 1}, Shards: shards, Uses: uses,
		}
		model := estimator.Measured{Whole: &whole, Players: 2, Seconds: 60}
		return Whole(model, estimator.Played{MatchesPerDay: 86_400, MatchSeconds: 60}, prices)
	}
	four := map[string]estimator.Shards{"Lobby": {Objects: 4, BusiestShare: 0.25}}
	for name, test := range map[string]struct {
		judgement Judgement
		severity  runs.Severity
		says      string
	}{
		"calls and messages add up": {
			judged(nil, use("Lobby", "a", "requests", 600), use("Lobby", "a", "messagesIn", 600)),
			runs.SeverityFail, "The average reaches that at 72,000 matches a day, and the peak at 24,000",
		},
		"the peak alone": {judged(nil, use("Lobby", "a", "requests", 400)), runs.SeverityWarning, "1,200 at a peak"},
		"under the peak": {judgement: judged(nil, use("Lobby", "a", "requests", 300))},
		"two objects":    {judgement: judged(nil, use("Lobby", "a", "requests", 300), use("Lobby", "b", "requests", 300))},
		"enough shards":  {judgement: judged(four, use("Lobby", "a", "requests", 1200))},
		"too few shards": {
			judged(four, use("Lobby", "", "requests", 8000)),
			runs.SeverityFail, "4 objects of Lobby that rooms share would get 2,000",
		},
		"a room's own":   {judgement: judged(nil, use("Room", "", "messagesIn", 50_000))},
		"a flooded room": {judged(nil, use("Room", "", "messagesIn", 90_000)), runs.SeverityWarning, "own Room gets 1,500"},
	} {
		expect(t, name, test.judgement, finding.ObjectOverloaded, test.says)
		for _, found := range test.judgement.Findings {
			if found.Severity != test.severity {
				t.Errorf("%s: %s, want %s", name, found.Severity, test.severity)
			}
		}
	}
}
