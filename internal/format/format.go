// Package format writes figures for people, the same way in every view and message.
package format

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize"
)

// Count writes a whole number with its thousands marked.
func Count[N int | int64 | float64](n N) string { return humanize.Commaf(math.Round(float64(n)) + 0) }

// Number writes about three significant digits, and all of the whole part.
func Number(value float64) string {
	switch size := math.Abs(value); {
	case size >= 99.95 || size == 0:
		return Count(value)
	case size >= 0.9995:
		return strconv.FormatFloat(value, 'f', 1, 64)
	}
	return small(value, 2)
}

func small(value float64, digits int) string {
	return strconv.FormatFloat(value, 'f', min(digits-1-int(math.Floor(math.Log10(math.Abs(value)))), 12), 64)
}

// HalfCent is the least amount that USD writes as a figure.
const HalfCent = 0.005

// USD writes an amount to the cent. What one match or room-hour costs is too little for that: see Thousand.
func USD(usd float64) string {
	switch {
	case usd != 0 && math.Abs(usd) < HalfCent:
		return "under $0.01"
	case usd < 0:
		return "-" + USD(-usd)
	}
	cents := math.Round(usd * 100)
	return fmt.Sprintf("$%s.%02.0f", Count(math.Floor(cents/100)), math.Mod(cents, 100))
}

// Thousand writes what a thousand things cost, given the cost of one, as "$5.76 for a thousand room-hours".
func Thousand(usd float64, things string) string { return USD(1000*usd) + " for a thousand " + things }

// Price writes a figure that must not be rounded to the cent, such as a unit's price, a user's bound or a mark on
// an axis. Below ten cents it has three significant digits.
func Price(usd float64) string {
	if usd <= 0 || usd >= 0.1 {
		return USD(usd)
	}
	digits := strings.TrimRight(small(usd, 3), "0")
	return "$" + digits + strings.Repeat("0", max(0, len("0.00")-len(digits)))
}

// Seconds writes a length of time in the unit that suits it.
func Seconds(seconds float64) string {
	switch {
	case seconds == 0:
		return "0 s"
	case seconds < 1:
		return Number(seconds*1000) + " ms"
	case seconds < 120:
		return Number(seconds) + " s"
	case seconds < 2*3600:
		return Number(seconds/60) + " min"
	}
	return Number(seconds/3600) + " h"
}

// Percent writes a share, where 1 is all.
func Percent(share float64) string {
	if share > 0 && share < 0.0995 {
		return strconv.FormatFloat(share*100, 'f', 1, 64) + "%"
	}
	return Count(share*100) + "%"
}

// Plural writes a count with its noun, which takes s, or es as "match" does.
func Plural[N int | int64 | float64](n N, noun string) string {
	if math.Round(float64(n)) == 1 {
		return "1 " + noun
	}
	return Count(n) + " " + Nouns(noun)
}

// Nouns is the plural of a regular noun.
func Nouns(noun string) string {
	return noun + Either(strings.HasSuffix(noun, "ch") || strings.HasSuffix(noun, "ss"), "es", "s")
}

// ByCount returns the keys of counts, the commonest first.
func ByCount(counts map[string]int64) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(cmp.Compare(counts[b], counts[a]), cmp.Compare(a, b))
	})
}

// Commonest lists at most so many of the counted texts, as "12 × room full".
func Commonest(counts map[string]int64, most int) string {
	texts := ByCount(counts)[:min(most, len(counts))]
	for i, text := range texts {
		texts[i] = Count(counts[text]) + " × " + text
	}
	return strings.Join(texts, ", ")
}

// Precise writes a figure with enough digits to set it against a bound.
func Precise(value float64) string {
	rounded, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 6, 64), 64)
	return humanize.Commaf(rounded)
}

// Either is the first wording if the condition holds, and otherwise the second.
func Either(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
