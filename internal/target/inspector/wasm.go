package inspector

import (
	"context"
	"encoding/json"
)

// WasmBytes is the size of the isolate's WebAssembly memories, which Bytes leaves out. It walks the whole heap.
func (h Heap) WasmBytes(ctx context.Context) (float64, error) {
	const group = "wasm"
	var err error
	var answer struct {
		Result, Objects struct {
			ObjectID string
			Value    float64
		}
	}
	ask := func(method string, params map[string]any) {
		var result json.RawMessage
		if err == nil {
			result, err = h.call(ctx, call{Method: method, Params: params})
		}
		if err == nil {
			err = json.Unmarshal(result, &answer)
		}
	}
	if h.contextID == 0 {
		// It names the Worker's context. Left on, it would send every line that is logged.
		ask("Runtime.enable", nil)
		ask("Runtime.disable", nil)
	}
	ask("Runtime.evaluate", map[string]any{
		"expression": "WebAssembly.Memory.prototype", "contextId": h.contextID, "objectGroup": group,
	})
	ask("Runtime.queryObjects", map[string]any{"prototypeObjectId": answer.Result.ObjectID, "objectGroup": group})
	ask("Runtime.callFunctionOn", map[string]any{
		"objectId":            answer.Objects.ObjectID,
		"functionDeclaration": "function () { return this.reduce((sum, memory) => sum + memory.buffer.byteLength, 0) }",
	})
	ask("Runtime.releaseObjectGroup", map[string]any{"objectGroup": group})
	return answer.Result.Value, err
}
