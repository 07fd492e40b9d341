package script

import (
	"cmp"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"unicode"
	"unsafe"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
	"github.com/roomscope/roomscope/internal/swarm"
)

// hexPrefix begins a binary message as patterns and traces see it.
const hexPrefix = "hex:"

// anyProtocol is a game's own protocol, as the scenario describes it.
type anyProtocol struct {
	*actor
	awaited []awaited
	// hexed is reused for each binary message.
	hexed []byte
}

type awaited struct {
	id uint64
	*reply
}

func (w *anyProtocol) Opened(p *swarm.Player) {
	w.awaited, w.relayed.since = w.awaited[:0], p.HeardAt()
	if w.opened(p); w.game.joined == nil {
		p.Admit()
	}
}

func (w *anyProtocol) send(p *swarm.Player, step *step, command swarm.Command) bool {
	if step.reply == nil {
		command.ID = 0
	}
	sent := p.Send(command)
	for len(w.awaited) > 0 && !p.Awaits(w.awaited[0].id) {
		w.awaited = w.awaited[1:]
	}
	if sent && step.reply != nil {
		w.awaited = append(w.awaited, awaited{command.ID, step.reply})
	}
	return sent
}

// Closed leaves the codes from 4000, which are a game's own, as final.
func (*anyProtocol) Closed(code int, _ string) (meaning string, reconnect bool) {
	const normal, policy, firstOfGame = 1000, 1008, 4000
	return "", code != normal && code != policy && code < firstOfGame
}

// view returns bytes as a string without copying them. Whatever outlives the bytes must be cloned.
func view(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

func (w *anyProtocol) Read(p *swarm.Player, data []byte, binary bool) (string, error) {
	w.traceMessage("←", data, binary)
	message, err := w.parse(p, data, binary)
	if err != nil {
		return "", err
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	game := w.game
	rejected := game.rejected.Matches(message, &w.scope)
	if !p.In() && rejected {
		p.Refuse(reasonOf(message))
	} else if !p.In() && game.joined.Matches(message, &w.scope) {
		p.Admit()
	}
	w.countFrame(p, message)
	if game.Relay {
		w.readStamps(p, data)
	}
	if id := w.answered(message, rejected); rejected && p.In() {
		p.Rejected(id, reasonOf(message))
	} else if id != 0 {
		p.Acked(id)
	}
	w.heard(p, message)
	if binary {
		return "binary", nil
	}
	return kindOf(message, game.kindAt), nil
}

func (w *anyProtocol) parse(p *swarm.Player, data []byte, binary bool) (gjson.Result, error) {
	if binary && w.game.readsBinary {
		w.hexed = hex.AppendEncode(append(w.hexed[:0], hexPrefix...), data)
		return template.Message(view(w.hexed), false), nil
	}
	text := view(data)
	if start := strings.TrimLeft(text, " \t\r\n"); binary || start == "" || start[0] != '{' && start[0] != '[' {
		return template.Message(text, false), nil
	}
	// A game may send any text, so only absurd nesting is a bad frame.
	err := p.Memo().Check(data)
	if errors.Is(err, jsonscan.ErrTooDeep) {
		return gjson.Result{}, err
	}
	return template.Message(text, err == nil), nil
}

// countFrame takes every message as a frame, unless the scenario says where a frame has its tick.
func (w *anyProtocol) countFrame(p *swarm.Player, message gjson.Result) {
	if w.game.tickAt == "" {
		p.SawFrame()
	} else if tick := message.Get(w.game.tickAt); tick.Type == gjson.Number && message.Type == gjson.JSON {
		if tick.Uint() != p.LastTick() {
			p.SawFrame()
		}
		p.SawTick(tick.Uint())
	}
}

// answered returns the id of the command that a message answers, or 0. A refusal
// that repeats no id is taken for the oldest command's.
func (w *anyProtocol) answered(message gjson.Result, rejected bool) uint64 {
	var path string
	var echoed gjson.Result
	i := slices.IndexFunc(w.awaited, func(command awaited) bool {
		if command.idAt != path {
			path, echoed = command.idAt, message.Get(command.idAt)
		}
		if command.idAt != "" && (!echoed.Exists() || echoed.Uint() != command.id) {
			return rejected && !echoed.Exists()
		}
		w.id = command.id
		return rejected || command.when == nil || command.when.Matches(message, &w.scope)
	})
	if i < 0 {
		return 0
	}
	id := w.awaited[i].id
	w.awaited = slices.Delete(w.awaited, i, i+1)
	return id
}

func reasonOf(message gjson.Result) string {
	if message.IsObject() {
		for _, path := range []string{"reason", "error.message", "error", "message", "code", "payload.message", "data.message"} {
			if reason := message.Get(path); reason.Type == gjson.String {
				return strings.Clone(reason.Str)
			}
		}
	}
	return strings.Clone(template.ValueOf(message).Text)
}

var kindKeys = []string{"type", "t", "op", "kind", "event", "action"}

// kindOf names a message for the traffic table. The name shares the message's bytes.
func kindOf(message gjson.Result, kindAt string) (kind string) {
	switch {
	case message.Type != gjson.JSON:
		const longestWord = 16
		end := strings.IndexFunc(message.Str, func(r rune) bool { return !unicode.IsLetter(r) && r != '_' })
		if end < 0 {
			end = len(message.Str)
		}
		if end == 0 || end > longestWord {
			return "text"
		}
		return message.Str[:end]
	case kindAt != "":
		return cmp.Or(template.ValueOf(message.Get(kindAt)).Text, "other")
	}
	message.ForEach(func(key, value gjson.Result) bool {
		named := slices.Contains(kindKeys, key.Str) && (value.Type == gjson.String || key.Str != "t" && value.Type == gjson.Number)
		if named {
			kind = template.ValueOf(value).Text
		} else if kind == "" {
			kind = key.Str
		}
		return !named
	})
	return cmp.Or(kind, "json")
}
