// Package quantity reads numbers, lengths of time and rates as people write them.
package quantity

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

var (
	plainNumber   = regexp.MustCompile(`^[+-]?(\d+(_\d+)*\.?\d*|\.\d+)([eE][+-]?\d+)?$`)
	groupedNumber = regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(,\d{3})+(\.\d+)?$`)
	suffixes      = map[byte]string{'k': "e3", 'K': "e3", 'M': "e6", 'B': "e9", 'G': "e9"}
)

// Number reads 1500000, 1,500,000, 1_500_000, 1.5e6 or 1.5M. It refuses 1,5 as ambiguous.
func Number(text string) (float64, error) {
	digits, exponent := strings.TrimSpace(text), ""
	if last := len(digits) - 1; last > 0 && suffixes[digits[last]] != "" {
		digits, exponent = strings.TrimSpace(digits[:last]), suffixes[digits[last]]
	}
	switch {
	case plainNumber.MatchString(digits), groupedNumber.MatchString(digits):
	case plainNumber.MatchString(strings.ReplaceAll(digits, ",", "")):
		return 0, fmt.Errorf("%s is ambiguous; write decimals with a point (1.5) and thousands in threes (1,500)",
			Quote(text))
	default:
		return 0, fmt.Errorf("%s is not a number", Quote(text))
	}
	value, err := strconv.ParseFloat(strings.NewReplacer(",", "", "_", "").Replace(digits)+exponent, 64)
	if err != nil {
		return 0, fmt.Errorf("%s is not a finite number", Quote(text))
	}
	return value, nil
}

// Whole reads a number that has no fraction.
func Whole(text string) (int, error) {
	value, err := Number(text)
	switch {
	case err != nil:
		return 0, err
	case value != math.Trunc(value):
		return 0, fmt.Errorf("%s is not a whole number", Quote(text))
	case math.Abs(value) > math.MaxInt32:
		return 0, fmt.Errorf("%s is too large", Quote(text))
	}
	return int(value), nil
}

const (
	day             = 24 * time.Hour
	longestDuration = 3650 * day
)

var (
	durationPart = regexp.MustCompile(`^([\d.,_]+)\s*([a-zµ]+)\s*`)
	units        = map[string]time.Duration{
		"us": time.Microsecond, "µs": time.Microsecond, "ms": time.Millisecond, "millisecond": time.Millisecond,
		"s": time.Second, "sec": time.Second, "second": time.Second,
		"m": time.Minute, "min": time.Minute, "minute": time.Minute,
		"h": time.Hour, "hr": time.Hour, "hour": time.Hour, "d": day, "day": day, "w": 7 * day, "week": 7 * day,
	}
)

func unitOf(name string) time.Duration {
	if len(name) > 3 || name == "hrs" {
		name = strings.TrimSuffix(name, "s")
	}
	return units[name]
}

// Duration reads 1m30s, 90 s, 2 hours or 7d. A bare number is seconds.
func Duration(text string) (time.Duration, error) {
	rest := strings.ToLower(strings.TrimSpace(text))
	if strings.HasPrefix(rest, "-") {
		return 0, fmt.Errorf("%s is negative", Quote(text))
	}
	if plainNumber.MatchString(rest) || groupedNumber.MatchString(rest) {
		number, _ := Number(rest)
		rest = strconv.FormatFloat(number, 'f', -1, 64) + "s"
	}
	var total float64
	for first := true; first || rest != ""; first = false {
		part := durationPart.FindStringSubmatch(rest)
		if part == nil || unitOf(part[2]) == 0 {
			return 0, fmt.Errorf("%s is not a length of time; write it like 90s, 1m30s or 2h", Quote(text))
		}
		number, err := Number(part[1])
		if err != nil {
			return 0, err
		}
		total += number * float64(unitOf(part[2]))
		rest = rest[len(part[0]):]
	}
	if total > float64(longestDuration) {
		return 0, fmt.Errorf("%s is longer than ten years", Quote(text))
	}
	return time.Duration(math.Round(total)), nil
}

// PerSecond reads a rate such as 2/s, 12/min or 1/5s.
func PerSecond(text string) (float64, error) {
	amount, period, hasUnit := strings.Cut(text, "/")
	number, err := Number(amount)
	if !hasUnit && err == nil {
		return 0, fmt.Errorf("%s has no unit; write %[2]s/s or %[2]s/m", Quote(text), strings.TrimSpace(amount))
	}
	length := unitOf(strings.ToLower(strings.TrimSpace(period)))
	if length == 0 {
		length, _ = Duration(period)
	}
	switch {
	case hasUnit && err != nil:
		return 0, err
	case length == 0:
		return 0, fmt.Errorf("%s is not a rate; write it like 2/s or 12/m", Quote(text))
	case number < 0:
		return 0, fmt.Errorf("%s is negative", Quote(text))
	}
	return number / length.Seconds(), nil
}

// Quote puts a user's text in a message, shortened and with control characters escaped.
func Quote(text string) string {
	const longest = 60
	if runes := []rune(text); len(runes) > longest {
		text = string(runes[:longest]) + "…"
	}
	return strconv.Quote(text)
}

// Share reads a part of a whole, as 0.2 or 20%.
func Share(text string) (float64, error) {
	digits, percent := strings.CutSuffix(strings.TrimSpace(text), "%")
	value, err := Number(digits)
	if percent {
		value /= 100
	}
	if err == nil && (value < 0 || value > 1) {
		err = fmt.Errorf("%s is not a share; write it like 20%% or 0.2", Quote(text))
	}
	return value, err
}

// Between fails unless a flag's value is within bounds.
func Between[T int | float64 | time.Duration](flag string, value, least, most T) error {
	if value >= least && value <= most {
		return nil
	}
	return fmt.Errorf("--%s is %v; it must be from %v to %v", flag, value, least, most)
}
