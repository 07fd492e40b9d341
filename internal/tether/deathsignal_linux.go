package tether

import "syscall"

// askForDeathSignal reports whether the kernel will kill the child with its parent.
func askForDeathSignal(attributes *syscall.SysProcAttr) bool {
	attributes.Pdeathsig = syscall.SIGKILL
	return true
}
