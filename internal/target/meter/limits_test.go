package meter

import (
	_ "embed"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

//go:embed testdata/limits.js
var limitsWorker []byte

// written returns the largest size of a kind that one request wrote, and the room's answer.
func (m metered) written(path, kind string) (Size, string) {
	m.t.Helper()
	// Each drain lets more be sampled.
	for range 20 {
		m.read()
	}
	m.ForgetSizes()
	answer := m.get(path)
	m.read()
	for _, size := range m.Sizes() {
		if size.Kind == kind {
			return size, answer
		}
	}
	m.t.Fatalf("%s wrote no %s, and answered %s", path, kind, answer)
	return Size{}, ""
}

// firstFrame is the Source of a Worker that was not bundled.
type firstFrame struct{ noSource }

func (firstFrame) LineOf(_ int, positions []Position) (string, int) {
	return positions[0].Module, positions[0].Line
}

func lastBytes(size Size) float64 { return size.Peaks[len(size.Peaks)-1].Bytes }

func TestSizesAreTrueAndACaughtRefusalIsSeen(t *testing.T) {
	t.Parallel()
	config := knownConfig(recentDate)
	config.Workers[0].Modules[0].Source = limitsWorker
	config.Workers[0].Entrypoints = nil
	config.InMemory = true
	m := startMetered(t, config)
	m.SetSource(firstFrame{})
	// V8 writes a header of two bytes, a tag, and a text's length in seven bits to a byte.
	for _, test := range []struct {
		path, kind       string
		bytes            float64
		crossed, refused bool
	}{
		{"/ROOM/attach/16379", SizeAttachment, 16_384, false, false},
		{"/ROOM/attach/16380", SizeAttachment, 16_385, true, true},
		{"/PLAIN/put/2000", SizeValue, 2005, false, false},
		{"/PLAIN/put/131072", SizeValue, 131_078, false, false},
		{"/PLAIN/putAfterMany/131101", SizeValue, 131_107, true, false},
		{"/PLAIN/key/2049", SizeKey, 2049, true, false},
		{"/ROOM/put/200000", SizeSQLiteValue, 200_007, false, false},
		{"/ROOM/putAfterMany/8400000", SizeSQLiteValue, 8_400_008, true, true},
		{"/ROOM/syncPut/8400000", SizeSQLiteValue, 8_400_008, true, true},
		{"/ROOM/row/100000", SizeRow, 200_002, false, false},
		{"/ROOM/rows/100000", SizeRow, 100_002, false, false},
		{"/ROOM/row/4200000", SizeRow, 8_400_002, true, true},
		{"/ROOM/statement/100000", SizeStatement, 100_029, true, true},
	} {
		size, answer := m.written(test.path, test.kind)
		if lastBytes(size) != test.bytes || size.Crossed() != test.crossed || (answer != "ok") != test.refused {
			t.Errorf("%s: %+v, and the answer %q; want %+v", test.path, size, answer, test)
		}
		if !strings.Contains(size.Place, "src/known.js:") {
			t.Errorf("%s was written at %q", test.path, size.Place)
		}
	}
	if size, _ := m.written("/ROOM/doubled/4200000", SizeRow); !size.Crossed() || !size.Unmeasured {
		t.Errorf("a row that SQL made too large: %+v", size)
	}
	for _, shape := range []string{"15000/numbers", "700/mixed"} {
		size, _ := m.written("/PLAIN/put/"+shape, SizeValue)
		refusal := m.get("/ROOM/attach/" + shape)
		if !strings.Contains(refusal, fmt.Sprintf("was %.0f bytes", lastBytes(size))) {
			t.Errorf("%s was measured as %.0f bytes, and the runtime says: %s", shape, lastBytes(size), refusal)
		}
	}
}

func TestTimeWithoutACoreIsNoHandlersCPU(t *testing.T) {
	const s = time.Second
	for name, test := range map[string]struct {
		load workerd.Load
		want time.Duration
	}{
		"quiet":   {workerd.Load{MainThreadCPU: 36 * s}, 35 * s},
		"busy":    {workerd.Load{MainThreadCPU: 16 * s, MainThreadWaited: 20 * s}, 15 * s},
		"stopped": {workerd.Load{MainThreadCPU: s}, s},
	} {
		l := limits{after: test.load}
		l.addSpin(spinReport{Ms: 35_000, LimitMs: 30_000})
		if got := l.spins[0].CPU; got != test.want {
			t.Errorf("%s: %s, want %s", name, got, test.want)
		}
	}
}

func TestPeaksAreBoundedAndEndAtTheCrossing(t *testing.T) {
	var l limits
	for size := range 200_000 {
		l.addPeak(peakReport{Size: float64(size), Limit: 100_000, At: int64(size)}, "")
	}
	if size := l.sizes[0]; len(size.Peaks) > 510 || lastBytes(size) != 100_001 {
		t.Errorf("%d peaks, up to %.0f", len(size.Peaks), lastBytes(size))
	}
}
