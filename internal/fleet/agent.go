package fleet

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/roomscope/roomscope/runs"
)

// TetherVariable tells a run to stop when its standard input ends, which it does when its agent stops it or dies.
const TetherVariable = "ROOMSCOPE_TETHERED"

// Agent lends this machine to runs, one shard at a time.
type Agent struct {
	Server Server
	Label  string
	// Hosts limits where load may go, unless it is empty.
	Hosts []string
	// Variables names what a scenario may read from this machine's environment.
	Variables []string
	Say       func(message string)
}

// Serve waits for work until ctx ends.
func (a Agent) Serve(ctx context.Context) error {
	conn, err := a.Server.connect(true)
	if err != nil {
		return err
	}
	defer conn.Close()
	a.Say("Waiting for work from " + a.Server.URL)
	for ctx.Err() == nil {
		if conn.IsClosed() || errors.Is(conn.LastError(), nats.ErrAuthorization) {
			return fmt.Errorf("NATS at %s: %w", a.Server.URL, conn.LastError())
		}
		if !conn.IsConnected() || a.takeOne(ctx, conn) != nil {
			pause(ctx, beat/2)
		}
	}
	return nil
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

func (a Agent) takeOne(ctx context.Context, conn *nats.Conn) error {
	b, err := openBoard(ctx, conn)
	if err != nil {
		return err
	}
	message, err := b.queue.Next(jetstream.FetchMaxWait(2 * beat))
	if err != nil {
		return err
	}
	var job Job
	// Acknowledged first: a shard may be lost, but is never played twice.
	if err := errors.Join(message.DoubleAck(ctx), json.Unmarshal(message.Data(), &job)); err != nil {
		return err
	}
	shift := &shift{Agent: a, board: b, job: job, heard: time.Now()}
	name := fmt.Sprintf("Shard %d/%d of %s", job.Shard.Index, job.Shard.Of, job.Command)
	a.Say(name + " taken")
	outcome := standing{Done: true}
	if err := shift.work(ctx); err != nil {
		outcome.Problem = err.Error()
	}
	a.Say(strings.TrimSpace(name + " ended. " + outcome.Problem))
	return b.put(context.WithoutCancel(ctx), shardKey(job.Run, job.Shard.Index), outcome)
}

// shift is an agent's work on one shard.
type shift struct {
	Agent
	*board
	job   Job
	heard time.Time
}

// checkIn renews the agent's key, and returns the coordinator's order, which is to stop if it has gone.
func (s *shift) checkIn(ctx context.Context, where standing) (current order) {
	_ = s.put(ctx, shardKey(s.job.Run, s.job.Shard.Index), where)
	err := s.get(ctx, orderKey(s.job.Run), &current)
	if err == nil {
		s.heard = time.Now()
	}
	current.Stop = current.Stop || ctx.Err() != nil || errors.Is(err, jetstream.ErrKeyNotFound) || time.Since(s.heard) > silence
	return current
}

func (s *shift) work(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "roomscope-shard")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	args, err := s.job.arguments(dir, s.Hosts)
	if err != nil {
		return err
	}
	current := s.checkIn(ctx, standing{})
	for ; current.StartAt.IsZero() && !current.Stop; current = s.checkIn(ctx, standing{}) {
		pause(ctx, beat/4)
	}
	if current.Stop {
		return errors.New("the run was called off before it began")
	}
	return s.play(ctx, filepath.Join(dir, "run"), append(args,
		fmt.Sprintf("--shard=%d/%d", s.job.Shard.Index, s.job.Shard.Of), "--label="+s.Label, "--start-at="+current.StartAt.Format(time.RFC3339Nano)))
}

// ownVariables are what Roomscope needs to run. The rest of the environment is kept from a coordinator's scenario.
var ownVariables = strings.Fields("PATH HOME TMPDIR TEMP SYSTEMROOT LOCALAPPDATA XDG_CACHE_HOME SSL_CERT_FILE SSL_CERT_DIR ROOMSCOPE_WORKERD ROOMSCOPE_CACHE BENCH_KEY")

func (s *shift) play(ctx context.Context, out string, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	command := exec.Command(self, append(args, "--out="+out, "--json")...)
	command.Stderr, command.Env = &stderr, []string{TetherVariable + "=1"}
	for _, name := range slices.Concat(ownVariables, s.Variables) {
		if value, set := os.LookupEnv(name); set {
			command.Env = append(command.Env, name+"="+value)
		}
	}
	tether, err := command.StdinPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() { _ = command.Wait(); close(ended) }()
	for playing := true; playing; {
		select {
		case <-ended:
			playing = false
		case <-time.After(beat):
		}
		if s.checkIn(ctx, s.report(context.WithoutCancel(ctx), out)).Stop {
			_ = tether.Close()
		}
	}
	if lines := strings.Split(strings.TrimSpace(stderr.String()), "\n"); command.ProcessState.ExitCode() == 2 {
		return errors.New(lines[len(lines)-1])
	}
	return nil
}

// report hands in the run as it stands, so that the loss of this agent loses only its last seconds.
func (s *shift) report(ctx context.Context, dir string) (where standing) {
	run, err := runs.Read(dir)
	var encoded bytes.Buffer
	if err != nil || run.Encode(&encoded) != nil {
		return where
	}
	ctx, cancel := context.WithTimeout(ctx, silence/2)
	defer cancel()
	_, _ = s.results.PutBytes(ctx, shardKey(s.job.Run, s.job.Shard.Index), encoded.Bytes())
	if len(run.Results) > 0 {
		result := run.Results[len(run.Results)-1]
		if where.Result, where.Failed = result.Name, int(result.Joins.Failed); len(result.Series) > 0 {
			where.Point = result.Series[len(result.Series)-1]
		}
	}
	return where
}
