package workerd

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync/atomic"

	"github.com/roomscope/roomscope/internal/tether"
)

const (
	inspectorSocket = "inspector"
	keptLines       = 30
	maxLineBytes    = 16 << 10
)

// process is one life of workerd, from a start to a kill.
type process struct {
	cmd *exec.Cmd
	// lastLines is the end of what workerd printed, to explain its death.
	lastLines []string
	// ports has an entry for each socket by the time that listening is closed.
	ports     map[string]int
	listening chan struct{}
	// shortage is complete once short is closed.
	shortage Failure
	short    chan struct{}
	killed   atomic.Bool
	marks    marks
	// done is closed when workerd has ended and all its output has been read.
	done chan struct{}
}

// startProcess returns once cmd listens on all the sockets of config. cmd must
// send its control messages to standard output: Windows passes no other pipe.
func startProcess(ctx context.Context, cmd *exec.Cmd, config Config) (*process, error) {
	p := &process{cmd: cmd, ports: map[string]int{}, listening: make(chan struct{}), done: make(chan struct{})}
	p.short = make(chan struct{})
	p.marks.addresses = map[string]int64{}
	started := make(chan error)
	go p.run(config, started)
	if err := <-started; err != nil {
		return nil, fmt.Errorf("workerd did not start: %w", err)
	}
	select {
	case <-p.listening:
		return p, nil
	case <-p.done:
		return nil, p.startFailure()
	case <-ctx.Done():
		p.kill()
		return nil, fmt.Errorf("workerd did not start: %w", ctx.Err())
	}
}

func (p *process) run(config Config, started chan<- error) {
	// The child is tethered to this thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	defer close(p.done)

	output, input, err := os.Pipe()
	if err != nil {
		started <- err
		return
	}
	defer output.Close()
	p.cmd.Stdout, p.cmd.Stderr = input, input
	release, err := tether.Start(p.cmd)
	input.Close()
	started <- err
	if err != nil {
		return
	}
	defer release()

	awaited := config.socketCount()
	if config.Inspector {
		awaited++
	}
	eachLine(output, func(line string) {
		if len(p.ports) < awaited && p.notePort(line) {
			if len(p.ports) == awaited {
				close(p.listening)
			}
			return
		}
		p.lastLines = append(p.lastLines[max(0, len(p.lastLines)+1-keptLines):], line)
		// What follows a shortage comes of it.
		if p.shortage.Shortage != "" {
			return
		}
		if p.shortage.read(line) && config.Output != nil {
			config.Output(line)
		}
		if p.shortage.Shortage != "" {
			close(p.short)
		}
	})
	_ = p.cmd.Wait() // ProcessState tells how it ended.
}

// notePort reports whether line was a control message that announced a port.
func (p *process) notePort(line string) bool {
	var message struct {
		Event, Socket string
		Port          int
	}
	if json.Unmarshal([]byte(line), &message) != nil || !strings.HasPrefix(message.Event, "listen") || message.Port == 0 {
		return false
	}
	if message.Event == "listen-inspector" {
		message.Socket = inspectorSocket
	}
	p.ports[message.Socket] = message.Port
	return true
}

// kill returns once workerd is gone. There is no gentler first try, because
// workerd ignores SIGTERM for as long as a socket is open.
func (p *process) kill() {
	p.killed.Store(true)
	tether.Kill(p.cmd.Process)
	<-p.done
}

func (p *process) ended() bool {
	select {
	case <-p.done:
		return true
	default:
		return false
	}
}

// awaitFailure returns nil if workerd is killed before it has run out of anything or died.
func (p *process) awaitFailure() *Failure {
	select {
	case <-p.short:
	case <-p.done:
	}
	switch {
	case p.shortage.Shortage != "":
		return &p.shortage
	case p.killed.Load():
		return nil
	}
	return &Failure{State: p.cmd.ProcessState.String(), Output: p.lastOutput()}
}

func (p *process) lastOutput() string { return strings.TrimSpace(strings.Join(p.lastLines, "\n")) }

// startFailure may be called only after done is closed.
func (p *process) startFailure() error {
	return &StartError{State: p.cmd.ProcessState.String(), Output: p.lastOutput()}
}

// eachLine reads to the end. It splits a line that is too long, because giving
// up on one would leave workerd blocked on a full pipe.
func eachLine(output io.Reader, handle func(line string)) {
	lines := bufio.NewReaderSize(output, maxLineBytes)
	for {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		handle(string(line))
	}
}
