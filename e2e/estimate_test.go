package e2e

import (
	"encoding/json"
	"path/filepath"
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

func TestAWholeMatchHasWhatTheWindowIsTooShortFor(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	// The bench saves every 5 s and has an alarm 30 s ahead: a window of a second holds neither.
	u.write("s.yaml", `protocol: tickflare
path: /rooms/{room}?player={player}
players: 2
duration: 1s
onOpen: {send: {type: setup, units: 1, rate: 10}}
actions: {send: {type: move}, rate: 2/s}
match: {length: 100s, perDay: 500}
`)
	result := u.run("roomscope play s.yaml --json --out run --match-time 2m").saved().Results[0]

	estimate := decoded[estimator.Estimate](u.run("roomscope estimate --run run --json").exits(0))
	match := estimate.Match.Usage
	equal(t, "monthlyUsd", *result.MonthlyUSD, estimate.UnroundedUSD)
	near(t, "awake", match.AwakeSeconds, 100)
	near(t, "messages", match.MessagesIn, 2*2*100)
	between(t, "rows: 20 saves, 3 alarms and the set-up", match.RowsWritten, 22, 32)
	near(t, "requests: 3 alarms and 2 joins", match.Requests, 5)

	longer := decoded[estimator.Estimate](u.run("roomscope estimate --run run --json --match-length 30m").exits(0))
	contains(t, longer.Basis, "is fitted")
	near(t, "awake in 30 minutes", longer.Match.Usage.AwakeSeconds, 1800)
	near(t, "messages in 30 minutes", longer.Match.Usage.MessagesIn, 2*2*1800)
}

func TestARunOfTheFirstReleaseKeepsItsVerdictAndIsPriced(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	saved, _ := filepath.Abs("../runs/testdata/format1/measure.json")
	u.run("roomscope report", saved).exits(0).says("PASS")

	const line = "roomscope estimate --json --matches-per-day 500 --match-length 30m --run"
	estimate := decoded[estimator.Estimate](u.run(line, saved, "--result", "50 players").exits(0))
	// Its room of 50 players is always awake, gets 50 messages a second, saves every 5 s and has an alarm every 30 s.
	const matches = 500 * daysInMonth
	want := month{
		joins: 50 * matches, messages: 50 * 1800 * matches, otherRequests: 60 * matches, heldSeconds: 1800 * matches,
	}
	near(t, "the month", estimate.UnroundedUSD, want.usd())
	near(t, "alarms in a match", estimate.Match.Usage.Alarms, 60)
	near(t, "rows in a match", estimate.Match.Usage.RowsWritten, 6+360+60)
	contains(t, estimate.Basis, "No whole match was played")
}
