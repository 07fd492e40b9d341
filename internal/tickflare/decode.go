package tickflare

import (
	"fmt"
	"strconv"
)

// decoder turns one connection's binary patches into the form that JSON patches have once they
// are unmarshalled, so that a single function applies both.
type decoder struct {
	cursor
	keys []string
}

func (d *decoder) decode(f *Frame) (map[string]any, error) {
	// A caller may have built the frame by hand, and what follows trusts its counts and depth.
	if err := checkBinaryBody(f.Body); err != nil {
		return nil, err
	}
	d.cursor = cursor{data: f.Body}
	defer func() { d.data = nil }()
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
	patch := d.members(d.entry)
	return patch, d.err
}

// members reads a count and that many keys, each with whatever read makes of what follows it.
func (d *decoder) members(read func(tag byte) any) map[string]any {
	members := map[string]any{}
	for n := d.count(); n > 0 && d.err == nil; n-- {
		key := d.key()
		members[key] = read(d.byte())
	}
	return members
}

func (d *decoder) key() string {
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

func (d *decoder) entry(tag byte) any {
	switch tag {
	case tagDelete:
		return 0.0
	case tagPatch:
		return d.members(d.entry)
	case tagArrayPatch:
		length, changes := d.varint(), map[string]any{}
		for n := d.count(); n > 0 && d.err == nil; n-- {
			index := strconv.FormatUint(d.varint(), 10)
			changes[index] = d.entry(d.byte())
		}
		return []any{changes, float64(length)}
	}
	return []any{d.value(tag)}
}

var divisors = [...]float64{
	tagWhole: 1, tagNegativeWhole: -1,
	tagTenths: 10, tagNegativeTenths: -10,
	tagHundredths: 100, tagNegativeHundredths: -100,
}

func (d *decoder) value(tag byte) any {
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
		return d.members(d.value)
	}
	return float64(d.varint()) / divisors[tag]
}
