package invariant

import (
	"encoding/json"
	"math"
	"strconv"

	"github.com/charmbracelet/x/ansi"
	"github.com/tidwall/gjson"
)

// mostPaths bounds the places that are remembered, where a placeholder makes ever more.
const mostPaths = 1000

// numberOf reads a number, also one that is written as a text.
func numberOf(value gjson.Result) (float64, bool) {
	if value.Type != gjson.String {
		return value.Num, value.Type == gjson.Number
	}
	number, err := strconv.ParseFloat(value.Str, 64)
	return number, err == nil && !math.IsNaN(number) && !math.IsInf(number, 0)
}

// countOf reads a number, or the length of a list.
func countOf(value gjson.Result) (float64, bool) {
	if value.IsArray() {
		return value.Get("#").Num, true
	}
	return numberOf(value)
}

func figure(number float64) string { return strconv.FormatFloat(number, 'f', -1, 64) }

// canonical spells a JSON value the same whatever the order of its keys, its spaces and its escapes.
func canonical(raw []byte) string {
	var value any
	if json.Unmarshal(raw, &value) != nil {
		return string(raw)
	}
	text, _ := json.Marshal(value) // What was just decoded can be encoded.
	return string(text)
}

// shown is a value as a finding quotes it.
func (c *check) shown(raw string) string {
	const longest = 160
	return ansi.Truncate(c.options.Redact(raw), longest, "…")
}

// notA says that a value is not of the sort that a rule needs. Only the first is worded, since every message may be so.
func (c *check) notA(sort string, r reading) string {
	if c.misfit == "" {
		c.misfit = r.path + " was " + c.shown(r.value.Raw) + ", which is not " + sort
	}
	return c.misfit
}
