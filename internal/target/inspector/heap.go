package inspector

import (
	"context"
	"encoding/json"
	"errors"
)

// Heap reads how much memory one Worker's isolate holds. It runs none of the Worker's code.
type Heap struct{ *connection }

// OpenHeap connects to the inspector's address for one Worker. The caller must Close it.
func OpenHeap(ctx context.Context, workerURL string) (Heap, error) {
	opened, err := connect(ctx, workerURL)
	return Heap{opened}, err
}

// Bytes is the size of the heap and of its buffers, garbage included.
func (h Heap) Bytes(ctx context.Context) (float64, error) {
	answer, err := h.call(ctx, call{Method: "Runtime.getHeapUsage"})
	if err != nil {
		return 0, err
	}
	var usage struct{ UsedSize, EmbedderHeapUsedSize, BackingStorageSize float64 }
	err = json.Unmarshal(answer, &usage)
	return usage.UsedSize + usage.EmbedderHeapUsedSize + usage.BackingStorageSize, err
}

// LiveBytes is Bytes after a full collection. workerd collects only once the isolate next runs something, so stir
// must make it do so.
func (h Heap) LiveBytes(ctx context.Context, stir func(context.Context) error) (float64, error) {
	const mostStirs = 5
	collection, err := h.send(ctx, call{Method: "HeapProfiler.collectGarbage"})
	if err != nil {
		return 0, err
	}
	// The inspector keeps whatever was logged alive. Its answer also shows that the collection has been asked for.
	if _, err := h.call(ctx, call{Method: "Runtime.discardConsoleEntries"}); err != nil {
		return 0, err
	}
	for range mostStirs {
		if err := stir(ctx); err != nil {
			return 0, err
		}
		if bytes, err := h.Bytes(ctx); err != nil || h.answeredLate == collection {
			return bytes, err
		}
	}
	return 0, errors.New("the runtime would not collect its garbage")
}
