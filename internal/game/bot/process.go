package bot

import (
	"bufio"
	"embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"

	"github.com/roomscope/roomscope/internal/tether"
)

//go:embed host/*.mjs
var hostFiles embed.FS

const (
	oldestNode = 18
	// longestLine bounds one event. It leaves room for the largest message in base64.
	longestLine = 48 << 20
	keptOutput  = 8 << 10
)

// CheckNode fails unless there is a Node that can run bots.
var CheckNode = sync.OnceValue(func() error {
	output, err := exec.Command("node", "--version").Output()
	if err != nil {
		return fmt.Errorf("a bot needs Node %d or later on the PATH: %w", oldestNode, err)
	}
	var major int
	if _, err := fmt.Sscanf(string(output), "v%d", &major); err != nil || major < oldestNode {
		return fmt.Errorf("a bot needs Node %d or later, and this is %.20s", oldestNode, strings.TrimSpace(string(output)))
	}
	return nil
})

// process is one Node, with its pipes. No method but kill blocks.
type process struct {
	cmd *exec.Cmd
	// output is the end of what it printed, which may be read once done is closed.
	output lastBytes
	done   chan struct{}

	mutex  sync.Mutex
	queued []byte
	wake   chan struct{}
}

// startProcess calls heard with each batch of events, and ended once, both on a goroutine of its own.
func startProcess(heard func([]event), ended func(how error, output string)) (*process, error) {
	folder, err := os.MkdirTemp("", "roomscope-bots")
	if err != nil {
		return nil, err
	}
	p := &process{done: make(chan struct{}), wake: make(chan struct{}, 1)}
	// With --trace-sigint, an interrupt shows where a bot spins.
	p.cmd = exec.Command("node", "--trace-sigint", "--no-warnings", filepath.Join(folder, "host", "main.mjs"))
	p.cmd.Stderr = &p.output
	input, inputErr := p.cmd.StdinPipe()
	events, eventsErr := p.cmd.StdoutPipe()
	started := make(chan error)
	go func() {
		// The child is tethered to this thread.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		defer close(p.done)
		defer os.RemoveAll(folder)
		release := func() {}
		err := errors.Join(inputErr, eventsErr, os.CopyFS(folder, hostFiles))
		if err == nil {
			release, err = tether.Start(p.cmd)
		}
		started <- err
		if err != nil {
			return
		}
		defer release()
		go p.keepWriting(input)
		// Once it speaks it has read its files, which a kill of this process would leave behind.
		clean := sync.OnceFunc(func() { _ = os.RemoveAll(folder) })
		readErr := readEvents(events, func(batch []event) {
			clean()
			heard(batch)
		})
		if readErr != nil {
			tether.Kill(p.cmd.Process)
		}
		how := p.cmd.Wait()
		if readErr != nil {
			how = readErr
		}
		ended(how, string(p.output))
	}()
	return p, <-started
}

func readEvents(from io.Reader, heard func([]event)) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, longestLine)
	for lines.Scan() {
		var batch []event
		if err := json.Unmarshal(lines.Bytes(), &batch); err != nil {
			return errors.New("something else wrote to its standard output")
		}
		heard(batch)
	}
	if lines.Err() != nil {
		return fmt.Errorf("it sent over %d MB at once", longestLine>>20)
	}
	return nil
}

// write queues bytes, and returns how many are waiting.
func (p *process) write(data []byte) (waiting int) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.queued = append(p.queued, data...)
	select {
	case p.wake <- struct{}{}:
	default:
	}
	return len(p.queued)
}

func (p *process) keepWriting(to io.Writer) {
	var batch []byte
	for {
		select {
		case <-p.wake:
		case <-p.done:
			return
		}
		p.mutex.Lock()
		batch, p.queued = p.queued, batch[:0]
		p.mutex.Unlock()
		// A process that is gone is reported by its reader.
		_, _ = to.Write(batch)
	}
}

func (p *process) kill() {
	tether.Kill(p.cmd.Process)
	<-p.done
}

// lastBytes keeps the end of what is written to it.
type lastBytes []byte

func (b *lastBytes) Write(data []byte) (int, error) {
	all := append(*b, data...)
	*b = all[max(0, len(all)-keptOutput):]
	return len(data), nil
}
