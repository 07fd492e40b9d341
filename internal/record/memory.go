package record

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/target"
	"github.com/roomscope/roomscope/internal/target/inspector"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

const (
	// meterBytes is what an isolate holds with the meter and the clock at work around a room that keeps nothing.
	meterBytes = 1e6
	// A glance, which collects nothing, takes a millisecond. The gaps are at least this long in game time.
	glanceEvery = 250 * time.Millisecond
	// Collections may take freeCollecting, and then one part in collectingPart of the real time.
	freeCollecting = 200 * time.Millisecond
	collectingPart = 20
)

// MemoryWatch weighs the Workers' isolates through a warm-up and the whole matches that follow it.
// If a reading fails it takes no more, and the matches go on.
type MemoryWatch struct {
	site target.Site
	now  func() time.Time
	// mutex guards the rest, since the clock and the plan both look.
	mutex sync.Mutex
	heaps []*isolateHeap
	// over is set once the matches have come to rest. Later rooms are not weighed.
	over, failed bool
	memory       judge.Memory
	stint        stint
}

// isolateHeap is one Worker's. Its WebAssembly memories are weighed only with a collection.
type isolateHeap struct {
	inspector.Heap
	hasWasm   bool
	wasmBytes float64
}

// stint is the watch over one play: the warm-up, or the matches.
type stint struct {
	// began is in game time, and is zero while nothing is played.
	began, beganReally time.Time
	length             time.Duration
	stop               func()
	stopped            bool
	// The next looks are due so long after began.
	nextGlance, nextCollection time.Duration
	collecting                 time.Duration
	// latestCollection is when one is made whatever it costs, so that a slow machine sees a growth too.
	latestCollection time.Duration
	// quietUntil is the real time before which a heap that is full of garbage is not collected again.
	quietUntil time.Time
}

// WatchMemory must be called before WarmUp, on a Fast whose spec has WeighsMemory. The caller must Close the watch.
func (f *Fast) WatchMemory(ctx context.Context, warmUp time.Duration) *MemoryWatch {
	w := &MemoryWatch{site: f.Site, now: f.clock.Now, memory: judge.Memory{WarmUp: warmUp}}
	runtime := f.Site.FastRuntime()
	workers, _ := runtime.ClockURLs()
	for index := range workers {
		heap, err := inspector.OpenHeap(ctx, runtime.InspectorURL()+"/"+workerd.ServiceName(index))
		if err != nil {
			w.failed = true
			break
		}
		w.heaps = append(w.heaps, &isolateHeap{Heap: heap, hasWasm: runtime.HasWasm(index)})
	}
	for _, size := range w.collect(ctx) {
		w.memory.Heaps = append(w.memory.Heaps, judge.Heap{Loaded: size, Warm: size})
	}
	f.memory = w
	return w
}

// lookingAtMemory adds to what is done whenever the game is still. still may be nil.
func (f *Fast) lookingAtMemory(ctx context.Context, still func()) func() {
	return func() {
		if still != nil {
			still()
		}
		if f.memory != nil {
			f.memory.lookIfDue(ctx)
		}
	}
}

// resetIfOverMemory ends the rooms of a play that was stopped, as Cloudflare would, or their timers would go on.
func (f *Fast) resetIfOverMemory(ctx context.Context) {
	if f.memory != nil && f.memory.Stopped() {
		f.clock.EvictTheAwake(ctx)
	}
}

// NoteMemory adds what whole matches showed of a room's memory, whose growth is followed up to horizon.
func (t *Trial) NoteMemory(memory judge.Memory, horizon time.Duration) judge.Watched {
	watched := memory.Watched(horizon)
	t.NoteLimits(watched)
	t.Update(func(result *runs.Result) { result.RoomMemoryMB = max(result.RoomMemoryMB, memory.PeakMB()) })
	return watched
}

// Close lets go of the runtime.
func (w *MemoryWatch) Close() {
	for _, heap := range w.heaps {
		heap.Close()
	}
}

// Begin is for when the players of so many rooms are in, to play for about length. It calls stop, then or later,
// as soon as a room is sure to have crossed the limit.
func (w *MemoryWatch) Begin(ctx context.Context, rooms int, length time.Duration, stop func()) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.over {
		return
	}
	w.stint = stint{began: w.now(), beganReally: time.Now(), length: length, stop: stop}
	w.memory.Matches = rooms
	w.sample(ctx, 0)
}

// End is for just before the last players leave.
func (w *MemoryWatch) End(ctx context.Context) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if !w.stint.stopped && !w.stint.began.IsZero() {
		w.sample(ctx, w.now().Sub(w.stint.began))
	}
	w.stint.began = time.Time{}
}

// Warmed is for when the warm-up has come to rest. It forgets the warm-up's play.
func (w *MemoryWatch) Warmed(ctx context.Context) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	for i := range w.memory.Heaps {
		heap := &w.memory.Heaps[i]
		for _, sample := range heap.Play {
			heap.WarmUpPeak = max(heap.WarmUpPeak, sample.Size)
		}
		heap.Play = nil
	}
	for i, size := range w.collect(ctx) {
		w.memory.Heaps[i].Warm = size
	}
}

// Rested is for when the matches have come to rest.
func (w *MemoryWatch) Rested(ctx context.Context) {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	w.over = true
	for i, size := range w.collect(ctx) {
		w.memory.Heaps[i].Rested = size
	}
}

// Stopped reports whether it stopped the latest play.
func (w *MemoryWatch) Stopped() bool {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return w.stint.stopped
}

// Memory is what has been seen so far. After a failed reading it is empty, unless a room had crossed by then.
func (w *MemoryWatch) Memory() judge.Memory {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if w.failed && !w.memory.Crossed() {
		return judge.Memory{}
	}
	memory := w.memory
	memory.Heaps = slices.Clone(memory.Heaps)
	return memory
}

// lookIfDue collects at intervals, and between them whenever a glance shows that a room may have crossed the limit.
func (w *MemoryWatch) lookIfDue(ctx context.Context) {
	const glancesInPlay = 32
	w.mutex.Lock()
	defer w.mutex.Unlock()
	s := &w.stint
	at := w.now().Sub(s.began)
	if s.began.IsZero() || s.stopped || at < s.nextGlance {
		return
	}
	s.nextGlance = at + max(glanceEvery, at/glancesInPlay)
	affordable := s.collecting < freeCollecting+time.Since(s.beganReally)/collectingPart
	switch now := time.Now(); {
	case at >= s.nextCollection && (affordable || at >= s.latestCollection):
		w.sample(ctx, at)
	case now.After(s.quietUntil) && w.mayHaveCrossed(ctx):
		w.sample(ctx, at)
		s.quietUntil = time.Now().Add(2 * time.Since(now))
	}
}

func (w *MemoryWatch) mayHaveCrossed(ctx context.Context) bool {
	for i, size := range w.read(func(heap *isolateHeap) (float64, error) { return heap.Bytes(ctx) }) {
		heap := w.memory.Heaps[i]
		least, most := w.memory.Bounds(heap, size)
		_, mostBefore := w.memory.Bounds(heap, heap.Play[len(heap.Play)-1].Size)
		if least > judge.MemoryLimit || most > judge.MemoryLimit && mostBefore <= judge.MemoryLimit {
			return true
		}
	}
	return false
}

func (w *MemoryWatch) sample(ctx context.Context, at time.Duration) {
	const collectionsInPlay, fewestCollections = 16, 8
	s := &w.stint
	began := time.Now()
	for i, size := range w.collectSurely(ctx) {
		heap := &w.memory.Heaps[i]
		heap.Play = append(heap.Play, judge.Sample{At: at, Size: size})
		if least, _ := w.memory.Bounds(*heap, size); least > judge.MemoryLimit {
			s.stopped = true
			s.stop()
		}
	}
	s.collecting += time.Since(began)
	// They are close at first, since a match may end long before its stated length.
	s.nextCollection = at + max(time.Second, min(at, s.length/collectionsInPlay))
	s.latestCollection = at + s.length/fewestCollections
}

// collectSurely weighs again when a heap is at a new peak, and takes the lesser. A handler that runs between a
// collection and its reading leaves garbage, which would be counted.
func (w *MemoryWatch) collectSurely(ctx context.Context) []float64 {
	const noiseBytes = 500e3
	sizes := w.collect(ctx)
	for i, size := range sizes {
		isAsLarge := func(sample judge.Sample) bool { return sample.Size+noiseBytes >= size }
		if slices.ContainsFunc(w.memory.Heaps[i].Play, isAsLarge) {
			continue
		}
		for j, again := range w.collect(ctx) {
			sizes[j] = min(sizes[j], again)
		}
		break
	}
	return sizes
}

// collect has the meter's drain stir each isolate, which reaches no room.
func (w *MemoryWatch) collect(ctx context.Context) []float64 {
	return w.read(func(heap *isolateHeap) (size float64, err error) {
		if heap.hasWasm {
			if heap.wasmBytes, err = heap.WasmBytes(ctx); err != nil {
				return 0, err
			}
		}
		return heap.LiveBytes(ctx, w.site.Meter().Drain)
	})
}

// read returns a size for each heap, less the meter's own, or none.
func (w *MemoryWatch) read(weigh func(*isolateHeap) (float64, error)) (sizes []float64) {
	if w.failed {
		return nil
	}
	for _, heap := range w.heaps {
		size, err := weigh(heap)
		if err != nil {
			w.failed = true
			return nil
		}
		sizes = append(sizes, max(1, size+heap.wasmBytes-meterBytes))
	}
	return sizes
}
