package runflags

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/bench"
	"github.com/roomscope/roomscope/internal/quantity"
	"github.com/roomscope/roomscope/internal/suggest"
	"github.com/roomscope/roomscope/internal/target"
)

// Where is the flags that say where the rooms run.
type Where struct {
	URL   string
	fault string
}

func (w *Where) addFlags(command *cobra.Command) {
	flags := command.Flags()
	flags.StringVar(&w.URL, "url", "", "play rooms that already run at this `URL`; a bench's key comes from "+target.KeyVariable)
	flags.StringVar(&w.fault, "fault", "", "make the bench misbehave in the way with this `NAME`: "+strings.Join(bench.Faults, ", "))
}

// BenchTarget is the bench that the flags name.
func (f *Flags) BenchTarget() (target.Target, error) {
	switch {
	case f.fault != "" && !slices.Contains(bench.Faults, f.fault):
		return nil, fmt.Errorf("--fault %s is unknown; %s", quantity.Quote(f.fault), suggest.Hint(f.fault, bench.Faults))
	case !f.Deployed():
		return target.Bench{Say: f.progress.Say, Fault: f.fault}, nil
	case f.fault != "":
		return nil, errors.New("--fault needs a bench that Roomscope starts, so it does not go with --url")
	}
	f.secrets.Add(os.Getenv(target.KeyVariable))
	return target.RemoteBench(f.URL, os.Getenv(target.KeyVariable))
}

// Deployed reports whether the rooms run somewhere else than on a runtime of ours.
func (f *Flags) Deployed() bool { return f.command.Flags().Changed("url") }
