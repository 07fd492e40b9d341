package workerd

import (
	"fmt"
	"os"
	"time"

	psprocess "github.com/shirou/gopsutil/v4/process"
)

// Load is what workerd has asked of the machine. Times are summed over restarts.
type Load struct {
	// CPU is that of the whole process.
	CPU time.Duration
	// MainThreadCPU is that of the one thread that all rooms share. Without
	// WaitKnown it is the whole process's, which is an upper bound.
	MainThreadCPU time.Duration
	// MainThreadWaited is how long that thread was ready to run but had no core.
	MainThreadWaited time.Duration
	// WaitKnown is false where the system does not report on single threads.
	WaitKnown bool
	RSSBytes  uint64
}

// Load returns the load since Start. It still answers after workerd has ended.
func (r *Runtime) Load() (Load, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if err := r.sampleLoad(); err != nil {
		return Load{}, fmt.Errorf("load of workerd: %w", err)
	}
	return r.earlier.followedBy(r.latest), nil
}

func (l Load) followedBy(next Load) Load {
	next.CPU += l.CPU
	next.MainThreadCPU += l.MainThreadCPU
	next.MainThreadWaited += l.MainThreadWaited
	return next
}

func (r *Runtime) sampleLoad() error {
	if r.process.ended() {
		state := r.process.cmd.ProcessState
		r.latest.CPU = max(r.latest.CPU, state.UserTime()+state.SystemTime())
		r.latest.RSSBytes = 0
		return nil
	}
	load, err := loadOf(r.process.cmd.Process.Pid)
	if err == nil {
		r.latest = load
	}
	return err
}

func loadOf(pid int) (Load, error) {
	running := psprocess.Process{Pid: int32(pid)}
	times, err := running.Times()
	if err != nil {
		return Load{}, err
	}
	memory, err := running.MemoryInfo()
	if err != nil {
		return Load{}, err
	}
	load := Load{CPU: time.Duration((times.User + times.System) * float64(time.Second)), RSSBytes: memory.RSS}
	if schedule, err := os.ReadFile(fmt.Sprintf("/proc/%d/task/%[1]d/schedstat", pid)); err == nil {
		_, err = fmt.Sscan(string(schedule), &load.MainThreadCPU, &load.MainThreadWaited)
		// A kernel that keeps no such figures reports zeros.
		load.WaitKnown = err == nil && load.MainThreadCPU > 0
	}
	if !load.WaitKnown {
		load.MainThreadCPU = load.CPU
	}
	// The process's time comes in coarser steps than the thread's.
	load.CPU = max(load.CPU, load.MainThreadCPU)
	return load, nil
}
