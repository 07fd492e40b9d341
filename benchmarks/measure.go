package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/clock"
	"github.com/roomscope/roomscope/runs"
)

type measured struct {
	microseconds, core, megabytes, sentShare float64
	// lagMs is the p99 of a client that saves a run.
	lagMs float64
}

// warmUp lets a JIT settle, and a compressed player's history fill.
func (c benchCase) warmUp() time.Duration {
	const shortest, historyFrames = 4 * time.Second, 42
	if c.encoding == deflated {
		return max(shortest, historyFrames*time.Second/time.Duration(c.rate))
	}
	return shortest
}

func (l load) cores() (client, feed string) {
	if l.oneCore {
		return "0", strconv.Itoa(runtime.NumCPU() - 1)
	}
	all := fmt.Sprintf("0-%d", runtime.NumCPU()-1)
	return all, all
}

func measure(ctx context.Context, dir string, c benchCase, window time.Duration) (m measured, err error) {
	clientCores, feedCores := c.cores()
	if err := runIn(dir, "taskset", "--all-tasks", "--pid", "--cpu-list", feedCores, strconv.Itoa(os.Getpid())); err != nil {
		return m, err
	}
	f := startFeed(c)
	defer f.Close()
	trusted := filepath.Join(dir, "feed.pem")
	if err := os.WriteFile(trusted, f.certificate(), 0o600); err != nil {
		return m, err
	}
	command := exec.Command("taskset", append([]string{"--cpu-list", clientCores}, c.arguments(c, f)...)...)
	command.Dir, command.Env = dir, append(os.Environ(), clientEnv...)
	if c.encoding == secure {
		command.Env = append(command.Env, "SSL_CERT_FILE="+trusted, "NODE_EXTRA_CA_CERTS="+trusted)
	}
	var complaints strings.Builder
	command.Stdout = &complaints
	command.Stderr = &complaints
	if err := command.Start(); err != nil {
		return m, err
	}
	defer func() {
		if _, _ = command.Process.Kill(), command.Wait(); err != nil {
			err = fmt.Errorf("%w\n%s", err, &complaints)
		}
	}()
	if err := f.awaitPlayers(ctx, c); err != nil {
		return m, err
	}
	running, err := familyOf(command.Process.Pid)
	if err != nil {
		return m, err
	}
	if c.rate == 0 {
		clock.Sleep(ctx, c.warmUp()+window)
		if m.megabytes, err = running.megabytes(); err == nil {
			m.lagMs, err = lagOf(filepath.Join(dir, runDir), c, 0)
		}
		return m, err
	}
	sentInWarmUp := f.send(ctx, c.warmUp())
	before, beforeErr := cpuOnceIdle(ctx, running)
	frames := float64(f.send(ctx, window))
	megabytes, memoryErr := running.megabytes()
	after, afterErr := cpuOnceIdle(ctx, running)
	if err = errors.Join(beforeErr, memoryErr, afterErr); err != nil {
		return m, err
	}
	cpu, seconds := after-before, window.Seconds()
	m = measured{microseconds: cpu / frames * 1e6, core: cpu / seconds, megabytes: megabytes, sentShare: frames / seconds / f.framesPerSecond()}
	if c.savesRun {
		m.lagMs, err = lagOf(filepath.Join(dir, runDir), c, sentInWarmUp)
	}
	return m, err
}

// cpuOnceIdle waits for a client to work off its backlog, which would otherwise make a slow one look cheap.
func cpuOnceIdle(ctx context.Context, running family) (seconds float64, err error) {
	const step, idleShare = 200 * time.Millisecond, 0.11
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	for last := math.Inf(-1); ; last = seconds {
		if seconds, err = running.cpuSeconds(); err != nil {
			return 0, err
		}
		if seconds-last < idleShare*step.Seconds() {
			return seconds, nil
		}
		if !clock.Sleep(ctx, step) {
			return 0, fmt.Errorf("waiting for the client to catch up: %w", ctx.Err())
		}
	}
}

// lagOf also makes sure that every player was still being measured, and that the frames were being read.
func lagOf(dir string, c benchCase, sentInWarmUp int64) (float64, error) {
	run, err := runs.Read(dir)
	if err != nil {
		return 0, err
	}
	result := run.Results[0]
	if result.Joins.OK != int64(c.players) || len(result.Closes.ByPlayer) > 0 || result.Closes.Dropped > 0 || result.Generator.LagMs == nil {
		return 0, fmt.Errorf("%d joins, and closes %+v", result.Joins.OK, result.Closes)
	}
	if result.FramesReceived < sentInWarmUp {
		return 0, fmt.Errorf("only %d frames had been read at the last save, of %d sent before the window", result.FramesReceived, sentInWarmUp)
	}
	return result.Generator.LagMs.P99, nil
}
