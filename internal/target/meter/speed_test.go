package meter

import (
	_ "embed"
	"fmt"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

//go:embed testdata/busy.js
var busyWorker []byte

// BenchmarkMessage gives the runtime's CPU for one message with no meter, and as a multiple of that with the meter of a
// real-time window and with attribution. The runtimes take turns, so that a busy machine slows them alike.
func BenchmarkMessage(b *testing.B) {
	const messagesInTurn = 100
	config := workerd.Config{Workers: []workerd.Worker{{
		Modules:           []workerd.Module{{Name: "busy.js", Source: busyWorker}},
		CompatibilityDate: recentDate,
		Namespaces:        []workerd.Namespace{{Binding: "ROOM", Class: "Room"}},
	}}}
	for _, kind := range []string{"echo", "save"} {
		b.Run(kind, func(b *testing.B) {
			bare := startTimed(b, config)
			metered := startTimed(b, Wrap(config))
			attributed := startTimed(b, Wrap(config, Settings{Attribute: true}))
			message := fmt.Appendf(nil, `{"type":%q,"x":1}`, kind)
			for b.Loop() {
				for _, room := range []*timedRoom{bare, metered, attributed} {
					room.exchange(b, message, messagesInTurn)
				}
			}
			b.ReportMetric(float64(bare.cpu.Microseconds())/float64(b.N*messagesInTurn), "bare-µs/message")
			b.ReportMetric(float64(metered.cpu)/float64(bare.cpu), "metered/bare")
			b.ReportMetric(float64(attributed.cpu)/float64(metered.cpu), "attributed/metered")
		})
	}
}

// timedRoom is a socket to a runtime of its own, and the CPU that the runtime has spent on its messages.
type timedRoom struct {
	runtime *workerd.Runtime
	socket  *websocket.Conn
	cpu     time.Duration
}

func startTimed(b *testing.B, config workerd.Config) *timedRoom {
	b.Helper()
	rt, err := workerd.Start(b.Context(), config)
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = rt.Close() })
	socket, _, err := websocket.Dial(b.Context(), rt.URL(), nil) //nolint:bodyclose // Dial owns the body.
	if err != nil {
		b.Fatal(err)
	}
	b.Cleanup(func() { _ = socket.CloseNow() })
	return &timedRoom{runtime: rt, socket: socket}
}

func (r *timedRoom) exchange(b *testing.B, message []byte, count int) {
	b.Helper()
	before, _ := r.runtime.Load()
	for range count {
		if err := r.socket.Write(b.Context(), websocket.MessageText, message); err != nil {
			b.Fatal(err)
		}
		if _, _, err := r.socket.Read(b.Context()); err != nil {
			b.Fatal(err)
		}
	}
	after, _ := r.runtime.Load()
	r.cpu += after.MainThreadCPU - before.MainThreadCPU
}
