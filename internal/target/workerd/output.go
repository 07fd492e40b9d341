package workerd

import (
	"bufio"
	"io"
	"strings"
	"sync"
)

const (
	keptLines    = 30
	maxLineBytes = 16 << 10
)

// outputTail keeps the last lines that workerd printed, to explain its death.
type outputTail struct {
	mu    sync.Mutex
	lines []string
}

func (t *outputTail) add(line string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lines = append(t.lines[max(0, len(t.lines)+1-keptLines):], line)
}

func (t *outputTail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return strings.TrimSpace(strings.Join(t.lines, "\n"))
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
