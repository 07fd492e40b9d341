package runflags

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/job/fleet"
)

// keptHere are the flags that the coordinator acts on itself.
var keptHere = strings.Fields("agents agent-wait nats nats-listen nats-cert nats-key nats-no-tls out json junit plots")

func jobOf(command *cobra.Command) (job fleet.Job, err error) {
	job = fleet.Job{Command: command.Name(), Flags: map[string][]string{}, Files: map[string][]byte{}}
	if command.Name() == "play" {
		path := append(command.Flags().Args(), "roomscope.yaml")[0]
		job.Files["scenario"], err = os.ReadFile(path)
		job.ScenarioFile = filepath.Base(path)
	} else if flag := command.Flags().Lookup("scenario"); flag != nil {
		job.ScenarioFile = filepath.Base(flag.Value.String())
	}
	command.Flags().Visit(func(flag *pflag.Flag) {
		name, value := flag.Name, flag.Value.String()
		var problem error
		switch {
		case name == "budget":
			job.Flags[name] = flag.Value.(pflag.SliceValue).GetSlice()
		case name == "url" && strings.Contains(value, "?"):
			problem = errors.New("with --agents, --url must have no query, which may be secret; put it in the scenario's path")
		case slices.Contains(fleet.PassedFlags, name):
			job.Flags[name] = []string{value}
		case slices.Contains(fleet.FileFlags, name) && strings.IndexAny(strings.TrimSpace(value), "[{") == 0:
			job.Files[name] = []byte(value)
		case slices.Contains(fleet.FileFlags, name):
			job.Files[name], problem = os.ReadFile(value)
		case !slices.Contains(keptHere, name):
			problem = fmt.Errorf("--%s does not go with --agents, whose agents play --url or a bench of their own", name)
		}
		err = cmp.Or(err, problem)
	})
	return job, err
}

// coordinate has agents play the run.
func (f *Flags) coordinate() error {
	coordinator := f.spread.coordinator
	job, err := jobOf(f.command)
	if err = cmp.Or(cli.Between("agents", coordinator.Agents, 1, mostShards), err); err != nil {
		return err
	}
	// Checked first: the agents keep no copy of what they play.
	dir := f.Dir()
	if err := checkWritable(dir); err != nil {
		return fmt.Errorf("cannot save the run: %w", err)
	}
	coordinator.Watcher = f.progress
	ctx, hide := f.watch()
	shards, problems, err := coordinator.Play(ctx, job)
	if hide(); err != nil {
		return err
	}
	f.command.SetContext(ctx)
	return f.Merge(dir, shards, problems)
}

// checkWritable leaves no empty folder of its own making.
func checkWritable(dir string) error {
	if _, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		defer os.Remove(dir)
	}
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	probe, err := os.CreateTemp(dir, ".probe")
	if err != nil {
		return err
	}
	return errors.Join(probe.Close(), os.Remove(probe.Name()))
}
