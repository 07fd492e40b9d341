//go:build unix

package live

import (
	"os"

	"golang.org/x/sys/unix"
)

// inBackground is true under & or timeout(1), where reading keys would suspend the whole run.
func inBackground() bool {
	foreground, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	own, _ := unix.Getpgid(0)
	return err == nil && foreground != own
}
