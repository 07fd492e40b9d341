package runs

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"

	"github.com/roomscope/roomscope/internal/format"
)

const journalFile = "journal.jsonl"

// Journal takes rooms and findings as they finish, so that a long run need not
// hold them and a killed one does not lose them. It is safe for concurrent use.
type Journal struct {
	dir   string
	mutex sync.Mutex
	file  *os.File
	err   error
	// unwritten holds the entries since err, so that a full disk costs the run no finding.
	// It is a pointer because Journal was released as a comparable type.
	unwritten *[]journalEntry
}

type journalEntry struct {
	Result  string   `json:"result,omitempty"`
	Room    *Room    `json:"room,omitempty"`
	Finding *Finding `json:"finding,omitempty"`
}

// StartJournal begins an empty journal in a run's folder.
func StartJournal(dir string) (*Journal, error) {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return nil, err
	}
	file, err := os.Create(filepath.Join(dir, journalFile))
	if err != nil {
		return nil, err
	}
	return &Journal{dir: dir, file: file, unwritten: new([]journalEntry)}, nil
}

// AddRoom records a finished room of the named result.
func (j *Journal) AddRoom(result string, room Room) {
	j.add(journalEntry{Result: result, Room: &room})
}

// AddFinding records a finding.
func (j *Journal) AddFinding(finding Finding) { j.add(journalEntry{Finding: &finding}) }

func (j *Journal) add(entry journalEntry) {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	if j.err == nil {
		j.err = format.WriteJSON(j.file, entry, "")
	}
	if j.err != nil {
		*j.unwritten = append(*j.unwritten, entry)
	}
}

// Replay adds the recorded rooms and findings to a run. It reports any earlier failure to record.
func (j *Journal) Replay(run *Run) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	err := replayJournal(j.dir, run)
	for _, entry := range *j.unwritten {
		entry.addTo(run)
	}
	return errors.Join(j.err, err)
}

// Close ends the journal, and leaves it in its folder.
func (j *Journal) Close() error { return j.file.Close() }

// Discard removes the journal, once run.json holds all of it.
func (j *Journal) Discard() error {
	return errors.Join(j.file.Close(), os.Remove(j.file.Name()))
}

// catchUp adds its journal to a run that has not ended, with the figures that follow from the rooms in it.
func catchUp(dir string, run *Run) error {
	err := replayJournal(dir, run)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for i := range run.Results {
		// Without its rooms a soak could not be told from a play, and was held to its rate.
		run.Results[i].KeptUp = nil
	}
	run.Derive()
	return err
}

func replayJournal(dir string, run *Run) error {
	file, err := os.Open(filepath.Join(dir, journalFile))
	if err != nil {
		return fmt.Errorf("journal: %w", err)
	}
	defer file.Close()
	run.Findings = nil
	for i := range run.Results {
		run.Results[i].RoomRows = nil
	}
	// A kill can cut the last line short, so the first that does not read is the end.
	decoder := json.NewDecoder(file)
	for {
		var entry journalEntry
		if decoder.Decode(&entry) != nil {
			break
		}
		entry.addTo(run)
	}
	return nil //nolint:nilerr // see above
}

func (e journalEntry) addTo(run *Run) {
	if e.Finding != nil {
		run.Findings = append(run.Findings, *e.Finding)
	}
	i := slices.IndexFunc(run.Results, func(result Result) bool { return result.Name == e.Result })
	if e.Room != nil && i >= 0 {
		run.Results[i].RoomRows = append(run.Results[i].RoomRows, *e.Room)
	}
}
