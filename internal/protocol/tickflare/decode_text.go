package tickflare

import (
	"math"

	"github.com/roomscope/roomscope/internal/protocol/jsonscan"
)

// decodeText appends the edits of a JSON patch. They keep none of its bytes.
func decodeText(edits []edit, f *Frame) ([]edit, error) {
	if len(f.Body) == 0 || f.Body[0] != '{' {
		return edits, errEntry
	}
	d := textDecoder{edits: edits}
	d.entry(edit{}, f.Body)
	return d.edits, d.err
}

type textDecoder struct {
	edits []edit
	err   error
}

func (d *textDecoder) fail(err error) {
	if d.err == nil {
		d.err = err
	}
}

// entry completes and adds e, which so far has only its key or index, and then the edits inside it.
func (d *textDecoder) entry(e edit, raw []byte) {
	var parts [2][]byte
	count := 0
	keep := func(part []byte) {
		parts[min(count, 1)] = part
		count++
	}
	if raw[0] == '[' && jsonscan.Elements(raw, keep) != nil {
		count = 0
	}
	at := len(d.edits)
	d.edits = append(d.edits, edit{})
	switch {
	case count == 1:
		e.kind, e.value = setValue, d.value(parts[0])
	case count == 2:
		e.kind, e.length = editArray, d.length(parts[1])
		d.members(parts[0], func(key, raw []byte) { d.entry(edit{index: d.index(key)}, raw) })
	case raw[0] == '{':
		e.kind = editObject
		d.members(raw, func(key, raw []byte) { d.entry(edit{key: string(key)}, raw) })
	default:
		if number, ok := jsonscan.Float(raw); !ok || number != 0 {
			d.fail(errEntry)
		}
		e.kind = deleteKey
	}
	e.inside = len(d.edits) - at - 1
	d.edits[at] = e
}

func (d *textDecoder) members(raw []byte, visit func(key, value []byte)) {
	if jsonscan.Fields(raw, visit) != nil {
		d.fail(errEntry)
	}
}

func (d *textDecoder) value(raw []byte) any {
	if number, ok := jsonscan.Float(raw); ok {
		return number
	}
	if text, ok := jsonscan.Text(raw); ok {
		return string(text)
	}
	var value any
	d.fail(unmarshal(raw, &value))
	return value
}

func (d *textDecoder) length(raw []byte) int {
	number, ok := jsonscan.Float(raw)
	if !ok || number < 0 || number > MaxArrayLength || number != math.Trunc(number) {
		d.fail(errArrayLength)
		return 0
	}
	return int(number)
}

func (d *textDecoder) index(key []byte) int {
	index, ok := jsonscan.Uint(key)
	if !ok || index >= MaxArrayLength || len(key) > 1 && key[0] == '0' {
		d.fail(errIndex)
		return 0
	}
	return int(index)
}
