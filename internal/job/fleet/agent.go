package fleet

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"github.com/roomscope/roomscope/internal/job"
	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// Agent lends this machine to runs, one shard at a time. It plays in its own process, so its load ends with it.
type Agent struct {
	Server Server
	Label  string
	// Hosts limits where load may go, unless it is empty.
	Hosts []string
	// Variables names what a scenario may read from this machine's environment.
	Variables []string
	// AllowBots lets a coordinator run its code on this machine.
	AllowBots bool
	Say       func(message string)
}

// Serve waits for work until ctx ends.
func (a Agent) Serve(ctx context.Context) error {
	// The server may come later, so a failure is said once and not given up on.
	var said string
	sayFailure := func(_ *nats.Conn, err error) {
		if reason := wsclient.Reason(err); reason != said {
			said = reason
			a.Say("NATS is out of reach, and will be tried again: " + reason)
		}
	}
	conn, err := a.Server.connect(nats.RetryOnFailedConnect(true), nats.ReconnectErrHandler(sayFailure))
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
			clock.Sleep(ctx, beat/2)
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
	var task task
	// Acknowledged first: a shard may be lost, but is never played twice.
	if err := errors.Join(message.DoubleAck(ctx), json.Unmarshal(message.Data(), &task)); err != nil {
		return err
	}
	spec, err := a.accept(task)
	name := fmt.Sprintf("Shard %d/%d of %s", task.Shard.Index, task.Shard.Of, cmp.Or(spec.Kind, "a run"))
	a.Say(name + " taken")
	if err == nil {
		shift := &shift{Agent: a, board: b, task: task, heard: time.Now()}
		err = shift.work(ctx, spec)
	}
	outcome := standing{Done: true}
	if err != nil {
		outcome.Problem = strings.ReplaceAll(err.Error(), "\n", " ")
	}
	a.Say(strings.TrimSpace(name + " ended. " + outcome.Problem))
	return b.put(context.WithoutCancel(ctx), shardKey(task.Run, task.Shard.Index), outcome)
}

// shift is an agent's work on one shard.
type shift struct {
	Agent
	*board
	task  task
	heard time.Time
}

// checkIn renews the agent's key, and returns the coordinator's order, which is to stop if it has gone.
func (s *shift) checkIn(ctx context.Context) (current order) {
	_ = s.put(ctx, shardKey(s.task.Run, s.task.Shard.Index), standing{})
	err := s.get(ctx, orderKey(s.task.Run), &current)
	if err == nil {
		s.heard = time.Now()
	}
	gone := errors.Is(err, jetstream.ErrKeyNotFound) || time.Since(s.heard) > silence
	current.Stop = current.Stop || gone || ctx.Err() != nil
	return current
}

// work waits for the coordinator's start, and plays the shard into a folder that it then deletes.
func (s *shift) work(ctx context.Context, spec job.Spec) error {
	dir, err := os.MkdirTemp("", "roomscope-shard")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	current := s.checkIn(ctx)
	for current.StartAt.IsZero() && !current.Stop {
		clock.Sleep(ctx, beat/4)
		current = s.checkIn(ctx)
	}
	if current.Stop {
		return errors.New("the run was called off before it began")
	}
	spec.Out = dir
	spec.StartAt = current.StartAt
	spec.Shard = &runs.Shard{Index: s.task.Shard.Index, Of: s.task.Shard.Of, Label: s.Label}
	return s.play(ctx, spec)
}

// play runs the spec. At each beat it hands in the run, and stops the players if the coordinator says so or has gone.
func (s *shift) play(ctx context.Context, spec job.Spec) error {
	playing, stop := context.WithCancel(ctx)
	defer stop()
	reporter := newReporter(spec.Shard.Index)
	reporting, stopReporting := context.WithCancel(context.WithoutCancel(ctx))
	defer stopReporting()
	go reporter.passOn(reporting, func(item []byte) { _ = s.conn.Publish(newsSubject(s.task.Run), item) })
	ended := make(chan error, 1)
	go func() {
		_, err := job.Run(playing, spec, job.Hooks{Watcher: reporter, LookupEnv: s.lookupEnv})
		if playing.Err() != nil {
			// Being told to stop is no fault of this agent's.
			err = nil
		}
		ended <- err
	}()
	patient := context.WithoutCancel(ctx)
	for {
		select {
		case err := <-ended:
			s.report(patient, spec.Out)
			return err
		case <-time.After(beat):
		}
		s.report(patient, spec.Out)
		if s.checkIn(patient).Stop {
			stop()
		}
	}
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
	_, _ = s.results.PutBytes(ctx, shardKey(s.task.Run, s.task.Shard.Index), encoded.Bytes())
}
