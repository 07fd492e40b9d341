package workerd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"
)

const parentRoleVariable = "ROOMSCOPE_TEST_PARENT"

// TestMain lets the test binary play the parent that a test will kill.
func TestMain(m *testing.M) {
	if os.Getenv(parentRoleVariable) != "" {
		if err := playParent(); err != nil {
			fmt.Fprintln(os.Stderr, err)
		}
		return
	}
	m.Run()
}

func playParent() error {
	rt, err := Start(context.Background(), testConfig())
	if err != nil {
		return err
	}
	defer rt.Close()
	fmt.Println(rt.process.cmd.Process.Pid, rt.folder.path)
	_, err = io.Copy(io.Discard, os.Stdin)
	return err
}

// startParent starts it with a low limit on open files, as many shells would.
func startParent(t *testing.T) (parent *exec.Cmd, childPid int, folder string) {
	t.Helper()
	parent = exec.Command("/bin/sh", "-c", `ulimit -S -n 256; exec "$0"`, os.Args[0])
	parent.Env = append(os.Environ(), parentRoleVariable+"=1", "USERS_SECRET=hunter2")
	parent.Stderr = os.Stderr
	_, stdinErr := parent.StdinPipe()
	output, stdoutErr := parent.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, parent.Start()); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		_ = parent.Process.Kill()
		_ = parent.Wait()
	})
	if _, err := fmt.Fscan(output, &childPid, &folder); err != nil {
		t.Fatal(err)
	}
	return parent, childPid, folder
}

func procFile(pid int, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(content)
}

func wantChildToDieWith(t *testing.T, parent *exec.Cmd, childPid int) {
	t.Helper()
	alive := func() bool {
		status := procFile(childPid, "status")
		return status != "" && !strings.Contains(status, "zombie")
	}
	if !alive() {
		t.Fatal("the child died early")
	}
	_ = parent.Process.Kill()
	_ = parent.Wait()
	for deadline := time.Now().Add(patience); alive(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			_ = syscall.Kill(childPid, syscall.SIGKILL)
			t.Fatal("the child outlived its parent")
		}
	}
}

func TestWorkerdDiesWithAKilledParentAndItsFolderIsSwept(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	parent, pid, folder := startParent(t)
	start(t, testConfig())
	if !exists(folder) {
		t.Fatal("a living parent's folder was swept")
	}
	wantChildToDieWith(t, parent, pid)
	start(t, testConfig())
	if exists(folder) {
		t.Error("a dead parent's folder was kept")
	}
}

func TestWorkerdIsSetApartFromItsParent(t *testing.T) {
	t.Setenv("TMPDIR", t.TempDir())
	_, pid, _ := startParent(t)
	if group, err := syscall.Getpgid(pid); err != nil || group != pid {
		t.Errorf("workerd %d is in process group %d, where Ctrl-C reaches it (%v)", pid, group, err)
	}
	if environment := procFile(pid, "environ"); environment == "" || strings.Contains(environment, "hunter2") {
		t.Error("workerd's environment is unreadable or holds the user's secret")
	}
	if limits := regexp.MustCompile(`open files +(\w+) +(\w+)`).FindStringSubmatch(procFile(pid, "limits")); len(limits) != 3 || limits[1] != limits[2] {
		t.Errorf("the soft limit is not the hard one: %v", limits)
	}
}
