//go:build unix

package workerd

import (
	"fmt"
	"net"
	"os"
	"os/exec"
)

// heldSockets are listening sockets that workerd inherits. While we hold them,
// nothing else can take their ports during a restart.
type heldSockets struct {
	files []*os.File
}

func (s *heldSockets) hold(count int) error {
	for range count {
		listener, err := net.ListenTCP("tcp4", &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1)})
		if err != nil {
			return fmt.Errorf("loopback port for workerd: %w", err)
		}
		file, err := listener.File()
		listener.Close()
		if err != nil {
			return fmt.Errorf("loopback port for workerd: %w", err)
		}
		s.files = append(s.files, file)
	}
	return nil
}

func (s *heldSockets) pass(cmd *exec.Cmd, index int, _ string) {
	const firstExtraDescriptor = 3
	cmd.Args = append(cmd.Args, fmt.Sprintf("--socket-fd=%s=%d", socketName(index), firstExtraDescriptor+len(cmd.ExtraFiles)))
	cmd.ExtraFiles = append(cmd.ExtraFiles, s.files[index])
}

func (s *heldSockets) release() {
	for _, file := range s.files {
		file.Close()
	}
}
