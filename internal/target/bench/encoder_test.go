package bench_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
)

// Every run tries the same views, unless -rapid.seed asks for others.
func init() { _ = flag.Set("rapid.seed", "1") }

var (
	keys = rapid.SampledFrom([]string{
		"a", "b", "c", "0", "17", "", "__proto__", "constructor", "toString", "length", `é"\日😀`, strings.Repeat("k", 65),
	})
	scalars = rapid.OneOf(
		rapid.SampledFrom([]any{nil, true, false, 0.0, "", float64(1<<53 - 1), float64(1 << 53), -1e300}),
		rapid.Map(rapid.IntRange(-1e5, 1e5), func(n int) any { return float64(n) / 100 }),
		rapid.Map(rapid.Int64(), func(n int64) any { return float64(n) }),
		rapid.Float64().AsAny(),
		rapid.StringN(0, 5, -1).AsAny(),
	)
)

func drawValue(t *rapid.T, depth int) any {
	switch shape := rapid.IntRange(0, 2).Draw(t, "shape"); {
	case depth == 0 || shape == 2:
		return scalars.Draw(t, "scalar")
	case shape == 0:
		return editArray(t, nil, depth)
	}
	return editObject(t, nil, depth)
}

// edit mostly keeps a value's shape, since unrelated values would only ever be replaced whole.
func edit(t *rapid.T, value any, depth int) any {
	switch rapid.IntRange(0, 5).Draw(t, "edit") {
	case 2, 3:
		return value
	case 4:
		return drawValue(t, depth)
	}
	switch value := value.(type) {
	case map[string]any:
		return editObject(t, value, depth)
	case []any:
		return editArray(t, value, depth)
	}
	return scalars.Draw(t, "scalar")
}

func editObject(t *rapid.T, before map[string]any, depth int) map[string]any {
	after := map[string]any{}
	for _, key := range slices.Sorted(maps.Keys(before)) {
		if rapid.IntRange(0, 7).Draw(t, "keep") != 5 {
			after[key] = edit(t, before[key], depth-1)
		}
	}
	for range rapid.IntRange(0, 3).Draw(t, "added") {
		after[keys.Draw(t, "key")] = drawValue(t, depth-1)
	}
	return after
}

func editArray(t *rapid.T, before []any, depth int) []any {
	after := []any{}
	for _, element := range before[:len(before)-rapid.IntRange(0, len(before)).Draw(t, "dropped")] {
		after = append(after, edit(t, element, depth-1))
	}
	for range rapid.IntRange(0, 3).Draw(t, "added") {
		after = append(after, drawValue(t, depth-1))
	}
	return after
}

func encode(t *rapid.T, url string, request map[string]any) (frames [][]byte) {
	body, err := json.Marshal(request)
	check(t, err)
	response, err := http.Post(url, "application/json", bytes.NewReader(body))
	check(t, err)
	defer response.Body.Close()
	check(t, json.NewDecoder(response.Body).Decode(&frames))
	return frames
}

func TestDiffThenApplyIsTheIdentity(t *testing.T) {
	t.Parallel()
	url := start(t, "encoder.js").URL()
	rapid.Check(t, func(t *rapid.T) {
		views := []map[string]any{{}}
		for range 6 {
			views = append(views, editObject(t, views[len(views)-1], 4))
		}
		shown := rapid.Uint64Range(0, 1<<53-1).Draw(t, "shown")
		for version := 1; version <= 3; version++ {
			for _, binary := range []bool{false, true} {
				frames := encode(t, url, map[string]any{"views": views, "version": version, "binary": binary, "shown": shown})
				equal(t, "frames", len(frames), len(views)-1)
				replay(t, views, frames, binary, shown)
			}
		}
	})
}

func replay(t *rapid.T, views []map[string]any, frames [][]byte, binary bool, shown uint64) {
	var view tickflare.View
	var frame tickflare.Frame
	read := func(data []byte) error { return frame.ReadText(data, nil) }
	if binary {
		read = frame.ReadBinary
	}
	for i, data := range frames {
		equal(t, "no frame", data == nil, reflect.DeepEqual(views[i], views[i+1]))
		if data == nil {
			continue
		}
		check(t, read(data))
		check(t, view.Apply(&frame))
		equal(t, "seq and c", []uint64{view.Seq(), frame.Shown}, []uint64{uint64(i + 1), shown})
		equal[any](t, "view", view.State(), views[i+1])
	}
}
