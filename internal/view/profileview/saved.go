// Package profileview opens the profiles of saved runs.
package profileview

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/google/pprof/profile"

	"github.com/roomscope/roomscope/internal/view/curve"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// Opened is a profile, with what its run knows of it. Saved is nil for a file by itself.
type Opened struct {
	profiles.Taken
	Profile *profile.Profile
	Result  string
	Saved   *runs.Profile
}

// Folded is the same profile as a person reads it, with the meter's frames folded away.
func (o Opened) Folded() Opened {
	o.Profile = profiles.FoldMeter(o.Profile)
	o.Summary = profiles.Top(o.Profile)
	return o
}

// Open reads a profile's file, or a run's profile: that of the named result, or else the one with the most players.
func Open(path, result string) (Opened, error) {
	if info, err := os.Stat(path); err != nil || !info.IsDir() && filepath.Base(path) != "run.json" {
		if result != "" {
			return Opened{}, errors.New("--result needs a run, not a profile's file")
		}
		parsed, err := profiles.Read(path)
		if err != nil {
			return Opened{}, err
		}
		return Opened{Taken: profiles.Taken{Summary: profiles.Top(parsed)}, Profile: parsed}, nil
	}
	run, err := runs.Read(path)
	if err != nil {
		return Opened{}, err
	}
	return OpenInRun(runs.Dir(path), run, result)
}

// OpenInRun is Open for a run that has been read.
func OpenInRun(dir string, run *runs.Run, result string) (Opened, error) {
	var chosen *runs.Result
	var names []string
	for _, candidate := range run.Results {
		if len(candidate.Profiles) == 0 {
			continue
		}
		names = append(names, candidate.Name)
		if candidate.Name == result || result == "" && (chosen == nil || candidate.Profiles[0].Players > chosen.Profiles[0].Players) {
			chosen = &candidate
		}
	}
	switch {
	case len(names) == 0:
		return Opened{}, fmt.Errorf("%s has no profile; run it again with --profile cpu", dir)
	case chosen == nil:
		return Opened{}, fmt.Errorf("%s has no profile of %q; choose from %q", dir, result, names)
	}
	return openResult(dir, *chosen)
}

// openResult merges the profiles of a result's repeats.
func openResult(dir string, result runs.Result) (Opened, error) {
	opened := Opened{Result: result.Name, Saved: together(result.Profiles)}
	var parts []*profile.Profile
	for _, saved := range result.Profiles {
		if !filepath.IsLocal(saved.File) {
			return opened, fmt.Errorf("the run names a profile outside its folder: %q", saved.File)
		}
		part, err := profiles.Read(filepath.Join(dir, saved.File))
		if err != nil {
			return opened, err
		}
		parts = append(parts, part)
		opened.Ticks += saved.Ticks
		opened.Players = saved.Players
		if saved.CPUMsPerTick != nil {
			opened.CPUMsPerTick += *saved.CPUMsPerTick / float64(len(result.Profiles))
		}
	}
	var err error
	if opened.Profile, err = profile.Merge(parts); err == nil {
		opened.Summary = profiles.Top(opened.Profile)
	}
	return opened, err
}

// Sweep is the CPU profiles of one room at several sizes.
type Sweep struct {
	Taken []profiles.Taken
	// Largest names the result with the most players.
	Largest string

	shape   runs.Shape
	players int
}

// Sweeps groups a run's CPU profiles by the shape of their rooms.
func Sweeps(dir string, results []runs.Result) (sweeps []Sweep) {
	for _, result := range results {
		if len(result.Profiles) == 0 || result.Profiles[0].Kind != "cpu" {
			continue
		}
		opened, err := openResult(dir, result)
		if err != nil {
			continue
		}
		shape := curve.Shape(result)
		// Commands are cheap beside a tick, but over two a second for each player they make a sweep of their own.
		if played := result.Shape; played != nil && played.CPS > 2*float64(played.Players) {
			shape.CPS = played.CPS
		}
		i := slices.IndexFunc(sweeps, func(sweep Sweep) bool { return sweep.shape == shape })
		if i < 0 {
			i, sweeps = len(sweeps), append(sweeps, Sweep{shape: shape})
		}
		sweeps[i].Taken = append(sweeps[i].Taken, opened.Taken)
		if opened.Players > sweeps[i].players {
			sweeps[i].Largest, sweeps[i].players = result.Name, opened.Players
		}
	}
	return sweeps
}

// Flame returns the flame graph of a run's largest profiled room, and that result's name. It is nil if the run has none that can be read.
func Flame(dir string, run *runs.Run) (string, *profiles.Frame) {
	opened, err := OpenInRun(dir, run, "")
	if err != nil {
		return "", nil
	}
	return opened.Result, withUnsampled(profiles.Flame(opened.Folded().Profile), *opened.Saved)
}
