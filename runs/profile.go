package runs

import (
	"cmp"
	"math"
	"slices"
)

// Profile is a profile of a result's steady window. Taking it slowed the room.
type Profile struct {
	// Kind is "cpu" or "heap".
	Kind string `json:"kind"`
	// File is gzipped pprof, and its path is from the run's folder.
	File    string  `json:"file"`
	Seconds float64 `json:"seconds"`
	// Samples is how many a CPU profile has, without those of idle time.
	Samples int64 `json:"samples,omitempty"`
	// Players is the number in each room, and Ticks the number run meanwhile.
	Players int     `json:"players"`
	Ticks   float64 `json:"ticks,omitempty"`
	// CPUMsPerTick is the whole runtime's, by the operating system.
	CPUMsPerTick *float64 `json:"cpuMsPerTick,omitempty"`
	TickBudgetMs *float64 `json:"tickBudgetMs,omitempty"`
	// OutsideJSPercent is the part of that CPU which the samples miss: compression, I/O and the runtime's own threads.
	OutsideJSPercent *float64 `json:"outsideJsPercent,omitempty"`
	// CPUSeconds is the whole runtime's, and SampledSeconds the part of it in the samples.
	CPUSeconds     float64 `json:"cpuSeconds,omitempty"`
	SampledSeconds float64 `json:"sampledSeconds,omitempty"`
	// CPUNoisePercent is the standard error of CPUSeconds, from how it varied while the profile was taken.
	CPUNoisePercent float64 `json:"cpuNoisePercent,omitempty"`
	// CompressionPercent is the part of that CPU which the same room saved without compression.
	// It is within OutsideJSPercent, and is absent unless it was measured and is beyond noise.
	CompressionPercent *float64 `json:"compressionPercent,omitempty"`
	// Hottest lists the functions, and Kinds the kinds of work, with the largest own shares of the samples.
	Hottest []Share `json:"hottest"`
	Kinds   []Share `json:"kinds"`
	// KindsOfCPU is AllKinds, where the runtime's CPU is known.
	KindsOfCPU []Share `json:"kindsOfCpu,omitempty"`
}

// Share is a part of a profile.
type Share struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

// The kinds of work that are in no sample. OutsideJS is what is left of them once Compression is taken out.
const (
	OutsideJS   = "outside JavaScript"
	Compression = "compression"
)

// Sampled is the part of the runtime's CPU that is in the samples, from 0 to 1. It is 1 where that CPU is not known.
func (p Profile) Sampled() float64 {
	sampled := 1.0
	if p.CPUSeconds > 0 {
		sampled = p.SampledSeconds / p.CPUSeconds
	} else if p.OutsideJSPercent != nil {
		sampled = 1 - *p.OutsideJSPercent/100
	}
	return max(0, min(sampled, 1-p.compression()/100))
}

func (p Profile) compression() float64 {
	if p.CompressionPercent == nil {
		return 0
	}
	return max(0, *p.CompressionPercent)
}

// Unsampled lists the parts of the runtime's CPU that are in no sample.
func (p Profile) Unsampled() []Share {
	parts := []Share{{Compression, p.compression()}, {OutsideJS, hundredths(100*(1-p.Sampled()) - p.compression())}}
	return slices.DeleteFunc(parts, func(part Share) bool { return part.Percent <= 0 })
}

// AllKinds is Kinds and Unsampled as shares of the runtime's CPU, the largest first.
func (p Profile) AllKinds() []Share {
	var kinds []Share
	for _, kind := range p.Kinds {
		kinds = append(kinds, Share{kind.Name, hundredths(kind.Percent * p.Sampled())})
	}
	kinds = append(kinds, p.Unsampled()...)
	slices.SortStableFunc(kinds, func(a, b Share) int { return cmp.Compare(b.Percent, a.Percent) })
	return kinds
}

func hundredths(value float64) float64 { return math.Round(100*value) / 100 }
