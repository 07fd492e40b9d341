package wsclient

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"github.com/gobwas/ws"
	"github.com/klauspost/compress/flate"
	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/seeded"
)

type nullSocket struct{ written []byte }

func (s *nullSocket) Write(data []byte) { s.written = append(s.written, data...) }
func (*nullSocket) Queued() int         { return 0 }
func (*nullSocket) Pause()              {}
func (*nullSocket) Resume()             {}
func (*nullSocket) Close()              {}
func (*nullSocket) Reset()              {}

type transcript struct {
	messages []string
	ends     []End
}

func (*transcript) Wire(int)        {}
func (r *transcript) Ended(end End) { r.ends = append(r.ends, end) }

func (r *transcript) Message(data []byte, _ bool) error {
	r.messages = append(r.messages, string(data))
	return nil
}

func offlineConn() (*Conn, *transcript) {
	heard := &transcript{}
	return &Conn{
		shared: &Shared{}, socket: &nullSocket{}, handler: heard,
		frames: frameReader{compressed: true, keepsHistory: true},
	}, heard
}

type deflater struct {
	buffer bytes.Buffer
	writer *flate.Writer
}

func (d *deflater) frame(message []byte) ws.Frame {
	if d.writer == nil {
		d.writer, _ = flate.NewWriter(&d.buffer, flate.DefaultCompression)
	}
	d.buffer.Reset()
	_, _ = d.writer.Write(message)
	_ = d.writer.Flush()
	frame := ws.NewTextFrame(bytes.Clone(d.buffer.Bytes()[:d.buffer.Len()-4]))
	frame.Header.Rsv = ws.Rsv(true, false, false)
	return frame
}

func TestMessagesSurviveAnyCutCompressionAndFragmenting(t *testing.T) {
	property := func(t *rapid.T) {
		var sent []string
		var stream []byte
		var compressor deflater
		for range rapid.IntRange(1, 12).Draw(t, "messages") {
			message := strings.Repeat(rapid.StringN(0, 30, -1).Draw(t, "text"), rapid.IntRange(1, 2000).Draw(t, "repeat"))
			sent = append(sent, message)
			frame := ws.NewTextFrame([]byte(message))
			if rapid.Bool().Draw(t, "compressed") {
				frame = compressor.frame([]byte(message))
			}
			if rapid.Bool().Draw(t, "fragmented") {
				half := len(frame.Payload) / 2
				first := ws.NewFrame(ws.OpText, false, frame.Payload[:half])
				first.Header.Rsv = frame.Header.Rsv
				stream = slices.Concat(stream, ws.MustCompileFrame(first), ws.MustCompileFrame(ws.NewPingFrame(nil)))
				frame = ws.NewFrame(ws.OpContinuation, true, frame.Payload[half:])
			}
			stream = append(stream, ws.MustCompileFrame(frame)...)
		}
		conn, heard := offlineConn()
		for piece := range slices.Chunk(stream, rapid.IntRange(1, 70000).Draw(t, "cut")) {
			conn.Received(piece)
		}
		if !slices.Equal(heard.messages, sent) || len(heard.ends) > 0 {
			t.Fatalf("heard %d of %d messages, ends %v", len(heard.messages), len(sent), heard.ends)
		}
	}
	seeded.Check(t, property)
}

func TestBadFramesEndTheConnectionWithTheirCause(t *testing.T) {
	garbage := ws.NewTextFrame([]byte{0xff, 0xff, 0xff})
	garbage.Header.Rsv = ws.Rsv(true, false, false)
	for cause, stream := range map[string][]byte{
		"larger than 32 MiB":       {0x81, 127, 0xff, 0, 0, 0, 0, 0, 0, 0},
		"inflates to more than":    ws.MustCompileFrame(new(deflater).frame(make([]byte, MaxMessageBytes+1))),
		"damaged compressed":       ws.MustCompileFrame(garbage),
		"not UTF-8":                {0x81, 1, 0xff},
		"reserved op code":         {0x83, 0},
		"unexpected continuation":  {0x80, 0},
		"from server to client mu": {0x81, 0x80, 0, 0, 0, 0},
	} {
		conn, heard := offlineConn()
		conn.Received(stream)
		if len(heard.ends) != 1 || heard.ends[0].By != BadFrame || !strings.Contains(heard.ends[0].Reason, cause) {
			t.Errorf("want %q, got %+v", cause, heard.ends)
		}
	}
}

func TestARoomsCloseIsAnsweredAndReported(t *testing.T) {
	conn, heard := offlineConn()
	conn.Received(ws.MustCompileFrame(ws.NewCloseFrame(ws.NewCloseFrameBody(4001, "full"))))
	written := conn.socket.(*nullSocket).written
	header, _ := ws.ReadHeader(bytes.NewReader(written))
	answer := ws.Frame{Header: header, Payload: written[ws.HeaderSize(header):]}
	if code, _ := ws.ParseCloseFrameData(ws.UnmaskFrame(answer).Payload); code != 4001 {
		t.Errorf("answered with %d", code)
	}
	if want := []End{{By: ByRoom, Code: 4001, Reason: "full"}}; !slices.Equal(heard.ends, want) {
		t.Errorf("ends: %+v", heard.ends)
	}
}

func FuzzFramesReadTheSameHoweverTheyAreCut(f *testing.F) {
	f.Add(ws.MustCompileFrame(new(deflater).frame([]byte("hello hello"))), uint8(3))
	f.Add([]byte{0x01, 1, 'a', 0x89, 0, 0x80, 1, 'b', 0x88, 2, 3, 232}, uint8(0))
	f.Fuzz(func(t *testing.T, stream []byte, cut uint8) {
		whole, heardWhole := offlineConn()
		whole.Received(bytes.Clone(stream))
		pieces, heardPieces := offlineConn()
		for piece := range slices.Chunk(stream, int(cut)+1) {
			pieces.Received(piece)
		}
		if !slices.Equal(heardWhole.messages, heardPieces.messages) || !slices.Equal(heardWhole.ends, heardPieces.ends) {
			t.Fatalf("whole %+v, in pieces %+v", heardWhole, heardPieces)
		}
	})
}
