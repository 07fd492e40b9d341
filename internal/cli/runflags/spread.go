package runflags

import (
	"context"
	"errors"
	"fmt"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/cli"
	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/job/fleet"
	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/runs"
)

// spread is the flags that share a run among machines.
type spread struct {
	shard, startAt, label string
	coordinator           fleet.Coordinator
}

const (
	mostShards    = 10_000
	longestWait   = 6 * time.Hour
	lateAllowance = 5 * time.Second
)

// Spreadable gives the command the flags that share its rooms among machines.
func (f *Flags) Spreadable() *Flags {
	s, flags := &f.spread, f.command.Flags()
	s.coordinator.Wait = time.Minute
	flags.StringVar(&s.shard, "shard", "", "play only share `I/N` of the rooms, with I from 1; join the runs with merge")
	flags.StringVar(&s.startAt, "start-at", "", "wait until `TIME`, as RFC 3339 or Unix seconds, to line shards up")
	flags.StringVar(&s.label, "label", "", "a `NAME` for this shard, such as its region, by which merged results are grouped")
	flags.Var(cli.Whole(&s.coordinator.Agents), "agents", "hand the rooms to this many agents, and play none here")
	flags.Var(cli.Duration(&s.coordinator.Wait), "agent-wait", "how long agents have to turn up")
	flags.StringVar(&s.coordinator.Server.URL, "nats", "", "use the NATS server at `URL`, in place of an embedded one")
	flags.StringVar(&s.coordinator.Server.Listen, "nats-listen", "127.0.0.1:4222", "the `ADDRESS` of the embedded NATS server")
	flags.StringVar(&s.coordinator.Server.CertFile, "nats-cert", "", "its TLS certificate `FILE`")
	flags.StringVar(&s.coordinator.Server.KeyFile, "nats-key", "", "its TLS key `FILE`")
	flags.BoolVar(&s.coordinator.Server.NoTLS, "nats-no-tls", false, "waive TLS for a NATS server that is not on loopback")
	return f
}

// checkSpread refuses flags that would be ignored, which would have this machine play all of the load.
func (f *Flags) checkSpread() error {
	given := func(name string) bool { return f.command.Flags().Changed(name) }
	coordinating := cli.Changed(f.command, "nats", "nats-listen", "nats-cert", "nats-key", "nats-no-tls", "agent-wait")
	switch s := f.spread; {
	case given("shard") && s.shard == "":
		return errors.New("--shard is empty; write I/N, such as 2/4")
	case given("start-at") && s.startAt == "":
		return errors.New("--start-at is empty; write a time like 2026-12-25T12:00:00Z")
	case coordinating != "" && !given("agents"):
		return fmt.Errorf("%s needs --agents", coordinating)
	case given("label") && !given("shard") && !given("agents"):
		return errors.New("--label names a shard, so it needs --shard")
	}
	return nil
}

// LookupEnv reads a variable that the players need. A coordinator plays nothing, and each agent has its own.
func (f *Flags) LookupEnv(name string) (string, bool) {
	if f.command.Flags().Changed("agents") {
		return "a-value-that-each-agent-sets", true
	}
	return fleet.LookupEnv(name)
}

func (s spread) parseShard() (*runs.Shard, error) {
	if s.shard == "" {
		return nil, nil
	}
	indexText, ofText, _ := strings.Cut(s.shard, "/")
	index, indexErr := quantity.Whole(indexText)
	of, ofErr := quantity.Whole(ofText)
	if indexErr != nil || ofErr != nil || index < 1 || index > of || of > mostShards {
		return nil, fmt.Errorf("--shard %s is not a share; write I/N, with I from 1 to N, such as 2/4", quantity.Quote(s.shard))
	}
	return &runs.Shard{Index: index, Of: of, Label: s.label}, nil
}

// awaitStart returns how late the start already was.
func (s spread) awaitStart(ctx context.Context, say func(string)) (late time.Duration, err error) {
	if s.startAt == "" {
		return 0, nil
	}
	start, err := time.Parse(time.RFC3339, s.startAt)
	if seconds, notNumber := strconv.ParseInt(s.startAt, 10, 64); notNumber == nil {
		start, err = time.Unix(seconds, 0), nil
	}
	wait := time.Until(start)
	if err != nil || wait > longestWait {
		return 0, fmt.Errorf("--start-at %s is not a time within %s; write it like 2026-12-25T12:00:00Z", quantity.Quote(s.startAt), longestWait)
	}
	say("Starting at " + start.UTC().Format(time.RFC3339))
	record.Sleep(ctx, wait)
	return max(0, -wait), ctx.Err()
}

// lateStart is the finding for a shard that began after the others, or nil.
func lateStart(late time.Duration) []runs.Finding {
	if late <= lateAllowance {
		return nil
	}
	return []runs.Finding{{Code: "shard-late", Severity: runs.SeverityInconclusive, Message: fmt.Sprintf(
		"This run began %s after --start-at, so its load did not line up with the others'. Choose a later time.", late.Round(time.Second))}}
}

func parseAddresses(texts []string) (addresses []net.IP, err error) {
	for _, text := range texts {
		listener, err := net.Listen("tcp", net.JoinHostPort(text, "0"))
		if err == nil {
			_ = listener.Close()
		}
		if address := net.ParseIP(text); address != nil && err == nil {
			addresses = append(addresses, address)
			continue
		}
		return nil, fmt.Errorf("--local-addr %s is not an IP address of this machine", quantity.Quote(text))
	}
	return addresses, nil
}
