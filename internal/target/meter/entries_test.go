package meter

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/internal/redact"
)

// codeWith is a game's code that has only these words, and one line for each place.
type codeWith []string

func (c codeWith) Mentions(word string) bool { return slices.Contains(c, word) }

func (codeWith) LineOf(_ int, positions []Position) (string, int) {
	return "game.js", positions[0].Line
}

func TestRoutesLoseTheirValues(t *testing.T) {
	known := newTotals().objects
	known.setName(&Object{ID: "1"}, "den")
	for path, want := range map[string]string{
		"":                       "",
		"rooms/":                 "rooms/",
		"rooms/den":              "rooms/:id",
		"rooms/ABCD/join":        "rooms/:id/join",
		"rooms/42/join/alice":    "rooms/:id/join/:id",
		"api/v2/high-scores":     "api/v2/high-scores",
		"ws/room-1":              "ws/:id",
		"den/join":               ":id/join",
		"quiet-otter":            ":id",
		"rooms/a%20b":            "rooms/:id",
		"rooms/1/2/3/4/5/6/7/8/": "rooms/:id/:id/:id/:id/:id/:id/:id",
	} {
		if got := foldPath(path, codeWith{"rooms", "join", "api", "v", "high", "scores"}, known); got != want {
			t.Errorf("%q is folded to %q, want %q", path, got, want)
		}
	}
}

func TestEntriesAreBoundedAndLoseNoUsage(t *testing.T) {
	const rows = 3 * mostEntries
	var all batch
	for i := range rows {
		row := entryReport{What: fmt.Sprint("SELECT * FROM t", i), Cause: fmt.Sprintf(`message "m%d"`, i)}
		row.Counts.RowsRead = 2
		all.Objects = append(all.Objects, report{Class: "Room", ID: fmt.Sprint(i), Entries: []entryReport{row}})
	}
	e := newEntries()
	e.addBatch(0, all, objects{})

	var read float64
	whats, causes := map[string]bool{}, map[string]bool{}
	for _, entry := range e.list.all {
		read += entry.Usage.RowsRead
		whats[entry.What] = true
		causes[entry.Cause] = true
	}
	if read != 2*rows || len(e.list.all) != 2*mostEntries+1 || len(whats) != mostWhats+1 || len(causes) != mostCauses+2 {
		t.Errorf("%v rows in %d entries, with %d whats and %d causes", read, len(e.list.all), len(whats), len(causes))
	}
}

func TestHidingSecretsJoinsEntriesAndSparesStatements(t *testing.T) {
	const statement = "SELECT value FROM settings WHERE key=?"
	var secrets redact.List
	secrets.Add("swordfish", "opensesame")
	hidden := Reword([]Entry{
		{Account: Account{What: statement, Cause: `message "swordfish"`}, Wakes: 1},
		{Account: Account{What: statement, Cause: `message "opensesame"`}, Wakes: 2},
	}, secrets.Known)
	if len(hidden) != 1 || hidden[0].Wakes != 3 || hidden[0].What != statement ||
		!strings.Contains(hidden[0].Cause, redact.Hidden) {
		t.Errorf("%+v", hidden)
	}
}
