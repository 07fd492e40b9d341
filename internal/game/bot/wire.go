package bot

import (
	"encoding/binary"
	"math"
	"time"

	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// What goes to the host is framed, since most of it is the rooms' messages: a length, a kind, the id of a socket,
// and when it was heard. host/main.mjs reads it.
const (
	frameOrder = iota
	frameText
	frameBinary
)

func appendFrame(to []byte, kind byte, id uint32, heard netloop.Instant, data []byte) []byte {
	to = binary.LittleEndian.AppendUint32(to, uint32(len(data)))
	to = append(to, kind)
	to = binary.LittleEndian.AppendUint32(to, id)
	to = binary.LittleEndian.AppendUint64(to, math.Float64bits(float64(heard)))
	return append(to, data...)
}

// order is the JSON in a frameOrder. Op says which fields it has; host/wire.mjs lists them.
type order struct {
	Op  string `json:"op"`
	Run uint32 `json:"run,omitempty"`
	ID  uint32 `json:"id,omitempty"`

	Text    string      `json:"text,omitempty"`
	Code    int         `json:"code,omitempty"`
	Millis  float64     `json:"millis,omitempty"`
	Headers [][2]string `json:"headers,omitempty"`
	Bytes   []byte      `json:"bytes,omitempty"`

	Env   map[string]string `json:"env,omitempty"`
	Start *start            `json:"start,omitempty"`
}

// start is who a run of a bot plays.
type start struct {
	Bot     int       `json:"bot"`
	Player  string    `json:"player"`
	Seat    int       `json:"seat"`
	Seats   int       `json:"seats"`
	Room    string    `json:"room"`
	URL     string    `json:"url"`
	Seed    [4]uint32 `json:"seed"`
	Steered bool      `json:"steered"`
	Prints  bool      `json:"prints"`
}

// event is what the host says. It writes a JSON list of them on each line.
type event struct {
	Op  string `json:"op"`
	Run uint32 `json:"run"`
	ID  uint32 `json:"id"`

	Name      string      `json:"name"`
	Text      string      `json:"text"`
	Stack     string      `json:"stack"`
	URL       string      `json:"url"`
	Code      int         `json:"code"`
	Millis    float64     `json:"millis"`
	OK        bool        `json:"ok"`
	Binary    bool        `json:"binary"`
	Bytes     []byte      `json:"bytes"`
	Headers   [][2]string `json:"headers"`
	Protocols []string    `json:"protocols"`
	// Heard is when the last message or answer arrived that the bot had been given.
	Heard float64 `json:"heard"`
}

func (e event) length() time.Duration {
	const longest = 30 * 24 * time.Hour
	return time.Duration(min(max(e.Millis, 0)*float64(time.Millisecond), float64(longest)))
}

func (e event) heard() netloop.Instant { return netloop.Instant(e.Heard) }
