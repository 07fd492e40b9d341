package rootcmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/profiles"
	"github.com/roomscope/roomscope/reports"
)

// liveRoom is the flags that name a deployed room.
type liveRoom struct{ worker, class, name, objectID string }

func (r liveRoom) find(ctx context.Context, account *deploy.Account) (deploy.Actor, error) {
	if r.objectID != "" {
		return account.ActorOf(ctx, r.worker, r.class, r.objectID)
	}
	isRoom := func(name string) bool { return name == r.name }
	actor, err := account.FindActor(ctx, r.worker, r.class, time.Now().Add(-24*time.Hour), isRoom)
	if errors.Is(err, deploy.ErrNoSuchRoom) {
		err = fmt.Errorf("%w in the last day; check it, or give --object-id", err)
	}
	return actor, err
}

func newProfileCapture() *cobra.Command {
	command := &cobra.Command{
		Use:     "capture",
		Short:   "Profile a live room on Cloudflare",
		Args:    cobra.NoArgs,
		Example: "  roomscope profile capture --worker game --room lobby-7",
	}
	var room liveRoom
	length := 10 * time.Second
	v := &profileFlags{command: command, top: 20}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&room.worker, "worker", "", "the Worker's `NAME`")
	flags.StringVar(&room.name, "room", "", "the room's `NAME`, which is looked up in the last day's analytics")
	flags.StringVar(&room.objectID, "object-id", "", "the room's `ID`, in place of its name")
	flags.StringVar(&room.class, "class", "", "the room's `CLASS`, if the Worker has several")
	flags.Var(cli.Duration(&length), "duration", "how long to sample, which slows the room")
	kind := flags.String("profile", "cpu", "the `KIND` of profile: cpu or heap")
	out := flags.String("out", "", "save the profile as `FILE` (default: KIND-TIME.pb.gz)")
	flags.BoolVar(&v.json, "json", false, "print JSON, with every function")
	command.RunE = func(*cobra.Command, []string) error {
		switch {
		case room.worker == "" || (room.name == "") == (room.objectID == ""):
			return errors.New("name the room with --worker, and either --room or --object-id")
		case *kind != "cpu" && *kind != "heap":
			return fmt.Errorf("--profile %q is unknown; choose from cpu, heap", *kind)
		}
		if err := quantity.Between("duration", length, deploy.ShortestProfile, deploy.LongestProfile); err != nil {
			return err
		}
		say := cli.Sayer(command)
		account, err := deploy.Open(say)
		if err != nil {
			return err
		}
		actor, err := room.find(command.Context(), account)
		if err != nil {
			return err
		}
		say(fmt.Sprintf("Profiling for %s, which slows the room", length))
		taken, err := account.Profile(command.Context(), actor, *kind, length)
		if err != nil {
			return err
		}
		if *out == "" {
			*out = *kind + time.Now().UTC().Format("-20060102-150405") + ".pb.gz"
		}
		if err := profiles.Write(*out, taken); err != nil {
			return err
		}
		say("Saved in " + *out)
		summary := profiles.Top(taken)
		return v.show(summary, reports.Profile(*out, summary, nil, v.top))
	}
	return command
}
