package wsclient

import (
	"crypto/tls"
	"errors"
	"net"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// secureStream lets crypto/tls, which expects to block, run on a loop. It uses the
// real connection for the handshake, and after that only the bytes that it is fed.
type secureStream struct {
	net.Conn
	tls    *tls.Conn
	socket netloop.Socket // nil during the handshake
	fed    []byte
}

func newSecureStream(conn net.Conn, host string) *secureStream {
	stream := &secureStream{Conn: conn}
	stream.tls = tls.Client(stream, &tls.Config{ServerName: host})
	return stream
}

// drained says that the bytes fed are used up. It is temporary, since crypto/tls gives up after any other error.
type drained struct{}

func (drained) Error() string   { return "no more bytes yet" }
func (drained) Timeout() bool   { return true }
func (drained) Temporary() bool { return true }

var errDrained error = drained{}

func (s *secureStream) Read(into []byte) (int, error) {
	if s.socket == nil {
		return s.Conn.Read(into)
	}
	if len(s.fed) == 0 {
		return 0, errDrained
	}
	n := copy(into, s.fed)
	s.fed = s.fed[n:]
	return n, nil
}

func (s *secureStream) Write(data []byte) (int, error) {
	if s.socket == nil {
		return s.Conn.Write(data)
	}
	s.socket.Write(data)
	return len(data), nil
}

func (s *secureStream) SetWriteDeadline(time.Time) error { return nil }

// decrypt hands what records holds to the connection.
func (s *secureStream) decrypt(records []byte, conn *Conn) error {
	s.fed = records
	for !conn.ended {
		n, err := s.tls.Read(conn.shared.plain[:])
		conn.readFrames(conn.shared.plain[:n])
		if errors.Is(err, errDrained) {
			return nil
		} else if err != nil {
			return err
		}
	}
	return nil
}
