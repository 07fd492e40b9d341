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
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/roomscope/roomscope/internal/record"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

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
	// The server may come later, so a failure is said once and not given up on.
	var said string
	conn, err := a.Server.connect(nats.RetryOnFailedConnect(true), nats.ReconnectErrHandler(func(_ *nats.Conn, err error) {
		if reason := wsclient.Reason(err); reason != said {
			said = reason
			a.Say("NATS is out of reach, and will be tried again: " + reason)
		}
	}))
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
			record.Sleep(ctx, beat/2)
		}
	}
	return nil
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
func (s *shift) checkIn(ctx context.Context) (current order) {
	_ = s.put(ctx, shardKey(s.job.Run, s.job.Shard.Index), standing{})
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
	current := s.checkIn(ctx)
	for ; current.StartAt.IsZero() && !current.Stop; current = s.checkIn(ctx) {
		record.Sleep(ctx, beat/4)
	}
	if current.Stop {
		return errors.New("the run was called off before it began")
	}
	return s.play(ctx, filepath.Join(dir, "run"), append(args,
		fmt.Sprintf("--shard=%d/%d", s.job.Shard.Index, s.job.Shard.Of), "--label="+s.Label, "--start-at="+current.StartAt.Format(time.RFC3339Nano)))
}

func (s *shift) play(ctx context.Context, out string, args []string) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var stderr bytes.Buffer
	command := exec.Command(self, append(args, "--out="+out, "--json")...)
	command.Stderr, command.Env = &stderr, tetheredEnv(s.Variables)
	tether, err := command.StdinPipe()
	output, outputErr := command.StdoutPipe()
	if err = errors.Join(err, outputErr, command.Start()); err != nil {
		return err
	}
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		passOn(output, func(item []byte) { _ = s.conn.Publish(newsSubject(s.job.Run), item) })
		_ = command.Wait()
	}()
	for playing := true; playing; {
		select {
		case <-ended:
			playing = false
		case <-time.After(beat):
		}
		if s.report(context.WithoutCancel(ctx), out); s.checkIn(ctx).Stop {
			_ = tether.Close()
		}
	}
	if lines := strings.Split(strings.TrimSpace(stderr.String()), "\n"); command.ProcessState.ExitCode() == 2 {
		return errors.New(lines[len(lines)-1])
	}
	return nil
}

// report hands in the run as it stands, so that the loss of this agent loses only its last seconds.
func (s *shift) report(ctx context.Context, dir string) {
	run, err := runs.Read(dir)
	var encoded bytes.Buffer
	if err != nil || run.Encode(&encoded) != nil {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, silence/2)
	defer cancel()
	_, _ = s.results.PutBytes(ctx, shardKey(s.job.Run, s.job.Shard.Index), encoded.Bytes())
}
