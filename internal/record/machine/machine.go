// Package machine reads what this machine has, and what Roomscope uses of it.
package machine

import (
	"fmt"
	"math"
	"math/bits"
	"os"
	"runtime"
	"time"

	"github.com/shirou/gopsutil/v4/cpu"
	"github.com/shirou/gopsutil/v4/process"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// Describe says what this machine is.
func Describe() runs.Machine {
	machine := runs.Machine{OS: runtime.GOOS, Arch: runtime.GOARCH, Cores: runtime.GOMAXPROCS(0)}
	if cpus, err := cpu.Info(); err == nil && len(cpus) > 0 {
		machine.CPU = cpus[0].ModelName
	}
	return machine
}

func ownProcesses(children []int) (all []*process.Process) {
	for _, pid := range append(children, os.Getpid()) {
		all = append(all, &process.Process{Pid: int32(pid)})
	}
	return all
}

// OwnCPU is the CPU time that this process and some of its children have used.
func OwnCPU(children ...int) (used time.Duration) {
	for _, own := range ownProcesses(children) {
		if times, err := own.Times(); err == nil {
			used += time.Duration((times.User + times.System) * float64(time.Second))
		}
	}
	return used
}

// OwnMemoryMB is the resident memory of the same.
func OwnMemoryMB(children ...int) float64 {
	var bytes uint64
	for _, own := range ownProcesses(children) {
		if memory, err := own.MemoryInfo(); err == nil {
			bytes += memory.RSS
		}
	}
	return Megabytes(bytes)
}

// Megabytes rounds a size to a tenth of a megabyte.
func Megabytes(bytes uint64) float64 { return math.Round(float64(bytes)/1e5) / 10 }

// spareFiles covers the loops, the run's files, the meter and the joins in progress.
const spareFiles = 100

// MostPlayers is how many the limit on open files allows, if there is one.
func MostPlayers() (players int, limited bool) {
	limit := openFilesLimit()
	return limit - spareFiles, limit < math.MaxInt32
}

// CheckRoomFor fails if this machine cannot hold so many connections, made from so many local addresses.
func CheckRoomFor(players, addresses int) error {
	if needed, limit := players+spareFiles, openFilesLimit(); needed > limit {
		return fmt.Errorf("%s need about %s open files and the limit is %s; raise it with: ulimit -n %d",
			format.Plural(players, "player"), format.Count(needed), format.Count(limit), 1<<bits.Len(uint(needed)))
	}
	var first, last int
	text, _ := os.ReadFile("/proc/sys/net/ipv4/ip_local_port_range")
	if _, err := fmt.Sscan(string(text), &first, &last); err == nil && players > (last-first)*max(1, addresses) {
		return fmt.Errorf("%s need as many local ports and there are %s; give several addresses with --local-addr",
			format.Plural(players, "player"), format.Count(last-first))
	}
	return nil
}
