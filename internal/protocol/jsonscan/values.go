package jsonscan

import (
	"encoding/json"
	"math"
	"strconv"
)

// Uint reads a raw value that is a whole number written in digits alone.
func Uint(value []byte) (uint64, bool) {
	var n uint64
	for _, b := range value {
		digit := uint64(b - '0')
		if digit > 9 || n > (math.MaxUint64-digit)/10 {
			return 0, false
		}
		n = n*10 + digit
	}
	return n, len(value) > 0
}

// Float reads a raw value that is a number within the range of a float64.
func Float(value []byte) (float64, bool) {
	if whole, ok := Uint(value); ok {
		return float64(whole), true
	}
	if skipNumber(value, 0) != len(value) {
		return 0, false
	}
	n, err := strconv.ParseFloat(string(value), 64)
	if err != nil {
		return 0, false
	}
	return n, true
}

// Text reads a raw value that is a string. The result aliases value, unless it has escapes.
func Text(value []byte) ([]byte, bool) {
	if peek(value, 0) != '"' {
		return nil, false
	}
	if end := skipPlain(value, 1); end == len(value)-1 && value[end] == '"' {
		return value[1:end:end], true
	}
	var text string
	if json.Unmarshal(value, &text) != nil {
		return nil, false
	}
	return []byte(text), true
}
