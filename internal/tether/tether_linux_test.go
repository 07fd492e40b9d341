package tether

import (
	"os/exec"
	"syscall"
	"testing"
)

func TestTheWatchdogOfOtherSystemsKillsTheChildWhenItsPipeCloses(t *testing.T) {
	child := exec.Command("sleep", "120")
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	// The death of this process would close the same pipe.
	closePipe, err := startWatched(child)
	if err != nil {
		t.Fatal(err)
	}
	closePipe()
	if err := child.Wait(); err == nil || err.Error() != "signal: killed" {
		t.Errorf("the child ended with %v", err)
	}
}
