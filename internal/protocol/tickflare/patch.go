package tickflare

import (
	"fmt"
	"slices"
)

var (
	errEntry       = fmt.Errorf("%w: patch entry that is none of {…}, [value], [changes, length] and 0", ErrMalformed)
	errArrayLength = fmt.Errorf("%w: array length that is not a whole number from 0 to %d",
		ErrMalformed, MaxArrayLength)
	errIndex     = fmt.Errorf("%w: array index that is not below the array's length", ErrMalformed)
	errOtherType = fmt.Errorf("%w: patch that descends into a value of another type", ErrOutOfStep)
	errGap       = fmt.Errorf("%w: array that grows by elements which the patch does not give", ErrOutOfStep)
)

type editKind uint8

const (
	setValue editKind = iota
	deleteKey
	editObject
	editArray
)

// edit is one entry of a patch, text or binary. A patch is a flat list, in which each edit is
// followed by those inside it: a tree of maps costs a witness as much as ten other players.
type edit struct {
	kind editKind
	// key is the edit's place in an object, and index its place in an array.
	key   string
	index int
	// value is what setValue sets, and length what editArray does.
	value  any
	length int
	// inside is how many of the edits that follow belong to this one.
	inside int
}

// apply applies the first edit, with those inside it, to held. It may change held in place.
func apply(held any, edits []edit) (any, error) {
	switch first, inside := &edits[0], edits[1:1+edits[0].inside]; first.kind {
	case setValue:
		return first.value, nil
	case editObject:
		return applyToObject(held, inside)
	case editArray:
		return applyToArray(held, inside, first.length)
	}
	return nil, errEntry
}

func afterFirst(edits []edit) []edit { return edits[1+edits[0].inside:] }

func applyToObject(held any, edits []edit) (any, error) {
	object, ok := held.(map[string]any)
	if held == nil {
		object = map[string]any{}
	} else if !ok {
		return nil, errOtherType
	}
	for ; len(edits) > 0; edits = afterFirst(edits) {
		switch first := &edits[0]; first.kind {
		case deleteKey:
			delete(object, first.key)
		case setValue:
			object[first.key] = first.value
		default:
			value, err := apply(object[first.key], edits)
			if err != nil {
				return nil, err
			}
			object[first.key] = value
		}
	}
	return object, nil
}

func applyToArray(held any, edits []edit, length int) (any, error) {
	array, ok := held.([]any)
	if held == nil {
		array = []any{}
	} else if !ok {
		return nil, errOtherType
	}
	kept := min(length, len(array))
	if !givesAll(edits, kept, length) {
		return nil, errGap
	}
	array = append(slices.Delete(array, kept, len(array)), make([]any, length-kept)...)
	for ; len(edits) > 0; edits = afterFirst(edits) {
		index := edits[0].index
		if index >= length {
			return nil, errIndex
		}
		var err error
		if array[index], err = apply(array[index], edits); err != nil {
			return nil, err
		}
	}
	return array, nil
}

// givesAll reports whether there is an edit for each new element, so that a few bytes cannot claim megabytes.
func givesAll(edits []edit, from, to int) bool {
	if to-from > len(edits) {
		return false
	}
	given := make([]bool, to-from)
	for ; len(edits) > 0; edits = afterFirst(edits) {
		if index := edits[0].index; index >= from && index < to {
			given[index-from] = true
		}
	}
	return !slices.Contains(given, false)
}
