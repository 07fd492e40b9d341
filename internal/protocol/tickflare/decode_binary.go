package tickflare

import "fmt"

// binaryDecoder reads one connection's binary patches, and remembers the keys that they define.
type binaryDecoder struct {
	cursor
	keys  []string
	edits []edit
}

// decode appends the edits of a patch.
func (d *binaryDecoder) decode(edits []edit, f *Frame) ([]edit, error) {
	// A caller may have built the frame by hand, and what follows trusts its counts and depth.
	if err := checkBinaryBody(f.Body); err != nil {
		return nil, err
	}
	d.cursor, d.edits = cursor{data: f.Body}, edits
	defer func() { d.data, d.edits = nil, nil }()
	if f.ForgetKeys {
		d.keys = nil
	}
	added := d.count()
	if len(d.keys)+added > MaxKeys {
		return nil, fmt.Errorf("%w: more than %d keys", ErrMalformed, MaxKeys)
	}
	for range added {
		d.keys = append(d.keys, string(d.text()))
	}
	d.entry(edit{}, tagPatch)
	return d.edits, d.err
}

func (d *binaryDecoder) key() string {
	number := d.varint()
	if number == 0 {
		return string(d.text())
	}
	if number > uint64(len(d.keys)) {
		d.fail(fmt.Errorf("%w: key number %d, with %d keys known", ErrOutOfStep, number-1, len(d.keys)))
		return ""
	}
	return d.keys[number-1]
}

// entry completes and adds e, which so far has only its key or index, and then the edits inside it.
func (d *binaryDecoder) entry(e edit, tag byte) {
	at := len(d.edits)
	d.edits = append(d.edits, edit{})
	switch tag {
	case tagDelete:
		e.kind = deleteKey
	case tagPatch:
		e.kind = editObject
		for n := d.count(); n > 0 && d.err == nil; n-- {
			d.entry(edit{key: d.key()}, d.byte())
		}
	case tagArrayPatch:
		e.kind, e.length = editArray, int(d.varint())
		for n := d.count(); n > 0 && d.err == nil; n-- {
			d.entry(edit{index: int(d.varint())}, d.byte())
		}
	default:
		e.kind, e.value = setValue, d.value(tag)
	}
	e.inside = len(d.edits) - at - 1
	d.edits[at] = e
}

var divisors = [...]float64{
	tagWhole: 1, tagNegativeWhole: -1,
	tagTenths: 10, tagNegativeTenths: -10,
	tagHundredths: 100, tagNegativeHundredths: -100,
}

func (d *binaryDecoder) value(tag byte) any {
	switch tag {
	case tagNull:
		return nil
	case tagFalse, tagTrue:
		return tag == tagTrue
	case tagFloat:
		return d.float()
	case tagString:
		return string(d.text())
	case tagArray:
		elements := []any{}
		for n := d.count(); n > 0 && d.err == nil; n-- {
			elements = append(elements, d.value(d.byte()))
		}
		return elements
	case tagObject:
		members := map[string]any{}
		for n := d.count(); n > 0 && d.err == nil; n-- {
			key := d.key()
			members[key] = d.value(d.byte())
		}
		return members
	}
	return float64(d.varint()) / divisors[tag]
}
