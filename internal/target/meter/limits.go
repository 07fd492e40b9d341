package meter

import (
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// UsualCPULimit is what Cloudflare allows one event, unless the config has limits.cpu_ms.
const UsualCPULimit = 30 * time.Second

// The kinds of Size, as wrapper/limits.js names them.
const (
	SizeAttachment  = "attachment"
	SizeKey         = "key"
	SizeValue       = "value"
	SizeSQLiteValue = "sqlite value"
	SizeRow         = "row"
	SizeD1Row       = "d1 row"
	SizeStatement   = "statement"
)

const (
	mostSizes = 1000
	mostSpins = 100
	// finestRise is the share of its limit by which a size must rise for one more peak to be kept.
	finestRise = 0.002
)

// Size is how large the things of one kind have been that one line of one class has written.
type Size struct {
	// Class is empty for the Worker's own code, and Place, a file and a line, if it is not known.
	Kind, Class, Place string
	// Room is the name of the object that wrote the largest.
	Room  string
	Limit float64
	// Peaks rise, and end with the first that is over the limit.
	Peaks []Peak
	// Unmeasured says that the last was refused as too large, and that its true size is not known.
	Unmeasured bool
}

// Peak is a size in bytes that was larger than any before it.
type Peak struct {
	At    time.Time
	Bytes float64
}

// Crossed reports whether the last peak is over the limit.
func (s Size) Crossed() bool { return len(s.Peaks) > 0 && s.Peaks[len(s.Peaks)-1].Bytes > s.Limit }

// Spin is a handler that ran for long without a break.
type Spin struct {
	Trail
	// At is when it began.
	At         time.Time
	CPU, Limit time.Duration
}

// peakReport is a Peak of wrapper/limits.js.
type peakReport struct {
	Kind, Class, Room string
	Place             int
	At                int64
	Size, Limit       float64
	Unmeasured        bool
}

// spinReport is from wrapper/trail.js. Ms is real time, which a busy machine lengthens.
type spinReport struct {
	Object, Handler, Source string
	At, Ms, LimitMs         int64
}

// limits keeps, in bounded memory, how near the Workers have come to Cloudflare's limits.
type limits struct {
	sizes []Size
	spins []Spin
	// before and after are the runtime's load at the start of the drain before this one, and at the end of this one.
	before, after workerd.Load
}

func (l *limits) addBatch(worker int, b batch, lines map[placeKey]sourceLine) {
	for _, peak := range b.Peaks {
		var place string
		if at := lines[placeKey{worker, peak.Place}]; at.file != "" {
			place = fmt.Sprintf("%s:%d", at.file, at.line)
		}
		l.addPeak(peak, place)
	}
	for _, spin := range b.Spins {
		l.addSpin(spin)
	}
}

func (l *limits) addPeak(report peakReport, place string) {
	i := slices.IndexFunc(l.sizes, func(size Size) bool {
		return size.Kind == report.Kind && size.Class == report.Class && size.Place == place
	})
	if i < 0 {
		if len(l.sizes) >= mostSizes {
			return
		}
		i = len(l.sizes)
		l.sizes = append(l.sizes, Size{Kind: report.Kind, Class: report.Class, Place: place, Limit: report.Limit})
	}
	size := &l.sizes[i]
	count := len(size.Peaks)
	if size.Crossed() || count > 0 && report.Size <= size.Peaks[count-1].Bytes {
		return
	}
	if count > 1 && size.Peaks[count-1].Bytes-size.Peaks[count-2].Bytes < finestRise*size.Limit {
		size.Peaks = size.Peaks[:count-1]
	}
	size.Peaks = append(size.Peaks, Peak{time.UnixMilli(report.At), report.Size})
	size.Room = report.Room
	size.Unmeasured = report.Unmeasured
}

// addSpin counts none of the time in which the runtime waited for a core, and no more than it ran for.
func (l *limits) addSpin(report spinReport) {
	took := time.Duration(report.Ms) * time.Millisecond
	waited := l.after.MainThreadWaited - l.before.MainThreadWaited
	spin := Spin{
		Trail: Trail{Object: report.Object, Handler: report.Handler, Source: report.Source},
		At:    time.UnixMilli(report.At),
		CPU:   min(took-waited, l.after.MainThreadCPU-l.before.MainThreadCPU),
		Limit: time.Duration(report.LimitMs) * time.Millisecond,
	}
	i := slices.IndexFunc(l.spins, func(other Spin) bool { return other.Source == spin.Source })
	switch {
	case i < 0 && len(l.spins) < mostSpins:
		l.spins = append(l.spins, spin)
	case i >= 0 && l.spins[i].CPU <= spin.Limit && l.spins[i].CPU < spin.CPU:
		l.spins[i] = spin
	}
}

// Sizes returns the sizes that Cloudflare limits, as of the last drain. It leaves out those under 1% of their limits.
func (m *Meter) Sizes() []Size {
	m.mu.Lock()
	defer m.mu.Unlock()
	sizes := slices.Clone(m.totals.limits.sizes)
	for i := range sizes {
		sizes[i].Peaks = slices.Clone(sizes[i].Peaks)
	}
	return sizes
}

// ForgetSizes starts Sizes afresh.
func (m *Meter) ForgetSizes() {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.totals.limits.sizes = nil
}

// Spins returns, for each handler that has taken half of its CPU limit, the first run over it or else the longest.
// A run is counted up to the handler's first await.
func (m *Meter) Spins() []Spin {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.totals.limits.spins)
}
