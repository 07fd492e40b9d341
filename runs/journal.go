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
)

const journalFile = "journal.jsonl"

// Journal takes rooms and findings as they finish, so that a long run need not
// hold them and a killed one does not lose them. It is safe for concurrent use.
type Journal struct {
	dir   string
	mutex sync.Mutex
	file  *os.File
	err   error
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
	return &Journal{dir: dir, file: file}, nil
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
		j.err = json.NewEncoder(j.file).Encode(entry)
	}
}

// Replay adds the recorded rooms and findings to a run. It reports any earlier failure to record.
func (j *Journal) Replay(run *Run) error {
	j.mutex.Lock()
	defer j.mutex.Unlock()
	return errors.Join(j.err, replayJournal(j.dir, run))
}

// Discard removes the journal, once run.json holds all of it.
func (j *Journal) Discard() error {
	return errors.Join(j.file.Close(), os.Remove(j.file.Name()))
}

func replayJournal(dir string, run *Run) error {
	file, err := os.Open(filepath.Join(dir, journalFile))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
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
		if entry.Finding != nil {
			run.Findings = append(run.Findings, *entry.Finding)
		}
		i := slices.IndexFunc(run.Results, func(result Result) bool { return result.Name == entry.Result })
		if entry.Room != nil && i >= 0 {
			run.Results[i].RoomRows = append(run.Results[i].RoomRows, *entry.Room)
		}
	}
	return nil //nolint:nilerr // see above
}
