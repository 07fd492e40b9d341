//go:build unix && !linux

package tether

import "syscall"

// askForDeathSignal reports whether the kernel will kill the child with its parent.
func askForDeathSignal(*syscall.SysProcAttr) bool { return false }
