package meter

import (
	"context"
	"encoding/binary"
	"slices"
	"unicode/utf16"
)

// Trail is the last handler that the runtime began.
type Trail struct {
	// Begun counts handlers, and wraps around. It stands still while the runtime is stuck in one.
	Begun uint32
	// Running is set until the handler returns or first awaits.
	Running bool
	// Object is its class and name, and empty for a handler of the Worker itself.
	Object string
	// Handler is a method's name, or words such as "a timer".
	Handler string
	// Source is how the handler's code begins.
	Source string
}

// trailRecord is the layout that wrapper/trail.js writes.
type trailRecord struct {
	Mark                    [16]byte
	Begun, Running          uint32
	_                       [8]byte
	Object, Handler, Source [256]uint16
}

// trailMark begins the record of the Worker at an index.
func trailMark(worker int) string { return string([]byte{'!' + byte(worker)}) + "LIART-EPOCSMOOR" }

// Trail needs no answer from the runtime, and works only on Linux. The first call searches the runtime's memory,
// so it is for a runtime that has stopped answering.
func (m *Meter) Trail(ctx context.Context) (trail Trail, known bool) {
	if m.runtime == nil {
		return Trail{}, false
	}
	busiest, _ := m.BusiestWorker()
	var begun uint32
	for worker := range m.runtime.EntrypointURLs(drainEntrypoint) {
		own, found := m.trailOf(ctx, worker)
		begun += own.Begun
		// With no handler running, the likeliest to be stuck after an await is one of the rooms'.
		if found && (!known || own.Running || worker == busiest && !trail.Running) {
			trail, known = own, true
		}
	}
	trail.Begun = begun
	return trail, known
}

func (m *Meter) trailOf(ctx context.Context, worker int) (trail Trail, known bool) {
	var record trailRecord
	data := make([]byte, binary.Size(record))
	if !m.runtime.Peek(ctx, trailMark(worker), data) {
		return Trail{}, false
	}
	_, _ = binary.Decode(data, binary.NativeEndian, &record) // data has the record's size.
	text := func(units [256]uint16) string {
		return string(utf16.Decode(units[:max(0, slices.Index(units[:], 0))]))
	}
	return Trail{
		Begun: record.Begun, Running: record.Running != 0,
		Object: text(record.Object), Handler: text(record.Handler), Source: text(record.Source),
	}, true
}
