package e2e

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// playHeavy plays a minute of one player, whose messages say what testdata/heavy is to keep.
func playHeavy(t *testing.T, actions string, flags ...string) priced {
	t.Helper()
	const game = "path: /{room}\nplayers: 1\nlinger: 1s\nmatch: {length: 1m, perDay: 10}\nactions: "
	return playPriced(newUser(t).timed(), "heavy", game+actions, flags...)
}

func TestARoomThatCrossesTheLimitOnMemoryStopsTheMatch(t *testing.T) {
	t.Parallel()
	p := playHeavy(t, "{send: {kind: buffer, mb: 5}, rate: 1/s}", "--seed", "7")
	p.finds("limit-crossed", "bill-in-doubt")
	equal(t, "verdict", p.run.Verdict, runs.Fail)
	found := findingOf(t, p.run, "limit-crossed")
	contains(t, found.Message, "A room's memory crossed", "128 MB at 2", "Cap each list")
	contains(t, found.Replay, "roomscope play", "--seed 7 --trace")
	between(t, "the seconds that were played", p.PerMatch.Seconds, 24, 40)
	near(t, "the messages of a whole match", p.Estimate.Match.Usage.MessagesIn, 60)
}

func TestARoomsMemoryIsWhatItKeeps(t *testing.T) {
	t.Parallel()
	// A list of three, of which each is an array, a string or a buffer of 10 MB, and 20 MB that all rooms share.
	// Any half minute makes more garbage than the limit.
	p := playHeavy(t, `
  - {send: {kind: array, mb: 10, keep: 3}, rate: 1/3s}
  - {send: {kind: string, mb: 10, keep: 3}, rate: 1/3s}
  - {send: {kind: buffer, mb: 10, keep: 3}, rate: 1/3s}
  - {send: {kind: array, mb: 20, keep: 1, in: module}, rate: 1/3s}`)
	p.finds()
	equal(t, "limit-crossed", p.Checks["limit-crossed"], runs.Clear)
	// Close enough to show it if the meter's own weight changes.
	between(t, "roomMemoryMb", p.RoomMemoryMB, 49.5, 50.7)
}

func TestGrowingMemoryWarnsOnlyIfItWouldCrossSoon(t *testing.T) {
	t.Parallel()
	t.Run("within two matches", func(t *testing.T) {
		t.Parallel()
		p := playHeavy(t, "{send: {kind: buffer, mb: 3}, rate: 1/2s}")
		found := findingOf(t, p.run, "limit-crossed")
		equal(t, "severity", found.Severity, runs.SeverityWarning)
		contains(t, found.Message, "still growing", "at about 8")
	})
	t.Run("after four", func(t *testing.T) {
		t.Parallel()
		playHeavy(t, "{send: {kind: buffer, mb: 1}, rate: 1/2s}").finds()
	})
}
