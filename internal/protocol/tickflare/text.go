package tickflare

import (
	"fmt"
	"math"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

// ReadText reads a text message. It validates all of the JSON, and allocates only for an error or
// for escapes in a top-level key, You or Reason. After an error the Frame is empty. memo may be nil.
func (f *Frame) ReadText(data []byte, memo *jsonscan.Memo) error {
	*f = Frame{}
	if string(data) == "pong" {
		f.Kind = Pong
		return nil
	}
	var fields textFields
	if err := memo.Fields(data, fields.keep); err != nil {
		return fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	fields.fill(f)
	if fields.wrong != "" {
		kind := f.Kind
		*f = Frame{}
		return fmt.Errorf("%w: %s with a missing or invalid %q", ErrMalformed, kind, fields.wrong)
	}
	return nil
}

// textFields holds raw values until the end of the frame, since its kind may be the last of them.
type textFields struct {
	t, seq, tick, from, c, id, v, tickRate, patchRate []byte
	you, reason, p, state, d, players, set, gone      []byte

	wrong string // a field that the kind needs and that could not be read
}

func (t *textFields) keep(key, value []byte) {
	switch string(key) {
	case "t":
		t.t = value
	case "seq":
		t.seq = value
	case "tick":
		t.tick = value
	case "from":
		t.from = value
	case "c":
		t.c = value
	case "id":
		t.id = value
	case "v":
		t.v = value
	case "tickRate":
		t.tickRate = value
	case "patchRate":
		t.patchRate = value
	case "you":
		t.you = value
	case "reason":
		t.reason = value
	case "p":
		t.p = value
	case "state":
		t.state = value
	case "d":
		t.d = value
	case "players":
		t.players = value
	case "set":
		t.set = value
	case "gone":
		t.gone = value
	}
}

func (t *textFields) fill(f *Frame) {
	name, _ := jsonscan.Text(t.t)
	switch string(name) {
	case "patch":
		f.Kind, f.Body = Patch, t.p
		t.require("p", t.p != nil && t.p[0] == '{')
		t.fillPosition(f)
		f.From, f.HasFrom = t.whole("from", t.from)
		f.Shown, f.HasShown = t.whole("c", t.c)
	case "ack":
		f.Kind, f.ID = Ack, t.commandID()
		t.fillPosition(f)
	case "state":
		f.Kind, f.Body = State, t.state
		t.fillPosition(f)
		f.Shown, f.HasShown = t.whole("c", t.c)
	case "welcome":
		f.Kind, f.Body = Welcome, t.state
		t.fillPosition(f)
		version, _ := t.whole("v", t.v)
		t.require("v", version <= math.MaxInt32)
		f.Version = int(version)
		f.TickRate, f.PatchRate = t.rate("tickRate", t.tickRate), t.rate("patchRate", t.patchRate)
		f.You = t.text("you", t.you)
		f.Players = t.array("players", t.players)
	case "presence":
		f.Kind = Presence
		f.Players = t.array("players", t.players)
		f.Set = t.array("set", t.set)
		f.Gone = t.array("gone", t.gone)
	case "reject":
		f.Kind, f.ID, f.Reason = Reject, t.commandID(), t.text("reason", t.reason)
	case "msg":
		f.Kind, f.Body = Msg, t.d
	case "error":
		f.Kind, f.Reason = Error, t.text("reason", t.reason)
	}
}

func (t *textFields) fillPosition(f *Frame) {
	f.Seq, f.HasSeq = t.whole("seq", t.seq)
	f.Tick, f.HasTick = t.whole("tick", t.tick)
}

func (t *textFields) require(name string, ok bool) {
	if !ok {
		t.wrong = name
	}
}

func (t *textFields) commandID() uint64 {
	id, ok := jsonscan.Uint(t.id)
	t.require("id", ok)
	return id
}

func (t *textFields) whole(name string, raw []byte) (uint64, bool) {
	n, ok := jsonscan.Uint(raw)
	t.require(name, ok || raw == nil)
	return n, ok
}

func (t *textFields) rate(name string, raw []byte) float64 {
	n, ok := jsonscan.Float(raw)
	t.require(name, ok && n >= 0 || raw == nil)
	return n
}

func (t *textFields) text(name string, raw []byte) []byte {
	text, ok := jsonscan.Text(raw)
	t.require(name, ok || raw == nil)
	return text
}

func (t *textFields) array(name string, raw []byte) []byte {
	t.require(name, raw == nil || raw[0] == '[')
	return raw
}
