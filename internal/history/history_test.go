package history

import (
	"bytes"
	"database/sql"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare"
)

// sample is the day in testdata/v1.sql.
var sample = Day{
	Date: time.Date(2026, time.November, 10, 0, 0, 0, 0, time.UTC), Final: true,
	Shared: Shared{
		Namespaces: map[string]Namespace{"ns": {"game", "Room", true, new(4096.0), nil}}, Workers: map[string]Worker{"game": {8, 9}},
		KVStoredBytes: 7, Missing: []estimator.Meter{estimator.MeterStored},
	},
	Rooms: []*RoomDay{{
		"ns", "o", "arena",
		cloudflare.Counts{
			AwakeSeconds: 1, GBSeconds: 2, CPUSeconds: 3, Requests: 4, Alarms: 5,
			HibernatedMessages: 6, AcceptedMessages: 7, MessagesOut: 8, RowsRead: 9, RowsWritten: 10,
			KVReadUnits: 11, KVWriteUnits: 12, KVDeletes: 13, MostConnections: 14, Sampled: true,
		},
		false, 15, 16, 17, Stretch{18, 19, 20}, Stretch{21, 22, 23},
	}},
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func database(t *testing.T, statements string) string {
	path := filepath.Join(t.TempDir(), "history.db")
	db, err := sql.Open("sqlite", path)
	must(t, err)
	_, err = db.Exec(statements)
	must(t, err)
	must(t, db.Close())
	return path
}

func version1(t *testing.T) string {
	statements, err := os.ReadFile("testdata/v1.sql")
	must(t, err)
	return string(statements)
}

func open(t *testing.T, path string) *File {
	file, err := Open(path)
	must(t, err)
	t.Cleanup(func() { must(t, file.Close()) })
	return file
}

func holdsOnlyTheSample(t *testing.T, file *File) {
	t.Helper()
	entries, err := file.Entries("acct")
	if err != nil || len(entries) != 1 {
		t.Fatalf("entries = %v, %v", entries, err)
	}
	day, err := file.Load(entries[0])
	must(t, err)
	if diff := cmp.Diff(&sample, day); diff != "" {
		t.Error(diff)
	}
}

func TestVersion1IsRead(t *testing.T) {
	file := open(t, database(t, version1(t)))
	holdsOnlyTheSample(t, file)
	if sent, err := file.WasSent("2026-10", "a@example.com"); !sent {
		t.Errorf("the send is lost: %v", err)
	}
}

func TestStoreIsRepeatableAndAtomic(t *testing.T) {
	file := open(t, filepath.Join(t.TempDir(), "new", "a #1 100%.db"))
	must(t, file.Store("acct", "", &sample))
	must(t, file.Store("acct", "", &sample))
	twice := &RoomDay{ObjectID: "twice"}
	if file.Store("acct", "", &Day{Date: sample.Date, Rooms: []*RoomDay{twice, twice}}) == nil {
		t.Error("a room was stored twice")
	}
	holdsOnlyTheSample(t, file)
}

func TestSendsAreByPeriodAndRecipient(t *testing.T) {
	file := open(t, filepath.Join(t.TempDir(), "history.db"))
	must(t, file.RecordSent("2026-10", "A@example.com"))
	must(t, file.RecordSent("2026-10", "A@example.com"))
	for send, want := range map[[2]string]bool{{"2026-10", "a@example.com"}: true, {"2026-11", "a@example.com"}: false, {"2026-10", "b@example.com"}: false} {
		if sent, err := file.WasSent(send[0], send[1]); err != nil || sent != want {
			t.Errorf("WasSent%v = %v, %v", send, sent, err)
		}
	}
}

func TestOtherFilesAreRefusedUntouched(t *testing.T) {
	text := filepath.Join(t.TempDir(), "notes.txt")
	must(t, os.WriteFile(text, []byte("not a database"), 0o600))
	for path, want := range map[string]string{
		text:                                   "name another file",
		database(t, "CREATE TABLE theirs (x)"): "not a Roomscope history",
		database(t, version1(t)+"PRAGMA user_version = 2;"): "use a newer Roomscope",
	} {
		before, err := os.ReadFile(path)
		must(t, err)
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("error = %v, want one with %q", err, want)
		}
		if after, _ := os.ReadFile(path); !bytes.Equal(before, after) {
			t.Errorf("%s: the file was changed", want)
		}
	}
}
