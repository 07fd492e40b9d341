package netloop

import (
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

type epollPoller struct {
	epoll, wakeup int
	// alarm is a timerfd: epoll's own timeout is in whole milliseconds, which
	// would add up to one to every round trip.
	alarm   int
	alarmAt Instant
	// The loop waits by parking on its epoll descriptor in Go's own poller.
	file      *os.File
	parking   syscall.RawConn
	collector func(uintptr) bool
	ready     int
	overdue   bool

	// counted is the number of events since countedFrom. busy is set if the last period had many.
	counted     int
	countedFrom Instant
	busy        bool

	sockets []*epollSocket // by descriptor
	events  [256]unix.EpollEvent
	buffer  [128 << 10]byte
}

func newPoller() (poller, error) {
	p := &epollPoller{alarmAt: Never}
	var epollErr, wakeupErr, alarmErr error
	p.epoll, epollErr = unix.EpollCreate1(unix.EPOLL_CLOEXEC)
	p.wakeup, wakeupErr = unix.Eventfd(0, unix.EFD_CLOEXEC|unix.EFD_NONBLOCK)
	p.alarm, alarmErr = unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_CLOEXEC|unix.TFD_NONBLOCK)
	// Edge-triggered, so that neither has to be read after it fires.
	err := errors.Join(epollErr, wakeupErr, alarmErr, unix.SetNonblock(p.epoll, true),
		p.control(unix.EPOLL_CTL_ADD, p.wakeup, unix.EPOLLIN|unix.EPOLLET),
		p.control(unix.EPOLL_CTL_ADD, p.alarm, unix.EPOLLIN|unix.EPOLLET))
	p.file = os.NewFile(uintptr(p.epoll), "epoll")
	p.collector = p.collect
	if err == nil {
		p.parking, err = p.file.SyscallConn()
	}
	if err != nil {
		p.close()
		return nil, fmt.Errorf("event loop: %w", err)
	}
	return p, nil
}

func (p *epollPoller) control(operation, fd int, events uint32) error {
	return unix.EpollCtl(p.epoll, operation, fd, &unix.EpollEvent{Events: events, Fd: int32(fd)})
}

func (p *epollPoller) wake() {
	_, _ = unix.Write(p.wakeup, []byte{1, 0, 0, 0, 0, 0, 0, 0})
}

// raw makes a system call that never blocks without telling the scheduler. A loop that
// does tell it keeps its monitor thread polling, which costs a third as much again.
func raw(call uintptr, fd int, data unsafe.Pointer, size int) (int, error) {
	n, _, errno := unix.RawSyscall6(call, uintptr(fd), uintptr(data), uintptr(size), 0, 0, 0)
	if errno != 0 {
		return 0, errno
	}
	return int(n), nil
}

// collect reports whether the wait is over.
func (p *epollPoller) collect(uintptr) bool {
	p.ready, _ = raw(unix.SYS_EPOLL_PWAIT, p.epoll, unsafe.Pointer(&p.events[0]), len(p.events))
	return p.ready > 0 || p.overdue
}

const (
	// Waking for a frame costs more than reading it, so a loop with this many events a second lets them collect.
	busyFrom  = 8000
	gatherFor = 300 * time.Microsecond
	countFor  = 100 * time.Millisecond
	// A loop that found this many events at once is collecting enough already.
	fullBatch = 8
)

// gather rests a busy loop, which delays a frame by gatherFor at the most. It delays no timer.
func (p *epollPoller) gather(deadline Instant) {
	now := Now()
	p.counted += p.ready
	if counting := now.Sub(p.countedFrom); counting > countFor {
		p.busy = float64(p.counted) > busyFrom*counting.Seconds()
		p.counted = 0
		p.countedFrom = now
	}
	if rest := min(gatherFor, deadline.Sub(now)); p.busy && p.ready < fullBatch && rest > 0 {
		length := unix.NsecToTimespec(int64(rest))
		_, _, _ = unix.RawSyscall(unix.SYS_NANOSLEEP, uintptr(unsafe.Pointer(&length)), 0, 0)
	}
}

func (p *epollPoller) wait(deadline Instant) {
	p.gather(deadline)
	left := deadline.Sub(Now())
	p.overdue = left <= 0
	if !p.overdue && deadline != p.alarmAt && deadline != Never {
		p.alarmAt = deadline
		_ = unix.TimerfdSettime(p.alarm, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(left))}, nil)
	}
	_ = p.parking.Read(p.collector)
	for _, event := range p.events[:p.ready] {
		switch fd := int(event.Fd); {
		case fd == p.alarm:
			p.alarmAt = Never
		case fd < len(p.sockets) && p.sockets[fd] != nil:
			p.sockets[fd].handle(event.Events)
		}
	}
}

func (p *epollPoller) adopt(conn *net.TCPConn, receiver Receiver) (Socket, error) {
	defer conn.Close()
	raw, err := conn.SyscallConn()
	if err != nil {
		return nil, err
	}
	// A copy of the descriptor outlives conn, which Go's own poller then forgets.
	var fd int
	var copyErr error
	err = raw.Control(func(original uintptr) { fd, copyErr = unix.FcntlInt(original, unix.F_DUPFD_CLOEXEC, 0) })
	if err = errors.Join(err, copyErr); err != nil {
		return nil, err
	}
	if err := p.control(unix.EPOLL_CTL_ADD, fd, unix.EPOLLIN); err != nil {
		_ = unix.Close(fd)
		return nil, err
	}
	for len(p.sockets) <= fd {
		p.sockets = append(p.sockets, nil)
	}
	p.sockets[fd] = &epollSocket{poller: p, fd: fd, receiver: receiver}
	return p.sockets[fd], nil
}

func (p *epollPoller) close() {
	for _, socket := range p.sockets {
		if socket != nil {
			socket.Close()
		}
	}
	_ = p.file.Close()
	_ = unix.Close(p.wakeup)
	_ = unix.Close(p.alarm)
}

type epollSocket struct {
	poller   *epollPoller
	receiver Receiver
	queue    []byte
	fd       int
	paused   bool
	closed   bool
}

func (s *epollSocket) handle(events uint32) {
	if events&unix.EPOLLOUT != 0 {
		s.queue = s.queue[s.writeNow(s.queue):]
		if len(s.queue) == 0 {
			s.queue = nil
			s.watch()
		}
	}
	if events&^unix.EPOLLOUT == 0 {
		return
	}
	n, err := raw(unix.SYS_READ, s.fd, unsafe.Pointer(&s.poller.buffer), len(s.poller.buffer))
	switch {
	case n > 0:
		s.receiver.Received(s.poller.buffer[:n])
	case errors.Is(err, unix.EAGAIN), errors.Is(err, unix.EINTR):
	default:
		if err == nil {
			err = io.EOF
		}
		s.Close()
		s.receiver.Broken(err)
	}
}

// writeNow returns how much of data is dealt with. A failed write drops the
// data: the next read reports the broken socket.
func (s *epollSocket) writeNow(data []byte) int {
	n, err := unix.Write(s.fd, data)
	if err != nil && !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
		return len(data)
	}
	return max(n, 0)
}

func (s *epollSocket) watch() {
	if s.closed {
		return
	}
	var events uint32
	if !s.paused {
		events |= unix.EPOLLIN
	}
	if len(s.queue) > 0 {
		events |= unix.EPOLLOUT
	}
	_ = s.poller.control(unix.EPOLL_CTL_MOD, s.fd, events)
}

func (s *epollSocket) Write(data []byte) {
	switch {
	case s.closed:
	case len(s.queue) > 0:
		s.queue = append(s.queue, data...)
	default:
		if rest := data[s.writeNow(data):]; len(rest) > 0 {
			s.queue = append(s.queue, rest...)
			s.watch()
		}
	}
}

func (s *epollSocket) Queued() int { return len(s.queue) }
func (s *epollSocket) Pause()      { s.paused = true; s.watch() }
func (s *epollSocket) Resume()     { s.paused = false; s.watch() }

func (s *epollSocket) Close() {
	if s.closed {
		return
	}
	s.closed = true
	s.queue = nil
	s.poller.sockets[s.fd] = nil
	// A child process that is just starting may hold a copy, which would keep it in the set.
	_ = s.poller.control(unix.EPOLL_CTL_DEL, s.fd, 0)
	_ = unix.Close(s.fd)
}

func (s *epollSocket) Reset() {
	if !s.closed {
		_ = unix.SetsockoptLinger(s.fd, unix.SOL_SOCKET, unix.SO_LINGER, &unix.Linger{Onoff: 1})
		s.Close()
	}
}
