//go:build unix

package tether

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"
)

// Start starts cmd so that it dies with this process. It gets a process
// group of its own, out of reach of the terminal's Ctrl-C. Call release after Wait.
func Start(cmd *exec.Cmd) (release func(), err error) {
	passOnOpenFilesLimit()
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if !askForDeathSignal(cmd.SysProcAttr) {
		return startWatched(cmd)
	}
	return func() {}, cmd.Start()
}

// startWatched puts a shell in cmd's process group, which kills that group as
// soon as a pipe from this process is closed.
func startWatched(cmd *exec.Cmd) (release func(), err error) {
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	watchdog := exec.Command("/bin/sh", "-c", "read -r line; kill -s KILL 0")
	watchdog.Env = []string{}
	watchdog.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pgid: cmd.Process.Pid}
	lifeline, err := watchdog.StdinPipe()
	if err == nil {
		err = watchdog.Start()
	}
	if err != nil {
		Kill(cmd.Process)
		_ = cmd.Wait()
		return nil, fmt.Errorf("watchdog: %w", err)
	}
	return func() {
		lifeline.Close()
		_ = watchdog.Wait() // It ends by killing itself.
	}, nil
}

// Kill kills the whole group, since the program may be a launcher.
func Kill(process *os.Process) {
	if process.Signal(syscall.Signal(0)) == nil {
		_ = syscall.Kill(-process.Pid, syscall.SIGKILL)
	}
}

// passOnOpenFilesLimit is needed because Go raises the limit for itself but
// gives children the original one, until the program has set a limit of its own.
func passOnOpenFilesLimit() {
	var limit syscall.Rlimit
	if syscall.Getrlimit(syscall.RLIMIT_NOFILE, &limit) != nil {
		return
	}
	if syscall.Setrlimit(syscall.RLIMIT_NOFILE, &syscall.Rlimit{Cur: limit.Max, Max: limit.Max}) != nil {
		// macOS refuses "unlimited", and Go has already found the most it allows.
		_ = syscall.Setrlimit(syscall.RLIMIT_NOFILE, &limit)
	}
}
