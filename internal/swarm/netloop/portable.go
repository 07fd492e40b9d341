package netloop

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

// portablePoller serves systems without epoll, with goroutines for each socket.
type portablePoller struct {
	reads   chan portableRead
	woken   chan struct{}
	alarm   *time.Timer
	sockets map[*portableSocket]struct{}
}

type portableRead struct {
	socket *portableSocket
	data   []byte
	err    error
}

func newPortablePoller() *portablePoller {
	return &portablePoller{
		reads:   make(chan portableRead, 256),
		woken:   make(chan struct{}, 1),
		alarm:   time.NewTimer(time.Hour),
		sockets: map[*portableSocket]struct{}{},
	}
}

func (p *portablePoller) wake() { signal(p.woken) }

func signal(channel chan struct{}) {
	select {
	case channel <- struct{}{}:
	default:
	}
}

func (p *portablePoller) wait(deadline Instant) {
	p.alarm.Reset(deadline.Sub(Now()))
	select {
	case <-p.woken:
	case <-p.alarm.C:
	case read := <-p.reads:
		read.socket.deliver(read)
	}
}

func (p *portablePoller) adopt(conn *net.TCPConn, receiver Receiver) (Socket, error) {
	socket := &portableSocket{
		poller: p, conn: conn, receiver: receiver,
		mayRead: make(chan struct{}, 1), ended: make(chan struct{}),
	}
	p.sockets[socket] = struct{}{}
	go socket.readAll()
	return socket, nil
}

func (p *portablePoller) close() {
	for socket := range p.sockets {
		socket.Close()
	}
}

type portableSocket struct {
	poller   *portablePoller
	conn     *net.TCPConn
	receiver Receiver
	mayRead  chan struct{}
	ended    chan struct{}
	held     *portableRead // read while paused
	paused   bool
	closed   bool
	queued   atomic.Int64

	mutex   sync.Mutex
	queue   []byte
	writing bool
	closing bool
}

func (s *portableSocket) readAll() {
	buffer := make([]byte, 8<<10)
	for {
		n, err := s.conn.Read(buffer)
		select {
		case s.poller.reads <- portableRead{s, buffer[:n], err}:
		case <-s.ended:
			return
		}
		select {
		case <-s.mayRead:
		case <-s.ended:
			return
		}
	}
}

func (s *portableSocket) deliver(read portableRead) {
	switch {
	case s.closed:
	case s.paused:
		held := read
		s.held = &held
	case len(read.data) > 0:
		s.receiver.Received(read.data)
		signal(s.mayRead)
	default:
		s.Close()
		s.receiver.Broken(read.err)
	}
}

func (s *portableSocket) Write(data []byte) {
	if s.closed {
		return
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.queue = append(s.queue, data...)
	s.queued.Add(int64(len(data)))
	if !s.writing {
		s.writing = true
		go s.writeAll()
	}
}

func (s *portableSocket) writeAll() {
	for {
		s.mutex.Lock()
		data, closing := s.queue, s.closing
		s.queue = nil
		s.writing = len(data) > 0
		s.mutex.Unlock()
		if len(data) == 0 {
			if closing {
				_ = s.conn.Close()
			}
			return
		}
		_, _ = s.conn.Write(data) // the reader reports a broken socket
		s.queued.Add(-int64(len(data)))
	}
}

func (s *portableSocket) Queued() int { return int(s.queued.Load()) }
func (s *portableSocket) Pause()      { s.paused = true }

func (s *portableSocket) Resume() {
	s.paused = false
	if held := s.held; held != nil {
		s.held = nil
		s.deliver(*held)
	}
}

func (s *portableSocket) Close() {
	if s.closed {
		return
	}
	s.closed = true
	close(s.ended)
	delete(s.poller.sockets, s)
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.closing = true
	if s.writing {
		// The last write is often a close frame: give it a moment to leave.
		_ = s.conn.SetWriteDeadline(time.Now().Add(time.Second))
	} else {
		_ = s.conn.Close()
	}
}

func (s *portableSocket) Reset() {
	_ = s.conn.SetLinger(0)
	s.Close()
}
