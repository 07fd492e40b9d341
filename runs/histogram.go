package runs

import (
	"encoding/json"
	"fmt"
	"math"
	"sync/atomic"

	hdr "github.com/HdrHistogram/hdrhistogram-go"
)

const (
	stepsPerUnit      = 1000
	largestStep       = 3_600_000 * stepsPerUnit // an hour, in milliseconds
	significantDigits = 3
)

// Histogram counts values from 0 to 3,600,000 to three significant digits, in
// constant memory. Its least and greatest values are exact, and merging loses
// nothing. The zero value is empty.
type Histogram struct {
	counts          *counts
	least, greatest float64
}

// counts keeps its last encoding, since a run is saved again and again and most of it has not changed.
type counts struct {
	*hdr.Histogram
	encoded atomic.Pointer[encoding]
}

type encoding struct {
	// total tells whether it is still true, because counts only grow.
	total int64
	text  string
}

func (c *counts) encode() (string, error) {
	if last := c.encoded.Load(); last != nil && last.total == c.TotalCount() {
		return last.text, nil
	}
	text, err := c.Encode(hdr.V2CompressedEncodingCookieBase)
	if err == nil {
		c.encoded.Store(&encoding{c.TotalCount(), string(text)})
	}
	return string(text), err
}

// Record adds a value. It allocates only the first time.
func (h *Histogram) Record(value float64) {
	h.include(value, value)
	_ = h.counts.RecordValue(int64(min(max(value*stepsPerUnit+0.5, 0), largestStep)))
}

func (h *Histogram) include(least, greatest float64) {
	if h.counts == nil {
		h.counts = &counts{Histogram: hdr.New(1, largestStep, significantDigits)}
		h.least, h.greatest = least, greatest
	}
	h.least, h.greatest = min(h.least, least), max(h.greatest, greatest)
}

// Merge adds the values of another histogram.
func (h *Histogram) Merge(other *Histogram) {
	if other.Count() > 0 {
		h.include(other.least, other.greatest)
		h.counts.Merge(other.counts.Histogram)
	}
}

// Count is the number of values. A nil histogram has none.
func (h *Histogram) Count() int64 {
	if h == nil || h.counts == nil {
		return 0
	}
	return h.counts.TotalCount()
}

// Percentile returns the value that percent of the values do not exceed.
func (h *Histogram) Percentile(percent float64) float64 {
	if h.Count() == 0 {
		return 0
	}
	value := float64(h.counts.ValueAtPercentile(percent)) / stepsPerUnit
	return thousandths(min(max(value, h.least), h.greatest))
}

func thousandths(value float64) float64 { return math.Round(value*1000) / 1000 }

// Clone returns a copy that shares nothing with h.
func (h *Histogram) Clone() *Histogram {
	if h.Count() == 0 {
		return &Histogram{}
	}
	return &Histogram{counts: &counts{Histogram: h.counts.Clone()}, least: h.least, greatest: h.greatest}
}

type savedHistogram struct {
	Min float64 `json:"min"`
	Max float64 `json:"max"`
	HDR string  `json:"hdr"`
}

// MarshalJSON writes the counts in HdrHistogram's compressed form, in thousandths of the unit.
func (h *Histogram) MarshalJSON() ([]byte, error) {
	if h.Count() == 0 {
		return []byte("null"), nil
	}
	encoded, err := h.counts.encode()
	if err != nil {
		return nil, err
	}
	return json.Marshal(savedHistogram{h.least, h.greatest, encoded})
}

// UnmarshalJSON reads what MarshalJSON wrote.
func (h *Histogram) UnmarshalJSON(data []byte) (err error) {
	var saved savedHistogram
	if err := json.Unmarshal(data, &saved); err != nil {
		return err
	}
	defer func() {
		// The decoder trusts the lengths in its input.
		if cause := recover(); cause != nil {
			err = fmt.Errorf("damaged histogram: %v", cause)
		}
	}()
	decoded, err := hdr.Decode([]byte(saved.HDR))
	if err != nil {
		return fmt.Errorf("damaged histogram: %w", err)
	}
	h.counts, h.least, h.greatest = &counts{Histogram: decoded}, saved.Min, saved.Max
	return nil
}

// Distribution sums up a histogram of times.
type Distribution struct {
	Count     int64      `json:"count"`
	P50       float64    `json:"p50"`
	P95       float64    `json:"p95"`
	P99       float64    `json:"p99"`
	Max       float64    `json:"max"`
	Histogram *Histogram `json:"histogram,omitempty"`
}

// Distribution sums up the histogram and keeps it. It is nil if nothing was measured.
func (h *Histogram) Distribution() *Distribution {
	if h.Count() == 0 {
		return nil
	}
	return &Distribution{
		Count: h.Count(), P50: h.Percentile(50), P95: h.Percentile(95), P99: h.Percentile(99),
		Max: thousandths(h.greatest), Histogram: h,
	}
}

func (d *Distribution) plus(other *Distribution) *Distribution {
	if d == nil || other == nil {
		return firstOf(d, other)
	}
	return sum(d.Histogram, other.Histogram).Distribution()
}

// Rate sums up a figure that each player has one of.
type Rate struct {
	Asked  float64 `json:"asked,omitempty"`
	Median float64 `json:"median"`
	// Worst is the lowest rate of ticks or frames, and the highest of bytes.
	Worst     float64    `json:"worst"`
	Histogram *Histogram `json:"histogram,omitempty"`
}

// Pace sums up a histogram of rates of which the lowest is the worst. It is nil if nothing was measured.
func (h *Histogram) Pace(asked float64) *Rate {
	if h.Count() == 0 {
		return nil
	}
	return &Rate{Asked: asked, Median: h.Percentile(50), Worst: thousandths(h.least), Histogram: h}
}

// Burden is like Pace, for rates of which the highest is the worst.
func (h *Histogram) Burden() *Rate {
	rate := h.Pace(0)
	if rate != nil {
		rate.Worst = thousandths(h.greatest)
	}
	return rate
}

func (r *Rate) plusPace(other *Rate) *Rate {
	if r == nil || other == nil {
		return firstOf(r, other)
	}
	return sum(r.Histogram, other.Histogram).Pace(max(r.Asked, other.Asked))
}

func (r *Rate) plusBurden(other *Rate) *Rate {
	if r == nil || other == nil {
		return firstOf(r, other)
	}
	return sum(r.Histogram, other.Histogram).Burden()
}

func sum(a, b *Histogram) *Histogram {
	total := a.Clone()
	total.Merge(b)
	return total
}

func firstOf[T any](a, b *T) *T {
	if a != nil {
		return a
	}
	return b
}
