package tickflare

import (
	"fmt"
	"math"
	"slices"
	"strconv"
)

var (
	errEntry       = fmt.Errorf("%w: patch entry that is none of {…}, [value], [changes, length] and 0", ErrMalformed)
	errArrayLength = fmt.Errorf("%w: array length that is not a whole number from 0 to %d", ErrMalformed, MaxArrayLength)
	errIndex       = fmt.Errorf("%w: array index that is not below the array's length", ErrMalformed)
	errOtherType   = fmt.Errorf("%w: patch that descends into a value of another type", ErrOutOfStep)
	errGap         = fmt.Errorf("%w: array that grows by elements which the patch does not give", ErrOutOfStep)
)

// applyEntry returns what held becomes, which may be held itself, changed in place.
func applyEntry(held, entry any) (any, error) {
	switch entry := entry.(type) {
	case map[string]any:
		return patchObject(held, entry)
	case []any:
		if len(entry) == 1 {
			return entry[0], nil
		}
		if len(entry) == 2 {
			return patchArray(held, entry[0], entry[1])
		}
	}
	return nil, errEntry
}

func patchObject(held any, patch map[string]any) (any, error) {
	object, ok := held.(map[string]any)
	if held == nil {
		object = map[string]any{}
	} else if !ok {
		return nil, errOtherType
	}
	for key, entry := range patch {
		if entry == 0.0 {
			delete(object, key)
			continue
		}
		value, err := applyEntry(object[key], entry)
		if err != nil {
			return nil, err
		}
		object[key] = value
	}
	return object, nil
}

func patchArray(held, rawChanges, rawLength any) (any, error) {
	changes, ok := rawChanges.(map[string]any)
	if !ok {
		return nil, errEntry
	}
	number, ok := rawLength.(float64)
	if !ok || number < 0 || number > MaxArrayLength || number != math.Trunc(number) {
		return nil, errArrayLength
	}
	array, ok := held.([]any)
	if held == nil {
		array = []any{}
	} else if !ok {
		return nil, errOtherType
	}

	length, kept := int(number), min(int(number), len(array))
	// Every new element must be in the patch, so a few bytes cannot claim megabytes.
	for index := kept; index < length; index++ {
		if _, given := changes[strconv.Itoa(index)]; !given {
			return nil, errGap
		}
	}
	array = append(slices.Delete(array, kept, len(array)), make([]any, length-kept)...)
	for key, entry := range changes {
		index, err := strconv.Atoi(key)
		if err != nil || index < 0 || index >= length || key != strconv.Itoa(index) {
			return nil, errIndex
		}
		if array[index], err = applyEntry(array[index], entry); err != nil {
			return nil, err
		}
	}
	return array, nil
}
