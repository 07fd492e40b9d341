package estimator

import "fmt"

// CountedSplit says how Cloudflare's count of a game that does not end by itself was divided into Once and PerSecond.
func (m Measured) CountedSplit() string {
	return fmt.Sprintf("That count has no phases. Each player's connection is set apart, and so is time awake beyond "+
		"the %s of play. All else is taken to be play, which errs high by whatever setting up and leaving used.",
		length(m.Seconds))
}

// countedBasis says how a month follows from Cloudflare's count.
func (m Measured) countedBasis() string {
	if m.EndsByItself {
		return fmt.Sprintf("A match is what Cloudflare counted of a completed one, at the %s that the scenario's "+
			"players needed.", length(m.Seconds))
	}
	return "The month is a straight line from Cloudflare's count. " + m.CountedSplit()
}
