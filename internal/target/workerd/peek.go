package workerd

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"sync"
)

// marks remembers where in one process each mark was found, with zero for nowhere.
type marks struct {
	mu        sync.Mutex
	addresses map[string]int64
}

// Peek fills data from workerd's memory, starting at a mark that the Worker wrote into an ArrayBuffer. It works while
// workerd answers nothing. It reports false where the mark is absent, or the system has no /proc or forbids it.
func (r *Runtime) Peek(ctx context.Context, mark string, data []byte) bool {
	r.mu.Lock()
	p := r.process
	r.mu.Unlock()
	if p.ended() {
		return false
	}
	folder := fmt.Sprintf("/proc/%d/", p.cmd.Process.Pid)
	memory, err := os.Open(folder + "mem")
	if err != nil {
		return false
	}
	defer memory.Close()

	p.marks.mu.Lock()
	defer p.marks.mu.Unlock()
	address, searched := p.marks.addresses[mark]
	if !searched {
		regions, _ := os.ReadFile(folder + "smaps") // With none, nothing is found.
		address = search(ctx, memory, heapRegions(string(regions)), []byte(mark))
		if address != 0 || ctx.Err() == nil {
			p.marks.addresses[mark] = address
		}
	}
	_, err = memory.ReadAt(data, address)
	return address != 0 && err == nil
}

type region struct{ from, to int64 }

// heapRegions picks from /proc's smaps the regions that are writable, of no file, and in use.
func heapRegions(smaps string) (regions []region) {
	var current region
	var wanted bool
	for line := range strings.Lines(smaps) {
		fields := strings.Fields(line)
		switch {
		case len(fields) >= 5 && !strings.HasSuffix(fields[0], ":"):
			_, err := fmt.Sscanf(fields[0], "%x-%x", &current.from, &current.to)
			wanted = err == nil && fields[1] == "rw-p" && fields[4] == "0"
		case wanted && len(fields) > 1 && fields[0] == "Rss:" && fields[1] != "0":
			regions = append(regions, current)
		}
	}
	return regions
}

// search returns the address of the mark, or zero.
func search(ctx context.Context, memory io.ReaderAt, regions []region, mark []byte) int64 {
	const step = 1 << 20
	// Each read overlaps the next, for a mark that lies across the two.
	buffer := make([]byte, step+len(mark))
	for _, region := range regions {
		for at := region.from; at < region.to && ctx.Err() == nil; at += step {
			read, _ := memory.ReadAt(buffer[:min(int64(len(buffer)), region.to-at)], at)
			if index := bytes.Index(buffer[:read], mark); index >= 0 {
				return at + int64(index)
			}
		}
	}
	return 0
}
