package e2e

import (
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// soakExample soaks the user's game briefly, with a kill of the runtime half-way.
func soakExample(u *user) {
	u.t.Helper()
	run := u.run("roomscope soak --scenario roomscope.yaml --project . --duration 3s --lanes 3 --json").healthy()
	equal(u.t, "awake-alone", run.Results[0].Checks["awake-alone"], runs.Clear)
	equal(u.t, "no-recovery", run.Results[0].Checks["no-recovery"], runs.Clear)
	equal(u.t, "refused", run.Results[0].Commands.Rejected, 0)
}

func TestTheFourExampleIsPlayedToTheEndWithLegalMoves(t *testing.T) {
	t.Parallel()
	const fewestMoves, mostMoves = 7, 42
	result := playExample(inExample(t, "four").timed(), "--duration 6s")
	completed, boards := int64(result.Matches.Completed), int64(len(result.RoomRows))
	usage := result.UsageByClass["Board"]

	between(t, "completed matches", completed, 1, 40)
	between(t, "moves", result.Commands.Acked, completed*fewestMoves, boards*mostMoves)
	equal(t, "messages", usage.MessagesIn, float64(result.Commands.Sent))
	equal(t, "the checks", result.Checks["invariant-broken"], runs.Clear)
	between(t, "awake share", usage.AwakeSeconds/(float64(boards)*result.Matches.Seconds), 0, 0.5)
}

func TestTheFourExampleSurvivesASoak(t *testing.T) {
	t.Parallel()
	soakExample(inExample(t, "four").timed())
}

func TestTheNotesExampleKeepsEveryWordOfTheRealYjsClient(t *testing.T) {
	t.Parallel()
	const rooms, wordsInMatch = 2, 3 * 10
	u := inExample(t, "notes").timed()
	installPackages(u)
	result := playExample(u, "--duration 7s")
	completed := int64(result.Matches.Completed)

	between(t, "completed matches", completed, 1, 3*rooms)
	between(t, "words", result.Commands.Acked, completed*wordsInMatch, (completed+rooms)*wordsInMatch)
	equal(t, "words that were not timed", result.Commands.Untimed, 0)
	equal(t, "the check", result.Checks["invariant-broken"], runs.Clear)
	words, joins := float64(result.Commands.Sent), float64(result.Joins.OK)
	between(t, "rows: the words, and alarms", result.UsageByClass["Note"].RowsWritten, words, words+4*joins)
}

func TestTheNotesExampleSurvivesASoak(t *testing.T) {
	t.Parallel()
	u := inExample(t, "notes").timed()
	installPackages(u)
	soakExample(u)
}
