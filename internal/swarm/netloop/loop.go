// Package netloop runs many sockets and timers on one goroutine.
//
// A goroutine for each socket costs a stack, a read buffer and two system calls
// for each frame. On Linux the loop reads through epoll into one shared buffer,
// and whatever it calls may use its state without a lock.
package netloop

import (
	"net"
	"sync"
	"sync/atomic"
	"time"
)

var epoch = time.Now()

// Instant is a reading of the monotonic clock that all loops share.
type Instant time.Duration

// Now reads the clock.
func Now() Instant { return Instant(time.Since(epoch)) }

// Add returns the instant d later.
func (i Instant) Add(d time.Duration) Instant { return i + Instant(d) }

// Sub returns the time since an earlier instant.
func (i Instant) Sub(earlier Instant) time.Duration { return time.Duration(i - earlier) }

// Time converts the instant to wall-clock time.
func (i Instant) Time() time.Time { return epoch.Add(time.Duration(i)) }

// Clock is the time by which some loops go: that of Now, plus all that has been skipped. The zero value is ready.
type Clock struct{ skipped, pausedAt atomic.Int64 }

// Now reads the clock. It may be called from any goroutine.
func (c *Clock) Now() Instant {
	running := Now() + Instant(c.skipped.Load())
	return max(running, Instant(c.pausedAt.Load()))
}

// Pause makes the clock stand still until SkipTo, or real time, takes it further. So less may be skipped than before.
func (c *Clock) Pause() {
	c.pausedAt.Store(int64(c.Now()))
	c.skipped.Store(0)
}

// SkipTo sets how much has been skipped in all. A loop fires the timers that are then due when it next wakes.
func (c *Clock) SkipTo(total time.Duration) { c.skipped.Store(int64(total)) }

// Receiver takes what a socket reads. Both methods run on the loop.
type Receiver interface {
	// Received may change data, and must not keep it.
	Received(data []byte)
	// Broken is called once if the peer or the network ends the socket.
	Broken(err error)
}

// Socket is a TCP connection that belongs to a loop. No method blocks, and all
// do nothing once the socket has ended.
type Socket interface {
	// Write copies and queues what the kernel does not take at once.
	Write(data []byte)
	// Queued is the number of bytes that Write still holds.
	Queued() int
	// Pause stops reading, so that the peer feels the back-pressure.
	Pause()
	Resume()
	Close()
	// Reset ends the connection with a TCP reset.
	Reset()
}

// poller is the part of a loop that differs between systems.
type poller interface {
	// wait delivers socket events, and returns after some, at the deadline or when woken.
	wait(deadline Instant)
	wake()
	adopt(conn *net.TCPConn, receiver Receiver) (Socket, error)
	close()
}

// Loop owns sockets and timers. Only Now, Post, Call and Stop may be used from other goroutines.
type Loop struct {
	*Clock
	poller poller
	timers timerHeap
	done   chan struct{}

	mutex   sync.Mutex
	posted  []func()
	stopped bool
}

// Start runs a new loop until Stop.
func Start() (*Loop, error) {
	poller, err := newPoller()
	if err != nil {
		return nil, err
	}
	return startOn(poller), nil
}

func startOn(poller poller) *Loop {
	loop := &Loop{Clock: &Clock{}, poller: poller, done: make(chan struct{})}
	go loop.run()
	return loop
}

func (l *Loop) run() {
	defer close(l.done)
	defer l.poller.close()
	var batch []func()
	for {
		l.mutex.Lock()
		batch, l.posted = l.posted, batch[:0]
		stopped := l.stopped
		l.mutex.Unlock()
		for _, work := range batch {
			work()
		}
		clear(batch)
		if stopped {
			return
		}
		next := l.FireDue()
		if next != Never {
			next -= Instant(l.skipped.Load())
		}
		l.poller.wait(next)
	}
}

// Post runs work on the loop soon. It reports false if the loop has stopped.
func (l *Loop) Post(work func()) bool {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if l.stopped {
		return false
	}
	l.posted = append(l.posted, work)
	if len(l.posted) == 1 {
		l.poller.wake()
	}
	return true
}

// Call runs work on the loop and waits for it. It must not be called from the loop.
func (l *Loop) Call(work func()) {
	finished := make(chan struct{})
	if l.Post(func() { work(); close(finished) }) {
		<-finished
	}
}

// Stop runs what was posted, closes every socket and waits for the loop to end.
func (l *Loop) Stop() {
	l.mutex.Lock()
	if !l.stopped {
		l.stopped = true
		l.poller.wake()
	}
	l.mutex.Unlock()
	<-l.done
}

// Adopt takes over a connection, which the caller must not use again, even after an error.
func (l *Loop) Adopt(conn *net.TCPConn, receiver Receiver) (Socket, error) {
	return l.poller.adopt(conn, receiver)
}
