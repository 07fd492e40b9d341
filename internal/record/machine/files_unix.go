//go:build unix

package machine

import (
	"math"
	"syscall"
)

// openFilesLimit is the soft limit, which Go has already raised as far as it may.
func openFilesLimit() int {
	var limit syscall.Rlimit
	if err := syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit); err != nil {
		return math.MaxInt32
	}
	return int(min(limit.Cur, math.MaxInt32))
}
