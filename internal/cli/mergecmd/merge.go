// Package mergecmd is the merge command.
package mergecmd

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli/runflags"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/runs"
)

// New returns the command.
func New() *cobra.Command {
	command := &cobra.Command{
		Use:     "merge RUN...",
		Short:   "Join the shards of a run into the run that one machine would have made",
		Example: "  roomscope merge shards/* --out run",
		Args:    cobra.MinimumNArgs(1),
	}
	output := runflags.AddSaving(command)
	command.RunE = func(_ *cobra.Command, args []string) error {
		dir := output.Dir()
		var shards []*runs.Run
		for _, name := range args {
			// The log of a pod that could not play is empty. Its shard is then named as missing.
			if info, err := os.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() == 0 {
				fmt.Fprintln(command.ErrOrStderr(), format.Text(name), "is empty, and is left out")
				continue
			}
			shard, err := runs.Read(name)
			if err != nil {
				return err
			}
			from, _ := os.Stat(runs.Dir(name))
			if to, err := os.Stat(dir); err == nil && os.SameFile(from, to) {
				return fmt.Errorf("--out would replace the shard in %s; name another folder", name)
			}
			if shard.Shard == nil {
				return fmt.Errorf("%s was not made with --shard, so it is a whole run already", name)
			}
			copyProfiles(shard, runs.Dir(name), dir)
			shards = append(shards, shard)
		}
		if len(shards) == 0 {
			return errors.New("there is no shard to merge")
		}
		return output.Merge(dir, shards, nil)
	}
	return command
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
