package wsclient

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"unicode/utf8"

	"github.com/gobwas/ws"
)

// keptBufferBytes is the most that a connection keeps of a buffer between messages.
const keptBufferBytes = 8 << 10

// frameReader is what a connection holds of frames that have arrived in part.
type frameReader struct {
	partial   []byte    // the start of a frame
	fragments []byte    // the start of a message
	first     ws.Header // of the message being put together
	history   []byte

	fragmented, compressed, keepsHistory bool
}

func (c *Conn) readFrames(data []byte) {
	reader := &c.frames
	buffered := len(reader.partial) > 0
	if buffered {
		reader.partial = append(reader.partial, data...)
		data = reader.partial
	}
	for !c.ended {
		used, err := c.readFrame(data)
		if err != nil {
			c.write(ws.OpClose, ws.NewCloseFrameBody(ws.StatusProtocolError, ""))
			c.end(End{By: BadFrame, Code: int(ws.StatusProtocolError), Reason: err.Error()})
		}
		if used == 0 {
			break
		}
		data = data[used:]
	}
	switch {
	case c.ended:
		*reader = frameReader{}
	case len(data) == 0:
		reader.partial = emptied(reader.partial)
	case !buffered || len(data) < len(reader.partial):
		reader.partial = append(reader.partial[:0], data...)
	}
}

func emptied(buffer []byte) []byte {
	if cap(buffer) > keptBufferBytes {
		return nil
	}
	return buffer[:0]
}

// readFrame returns the size of the frame that it read, or 0 if it is not all there.
func (c *Conn) readFrame(data []byte) (int, error) {
	header, headerSize := parseHeader(data)
	if headerSize == 0 {
		return 0, nil
	}
	if err := c.frames.check(header); err != nil {
		return 0, err
	}
	size := headerSize + int(header.Length)
	if len(data) < size {
		return 0, nil
	}
	payload := data[headerSize:size]
	switch header.OpCode {
	case ws.OpPing:
		c.write(ws.OpPong, payload)
	case ws.OpPong:
	case ws.OpClose:
		c.readClose(payload)
	default:
		return size, c.readData(header, payload)
	}
	return size, nil
}

func parseHeader(data []byte) (header ws.Header, size int) {
	if len(data) < 2 {
		return header, 0
	}
	header = ws.Header{
		Fin: data[0]&0x80 != 0, Rsv: data[0] >> 4 & 7, OpCode: ws.OpCode(data[0] & 0x0f),
		Masked: data[1]&0x80 != 0, Length: int64(data[1] & 0x7f),
	}
	switch {
	case header.Length < 126:
		return header, 2
	case header.Length == 126 && len(data) >= 4:
		header.Length = int64(binary.BigEndian.Uint16(data[2:]))
		return header, 4
	case header.Length == 127 && len(data) >= 10:
		header.Length = int64(min(binary.BigEndian.Uint64(data[2:]), math.MaxInt32))
		return header, 10
	}
	return header, 0
}

func (r *frameReader) check(header ws.Header) error {
	state := ws.StateClientSide
	if r.fragmented {
		state |= ws.StateFragmented
	}
	startsMessage := header.OpCode == ws.OpText || header.OpCode == ws.OpBinary
	if r.compressed && startsMessage && header.Rsv == ws.Rsv(true, false, false) {
		state |= ws.StateExtended
	}
	if header.Length+int64(len(r.fragments)) > MaxMessageBytes {
		return fmt.Errorf("message is larger than %d MiB", MaxMessageBytes>>20)
	}
	return ws.CheckHeader(header, state)
}

func (c *Conn) readClose(payload []byte) {
	if c.closeCode != 0 {
		c.end(End{By: ByPlayer, Code: c.closeCode})
		return
	}
	code, reason := ws.ParseCloseFrameData(payload)
	if code == 0 {
		code, payload = ws.StatusNoStatusRcvd, nil
	}
	c.leftOpen = c.ignoresClose
	if !c.leftOpen {
		c.write(ws.OpClose, payload[:min(2, len(payload))])
	}
	c.heardClose = &End{By: ByRoom, Code: int(code), Reason: reason}
	if !c.muted {
		c.end(*c.heardClose)
	}
}

func (c *Conn) readData(header ws.Header, message []byte) error {
	reader := &c.frames
	if !reader.fragmented {
		reader.first = header
	}
	if reader.fragmented || !header.Fin {
		reader.fragments = append(reader.fragments, message...)
		reader.fragmented = !header.Fin
		if reader.fragmented {
			return nil
		}
		message, reader.fragments = reader.fragments, emptied(reader.fragments)
	}
	if reader.first.Rsv1() {
		var err error
		if message, err = c.shared.inflater.inflate(message, reader.history); err != nil {
			return err
		}
		if reader.keepsHistory {
			reader.history = remember(reader.history, message)
		}
	}
	isBinary := reader.first.OpCode == ws.OpBinary
	if !isBinary && !utf8.Valid(message) {
		return errors.New("text message is not UTF-8")
	}
	return c.handler.Message(message, isBinary)
}
