package e2e

import (
	"encoding/json"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func decoded[T any](o *outcome) (value T) {
	o.t.Helper()
	if err := json.Unmarshal(o.stdout.Bytes(), &value); err != nil {
		o.t.Fatalf("%v in %.500s\n%s", err, o.stdout.String(), o.stderr.String())
	}
	return value
}

func TestEstimateFromAShapeAPresetOrUsage(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("month.yaml", "requests: 1,500,000\nawakeSeconds: '1M'\n")
	u.write("prices.yaml", "asOf: 2030-01\nmeters: {requests: {usd: 1}}\n")
	for line, total := range map[string]float64{
		"--mode lockstep --matches-per-day 500 --players 8 --match-length 30m --messages-per-minute 12 --alarm-every 0": 56.05,
		"--preset rts --turn-clock players":       20.65,
		"--usage month.yaml":                      5.15,
		"--usage month.yaml --prices prices.yaml": 6,
	} {
		equal(t, line, decoded[estimator.Estimate](u.run("roomscope estimate --json "+line).exits(0)).TotalUSD, total)
	}
	for _, preset := range []string{"rts", "card-game", "arena", "co-op", "auto-battler", "persistent-world"} {
		u.run("roomscope estimate --preset", preset).exits(0).says("The bill", "Free plan", "Not priced")
	}
}

func TestEstimateNamesTheBadField(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.write("negative.yaml", "requests: 1\nrowsRead: -4\n")
	u.write("comma.yaml", "requests: 1,5\n")
	for line, message := range map[string]string{
		"--preset rts --players -1":           "--players is -1",
		"--preset rts --match-length 0":       "--match-length is 0",
		"--preset rts --matches-per-day inf":  "--matches-per-day \"inf\" is not a number",
		"--preset arena --turn-clock players": "--turn-clock does not go with --mode sync",
		"--preset rts --mode turn":            "--mode \"turn\" is unknown",
		"--usage comma.yaml --players 2":      "--players does not go with --usage",
		"--usage comma.yaml":                  "comma.yaml:1:11: requests \"1,5\" is ambiguous",
		"--usage negative.yaml":               "negative.yaml:2:11: rowsRead is -4",
		"--mode sync":                         "needs --matches-per-day",
	} {
		u.run("roomscope estimate " + line).exits(2).says(message)
	}
}

func TestAShortRunPredictsALongMatch(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	// The bench saves every 5 s and has an alarm 30 s ahead: 12 s holds two of the one and none of the other.
	u.write("s.yaml", "protocol: tickflare\npath: /rooms/{room}?player={player}\nrooms: 2\nplayers: 2\nduration: 12s\n"+
		"onOpen: {send: {type: setup, units: 1, rate: 10}}\nactions: {send: {type: move}, rate: 2/s}\nmatch: {length: 30m, perDay: 500}\n")
	result := u.run("roomscope play s.yaml --json --out run").saved().Results[0]

	estimate := decoded[estimator.Estimate](u.run("roomscope estimate --run run --json").exits(0))
	match := estimate.Match.Usage
	equal(t, "monthlyUsd", *result.MonthlyUSD, estimate.UnroundedUSD)
	between(t, "awake", match.AwakeSeconds, 1790, 1830)
	between(t, "messages", match.MessagesIn, 6900, 7500)
	between(t, "rows: 360 saves, 60 alarms and the set-up", match.RowsWritten, 390, 470)
	between(t, "requests: 60 alarms and 2 joins", match.Requests, 55, 66)
	u.run("roomscope estimate --run run --match-length 1m").exits(0).says("under three periods of BenchRoom's alarm")
}
