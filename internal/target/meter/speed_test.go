package meter

import (
	"testing"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// BenchmarkMessage gives the runtime's CPU for one echo, with and without the meter.
func BenchmarkMessage(b *testing.B) {
	bare := knownConfig(recentDate)
	for name, config := range map[string]workerd.Config{"bare": bare, "metered": Wrap(bare)} {
		b.Run(name, func(b *testing.B) {
			rt, err := workerd.Start(b.Context(), config)
			if err != nil {
				b.Fatal(err)
			}
			defer rt.Close()
			socket, _, err := websocket.Dial(b.Context(), rt.URL()+"/ROOM/a/hibernatable", nil) //nolint:bodyclose // Dial owns the body.
			if err != nil {
				b.Fatal(err)
			}
			defer func() { _ = socket.CloseNow() }()
			before, _ := rt.Load()
			for b.Loop() {
				if err := socket.Write(b.Context(), websocket.MessageText, []byte("hello")); err != nil {
					b.Fatal(err)
				}
				if _, _, err := socket.Read(b.Context()); err != nil {
					b.Fatal(err)
				}
			}
			after, _ := rt.Load()
			b.ReportMetric(float64((after.MainThreadCPU-before.MainThreadCPU).Microseconds())/float64(b.N), "runtime-µs/op")
		})
	}
}
