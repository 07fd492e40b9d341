package wsclient

import (
	"encoding/binary"
	"math/rand/v2"
	"time"

	"github.com/gobwas/ws"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

const (
	// MaxMessageBytes is the largest message that is read, before or after inflating.
	MaxMessageBytes = 32 << 20
	// closeDeadline is how long a room has to answer a close frame.
	closeDeadline = 3 * time.Second
	// maxQueuedBytes bounds what is kept for a room that has stopped reading.
	maxQueuedBytes = 1 << 20
)

// Ender is who or what ended a connection.
type Ender int

// The ways in which a connection ends.
const (
	// ByPlayer is a Close or a Reset.
	ByPlayer Ender = iota
	// ByRoom is a close frame that the player did not ask for.
	ByRoom
	// Dropped is an end with no close frame.
	Dropped
	// BadFrame is an end because of something that could not be read.
	BadFrame
)

// End is how a connection ended.
type End struct {
	By Ender
	// Code is the close code: 1005 for a close frame without one, 1006 for no close frame.
	Code   int
	Reason string
	// Unanswered means that the room never answered the player's close frame.
	Unanswered bool
}

// Handler hears of a connection's events, on its loop.
type Handler interface {
	// Wire is told of bytes as they come off the socket, with framing and TLS.
	Wire(bytes int)
	// Message must not keep data. An error ends the connection as a bad frame.
	Message(data []byte, binary bool) error
	// Ended is called once, last.
	Ended(End)
}

// Shared is the scratch space of all the connections on one loop.
type Shared struct {
	Loop *netloop.Loop
	// Reads and Writes count what the connections have done, so that a fast clock can tell when they are still.
	Reads, Writes int

	inflater inflater
	outgoing []byte
	plain    [16 << 10]byte
}

// Link stands between a socket and its connection, to make the network worse.
type Link interface {
	netloop.Receiver
	// Between is told of both ends, and returns the socket that the connection is to use.
	Between(socket netloop.Socket, conn netloop.Receiver) netloop.Socket
}

// Conn is an open connection. It may be used only on its loop.
type Conn struct {
	shared  *Shared
	socket  netloop.Socket
	secure  *secureStream
	handler Handler
	frames  frameReader

	early      []byte
	closeCode  int // of the close frame that the player sent
	closeTimer *netloop.Timer
	ended      bool
	// muted is set for a player who has gone silent, and heardClose when the room then closed.
	muted      bool
	heardClose *End
	// ignoresClose is set by IgnoreClose, and leftOpen while its socket outlives the connection.
	ignoresClose, leftOpen bool
}

// Attach moves the connection to a loop, on which it must be called. link may be nil.
func (h *Handshake) Attach(shared *Shared, handler Handler, link Link) (*Conn, error) {
	conn := &Conn{shared: shared, secure: h.secure, handler: handler, early: h.early}
	conn.frames.compressed, conn.frames.keepsHistory = h.Compressed, h.keepsHistory
	var receiver netloop.Receiver = conn
	if link != nil {
		receiver = link
	}
	var err error
	if conn.socket, err = shared.Loop.Adopt(h.tcp, receiver); err != nil {
		return nil, err
	}
	if link != nil {
		conn.socket = link.Between(conn.socket, conn)
	}
	if conn.secure != nil {
		conn.secure.socket = conn.socket
	}
	return conn, nil
}

// ReadEarly delivers the frames that came with the upgrade. Call it straight after
// Attach, once the handler is ready.
func (c *Conn) ReadEarly() {
	early := c.early
	c.early = nil
	c.handler.Wire(len(early))
	c.readFrames(early)
	c.Received(nil) // TLS may hold more
}

// Received implements netloop.Receiver.
func (c *Conn) Received(data []byte) {
	if c.ended {
		return
	}
	c.shared.Reads++
	c.handler.Wire(len(data))
	if c.secure == nil {
		c.readFrames(data)
	} else if err := c.secure.decrypt(data, c); err != nil {
		c.Broken(err)
	}
}

// Broken implements netloop.Receiver.
func (c *Conn) Broken(error) {
	if c.leftOpen {
		c.leftOpen = false
		c.socket.Close()
	}
	if c.closeCode != 0 {
		c.end(End{By: ByPlayer, Code: c.closeCode, Unanswered: true})
	} else {
		c.end(End{By: Dropped, Code: int(ws.StatusAbnormalClosure)})
	}
}

// Send writes one message, uncompressed. It reports false if the connection is
// closing, or the room has left a megabyte unread.
func (c *Conn) Send(data []byte, isBinary bool) bool {
	if c.ended || c.closeCode != 0 || c.socket.Queued() > maxQueuedBytes {
		return false
	}
	if isBinary {
		c.write(ws.OpBinary, data)
	} else {
		c.write(ws.OpText, data)
	}
	return true
}

// Close sends a close frame, and ends the connection when the room answers or at a deadline.
func (c *Conn) Close(code int) { c.CloseSaying(code, "") }

// CloseSaying is Close with a reason.
func (c *Conn) CloseSaying(code int, reason string) {
	if c.ended || c.closeCode != 0 {
		return
	}
	c.closeCode = code
	c.write(ws.OpClose, ws.NewCloseFrameBody(ws.StatusCode(code), reason))
	c.closeTimer = c.shared.Loop.At(c.shared.Loop.Now().Add(closeDeadline), func(netloop.Instant) { c.Broken(nil) })
}

// Reset ends the connection as a killed app does, with a TCP reset.
func (c *Conn) Reset() {
	c.leftOpen = false
	c.socket.Reset()
	c.end(End{By: ByPlayer, Code: int(ws.StatusAbnormalClosure)})
}

// Mute makes the connection send nothing more, not even the answer to a close frame, as when a phone loses its signal.
func (c *Conn) Mute() { c.muted = true }

// IgnoreClose makes the connection leave a close frame unanswered. It ends for its handler, and its socket stays open
// until Reset, or until the loop stops.
func (c *Conn) IgnoreClose() { c.ignoresClose = true }

// LeftOpen reports whether the room is still waiting for the answer to its close frame.
func (c *Conn) LeftOpen() bool { return c.leftOpen }

// HandTo gives the connection's further events to another handler.
func (c *Conn) HandTo(handler Handler) { c.handler = handler }

func (c *Conn) end(how End) {
	if c.ended {
		return
	}
	if c.heardClose != nil {
		how = *c.heardClose
	}
	c.ended = true
	c.shared.Writes++
	c.closeTimer.Stop()
	if !c.leftOpen {
		c.socket.Close()
	}
	c.handler.Ended(how)
}

func (c *Conn) write(op ws.OpCode, payload []byte) {
	if c.muted {
		return
	}
	c.shared.Writes++
	const final, masked = 0x80, 0x80
	frame := append(c.shared.outgoing[:0], final|byte(op))
	switch size := len(payload); {
	case size < 126:
		frame = append(frame, masked|byte(size))
	case size < 1<<16:
		frame = binary.BigEndian.AppendUint16(append(frame, masked|126), uint16(size))
	default:
		frame = binary.BigEndian.AppendUint64(append(frame, masked|127), uint64(size))
	}
	var mask [4]byte
	binary.BigEndian.PutUint32(mask[:], rand.Uint32())
	frame = append(append(frame, mask[:]...), payload...)
	ws.Cipher(frame[len(frame)-len(payload):], mask, 0)
	c.shared.outgoing = frame
	if c.secure != nil {
		_, _ = c.secure.tls.Write(frame) // a failure shows on the next read
	} else {
		c.socket.Write(frame)
	}
}
