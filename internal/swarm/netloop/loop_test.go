package netloop

import (
	"bytes"
	"errors"
	"io"
	"net"
	"slices"
	"testing"
	"time"

	"go.uber.org/goleak"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type collector struct {
	data   []byte
	broken chan error
}

func (c *collector) Received(data []byte) { c.data = append(c.data, data...) }
func (c *collector) Broken(err error)     { c.broken <- err }

func onEveryPoller(t *testing.T, test func(t *testing.T, loop *Loop)) {
	native, err := Start()
	if err != nil {
		t.Fatal(err)
	}
	for name, loop := range map[string]*Loop{"native": native, "portable": startOn(newPortablePoller())} {
		t.Run(name, func(t *testing.T) {
			defer loop.Stop()
			test(t, loop)
		})
	}
}

func connect(t *testing.T, loop *Loop) (socket Socket, received *collector, peer net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	conn, err := net.Dial("tcp", listener.Addr().String())
	if err != nil {
		t.Fatal(err)
	}
	if peer, err = listener.Accept(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { peer.Close() })
	received = &collector{broken: make(chan error, 1)}
	loop.Call(func() { socket, err = loop.Adopt(conn.(*net.TCPConn), received) })
	if err != nil {
		t.Fatal(err)
	}
	return socket, received, peer
}

func TestMoreThanTheKernelTakesArrivesInOrder(t *testing.T) {
	onEveryPoller(t, func(t *testing.T, loop *Loop) {
		socket, received, peer := connect(t, loop)
		sent := bytes.Repeat([]byte("0123456789abcde"), 1<<20)
		loop.Call(func() { socket.Write(sent[:len(sent)-7]); socket.Write(sent[len(sent)-7:]) })
		if _, err := io.CopyN(peer, peer, int64(len(sent))); err != nil {
			t.Fatal(err)
		}
		peer.Close()
		if err := <-received.broken; !errors.Is(err, io.EOF) || !bytes.Equal(received.data, sent) {
			t.Fatalf("got %d of %d bytes, then %v", len(received.data), len(sent), err)
		}
	})
}

func TestAPausedSocketReadsNothingUntilResumed(t *testing.T) {
	onEveryPoller(t, func(t *testing.T, loop *Loop) {
		socket, received, peer := connect(t, loop)
		loop.Call(socket.Pause)
		_, _ = peer.Write([]byte("held"))
		time.Sleep(50 * time.Millisecond)
		loop.Call(func() {
			if len(received.data) > 0 {
				t.Error("read while paused")
			}
			socket.Resume()
		})
		peer.Close()
		<-received.broken
		if string(received.data) != "held" {
			t.Fatalf("got %q", received.data)
		}
	})
}

func TestResetIsNotAnOrderlyEnd(t *testing.T) {
	onEveryPoller(t, func(t *testing.T, loop *Loop) {
		socket, _, peer := connect(t, loop)
		loop.Call(socket.Reset)
		if _, err := peer.Read(make([]byte, 1)); err == nil || errors.Is(err, io.EOF) {
			t.Fatalf("peer saw %v", err)
		}
	})
}

func TestTimersFireInOrderAndNeverEarly(t *testing.T) {
	onEveryPoller(t, func(t *testing.T, loop *Loop) {
		var order []int
		finished := make(chan struct{})
		loop.Call(func() {
			start := Now()
			for _, ms := range []int{30, 10, 20, 15} {
				timer := loop.At(start.Add(time.Duration(ms)*time.Millisecond), func(due Instant) {
					if Now() < due {
						t.Error("early")
					}
					if order = append(order, ms); ms == 30 {
						close(finished)
					}
				})
				if ms == 15 {
					timer.Stop()
				}
			}
		})
		<-finished
		if !slices.Equal(order, []int{10, 20, 30}) {
			t.Fatal(order)
		}
	})
}
