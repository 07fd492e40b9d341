package workerd

import "os/exec"

// heldSockets holds nothing on Windows, where os/exec cannot pass a socket to a
// child. workerd binds the address itself, and binds it again after a restart.
type heldSockets struct{}

func (heldSockets) hold(int) error { return nil }

func (heldSockets) pass(cmd *exec.Cmd, index int, address string) {
	cmd.Args = append(cmd.Args, "--socket-addr="+socketName(index)+"="+address)
}

func (heldSockets) release() {}
