package runs

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/roomscope/roomscope/internal/format"
)

const (
	runFile     = "run.json"
	maxRunBytes = 256 << 20
)

// Dir returns the folder of a run that is named by its folder or by its run.json.
func Dir(path string) string {
	if info, err := os.Stat(path); err == nil && !info.IsDir() {
		return filepath.Dir(path)
	}
	return path
}

// Read opens a run, given its folder or its run.json. For a run that is still
// going, or was killed, it adds what the journal holds.
func Read(path string) (*Run, error) {
	file := path
	if Dir(path) == path {
		file = filepath.Join(path, runFile)
	}
	data, err := readBounded(file)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("%s holds no saved run; name a run's folder, such as one in .roomscope/runs", path)
	} else if err != nil {
		return nil, err
	}
	run, err := decode(data)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	if filepath.Base(file) == runFile && run.Verdict == Interrupted {
		err = catchUp(filepath.Dir(file), run)
	}
	return run, err
}

func readBounded(path string) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data, err := io.ReadAll(io.LimitReader(file, maxRunBytes+1))
	if len(data) > maxRunBytes {
		return nil, fmt.Errorf("%s is larger than the %d MiB that a run may be", path, maxRunBytes>>20)
	}
	return data, err
}

func decode(data []byte) (*Run, error) {
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	var header struct {
		Format int `json:"format"`
	}
	switch err := json.Unmarshal(data, &header); {
	case err != nil:
		return nil, fmt.Errorf("not a saved run, or a damaged one: %w", err)
	case header.Format < 1:
		return nil, errors.New(`not a saved run: it has no "format"`)
	case header.Format > Format:
		return nil, fmt.Errorf("format %d is newer than this Roomscope, which reads up to %d; upgrade it", header.Format, Format)
	}
	var run Run
	if err := json.Unmarshal(data, &run); err != nil {
		return nil, fmt.Errorf("damaged run: %w", err)
	}
	if err := run.PriceList().Check(); err != nil {
		return nil, fmt.Errorf("damaged run: prices: %w", err)
	}
	return &run, nil
}

// Encode writes the run as run.json holds it.
func (r *Run) Encode(w io.Writer) error {
	listed := *r
	listed.Results = append([]Result{}, r.Results...)
	listed.Findings = append([]Finding{}, r.Findings...)
	return format.WriteJSON(w, listed, "  ")
}

// Write replaces run.json in a folder atomically.
func Write(dir string, run *Run) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	file, err := os.CreateTemp(dir, ".run-*.json")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(run.Encode(file), file.Chmod(0o644), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), filepath.Join(dir, runFile))
}
