package job

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/record/runfolder"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// Merger joins shards into the run that one machine would have made.
type Merger struct {
	// Dir is the merged run's folder.
	Dir    string
	prices *estimator.Prices
	hooks  Hooks
}

// NewMerger saves in out, or in a new folder if that is empty. With nil prices, it uses the shards' own.
// Of the hooks it uses Files, and the Watcher's Say.
func NewMerger(out string, prices *estimator.Prices, hooks Hooks) Merger {
	if out == "" {
		name := fmt.Sprintf("%s-merged-%d", time.Now().UTC().Format("20060102-150405"), os.Getpid())
		out = filepath.Join(record.RunsDir, name)
	}
	return Merger{Dir: out, prices: prices, hooks: hooks.OrDefaults()}
}

// Claim takes the folder until release is called. Merge needs it.
func (m Merger) Claim() (release func(), err error) { return m.hooks.claim(m.Dir) }

// Clear removes any earlier run from the folder, once it has been claimed.
func (m Merger) Clear() error { return runfolder.Clear(m.Dir) }

// Merge joins shards, judges them once and saves the run. problems says why any agent could not play.
func (m Merger) Merge(ctx context.Context, shards []*runs.Run, problems []string) (*Saved, error) {
	run, err := runs.Merge(shards, m.prices)
	if err != nil {
		return nil, err
	}
	judge.Merged(run)
	for _, problem := range problems {
		run.Findings = append(run.Findings, judge.New(finding.AgentFailed, "%s", problem))
	}
	if err := judge.Conclude(run); err != nil {
		return nil, err
	}
	if ctx.Err() != nil {
		run.Verdict = runs.Interrupted
	}
	saved := &Saved{Run: run, Dir: m.Dir}
	return saved, m.hooks.save(saved, nil)
}

// MergeSaved is Merge for shards that are named by their folders or their run.json.
// It claims and clears the folder itself, and copies their profiles too.
func (m Merger) MergeSaved(ctx context.Context, names []string) (*Saved, error) {
	var shards []*runs.Run
	var dirs []string
	for _, name := range names {
		// The log of a pod that could not play is empty. Its shard is then named as missing.
		if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
			m.hooks.Watcher.Say(name + " is empty, and is left out")
			continue
		}
		shard, err := runs.Read(name)
		if err != nil {
			return nil, err
		}
		from, _ := os.Stat(runs.Dir(name))
		if to, err := os.Stat(m.Dir); err == nil && os.SameFile(from, to) {
			return nil, fmt.Errorf("--out would replace the shard in %s; name another folder", name)
		}
		if shard.Shard == nil {
			return nil, fmt.Errorf("%s was not made with --shard, so it is a whole run already", name)
		}
		dirs = append(dirs, runs.Dir(name))
		shards = append(shards, shard)
	}
	if len(shards) == 0 {
		return nil, errors.New("there is no shard to merge")
	}
	release, err := m.Claim()
	if err != nil {
		return nil, err
	}
	defer release()
	if err := m.Clear(); err != nil {
		return nil, err
	}
	for i, shard := range shards {
		copyProfiles(shard, dirs[i], m.Dir)
	}
	return m.Merge(ctx, shards, nil)
}

// copyProfiles keeps those that can be read. A shard that was passed as its run.json alone has none.
func copyProfiles(shard *runs.Run, from, to string) {
	for i, result := range shard.Results {
		shard.Results[i].Profiles = nil
		for _, saved := range result.Profiles {
			name := path.Base(saved.File)
			parsed, err := profiles.Read(filepath.Join(from, "profiles", name))
			saved.File = fmt.Sprintf("profiles/shard%d-%s", shard.Shard.Index, name)
			if err == nil && profiles.Write(filepath.Join(to, saved.File), parsed) == nil {
				shard.Results[i].Profiles = append(shard.Results[i].Profiles, saved)
			}
		}
	}
}
