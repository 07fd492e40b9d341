package scenarios

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/input/quantity"
)

// Duration is a length of time, written like 90s, 1m30s or 90.
type Duration time.Duration

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Duration) UnmarshalText(text []byte) error {
	value, err := quantity.Duration(string(text))
	*d = Duration(value)
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (d Duration) MarshalText() ([]byte, error) { return []byte(time.Duration(d).String()), nil }

// Seconds returns the duration in seconds.
func (d Duration) Seconds() float64 { return time.Duration(d).Seconds() }

// Rate is a number of times a second, written like 2/s or 12/m.
type Rate float64

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *Rate) UnmarshalText(text []byte) error {
	value, err := quantity.PerSecond(string(text))
	*r = Rate(value)
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (r Rate) MarshalText() ([]byte, error) {
	return []byte(strconv.FormatFloat(float64(r), 'f', -1, 64) + "/s"), nil
}

// JoinRate is a Rate, or Burst.
type JoinRate Rate

// Burst is written "burst", and has all players join at the same moment.
const Burst JoinRate = -1

// UnmarshalText implements encoding.TextUnmarshaler.
func (r *JoinRate) UnmarshalText(text []byte) error {
	if strings.EqualFold(strings.TrimSpace(string(text)), "burst") {
		*r = Burst
		return nil
	}
	if err := (*Rate)(r).UnmarshalText(text); err != nil {
		return err
	}
	if *r < 0.1 {
		return fmt.Errorf("%s is too slow; it must be 6/m or more, or burst", quantity.Quote(string(text)))
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (r JoinRate) MarshalText() ([]byte, error) {
	if r == Burst {
		return []byte("burst"), nil
	}
	return Rate(r).MarshalText()
}

// Share is a part of a whole, written like 0.2 or 20%.
type Share float64

// UnmarshalText implements encoding.TextUnmarshaler.
func (s *Share) UnmarshalText(text []byte) error {
	value, err := quantity.Share(string(text))
	*s = Share(value)
	return err
}

// MarshalText implements encoding.TextMarshaler.
func (s Share) MarshalText() ([]byte, error) {
	return strconv.AppendFloat(nil, float64(s), 'f', -1, 64), nil
}

// Bandwidth is bytes a second, written like 50KB/s or 400kbit/s.
type Bandwidth float64

// UnmarshalText implements encoding.TextUnmarshaler.
func (b *Bandwidth) UnmarshalText(text []byte) error {
	amount, divisor := "", 1.0
	for suffix, bitsInUnit := range map[string]float64{"B/s": 8, "bit/s": 1, "bps": 1} {
		if rest, found := strings.CutSuffix(strings.TrimSpace(string(text)), suffix); found {
			amount, divisor = rest, 8/bitsInUnit
		}
	}
	value, err := quantity.Number(amount)
	if err != nil || value <= 0 {
		return fmt.Errorf("%s is not a bandwidth; write it like 50KB/s or 400kbit/s", quantity.Quote(string(text)))
	}
	*b = Bandwidth(value / divisor)
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (b Bandwidth) MarshalText() ([]byte, error) {
	return []byte(humanize.Ftoa(float64(b)) + "B/s"), nil
}

// Delay is a length of time, or a range of them written like 1s..3s.
type Delay struct{ Least, Most Duration }

// UnmarshalText implements encoding.TextUnmarshaler.
func (d *Delay) UnmarshalText(text []byte) error {
	least, most, isRange := strings.Cut(string(text), "..")
	if !isRange {
		most = least
	}
	if err := cmp.Or(d.Least.UnmarshalText([]byte(least)), d.Most.UnmarshalText([]byte(most))); err != nil {
		return err
	}
	if d.Least > d.Most {
		return fmt.Errorf("%s runs backwards; write it like 1s..3s", quantity.Quote(string(text)))
	}
	return nil
}

// MarshalText implements encoding.TextMarshaler.
func (d Delay) MarshalText() ([]byte, error) {
	return fmt.Appendf(nil, "%s..%s", time.Duration(d.Least), time.Duration(d.Most)), nil
}
