package main

import (
	"errors"

	"github.com/shirou/gopsutil/v4/process"
)

// family is a client's process and its children, such as the Nodes that run its bots.
type family []*process.Process

func familyOf(pid int) (family, error) {
	parent := &process.Process{Pid: int32(pid)}
	children, err := parent.Children()
	if err != nil && !errors.Is(err, process.ErrorNoChildren) {
		return nil, err
	}
	return append(children, parent), nil
}

func (f family) cpuSeconds() (sum float64, err error) {
	for _, member := range f {
		times, err := member.Times()
		if err != nil {
			return 0, err
		}
		sum += times.User + times.System
	}
	return sum, nil
}

// megabytes adds up resident memory, so pages that two Nodes share count twice.
func (f family) megabytes() (sum float64, err error) {
	for _, member := range f {
		memory, err := member.MemoryInfo()
		if err != nil {
			return 0, err
		}
		sum += float64(memory.RSS) / 1e6
	}
	return sum, nil
}
