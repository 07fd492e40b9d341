package cloudflaretest

import (
	"context"
	"maps"
	"net/http"
	"net/http/httputil"
	"path"
	"strings"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// worker is a Worker of the account. One that was uploaded has a runtime and a meter.
type worker struct {
	name    string
	created time.Time
	tags    []string
	text    map[string]string
	open    bool

	runtime     *workerd.Runtime
	meter       *meter.Meter
	stopCounter context.CancelFunc
	counting    sync.WaitGroup

	// Connections are by the last part of their path, which is taken for the room's name.
	connectionsMu   sync.Mutex
	connected, most map[string]float64
}

func (w *worker) start(ctx context.Context, script workerd.Worker, p *Platform) (err error) {
	config := workerd.Config{Workers: []workerd.Worker{script}}
	if w.runtime, err = workerd.Start(ctx, meter.Wrap(config)); err != nil {
		return err
	}
	w.meter = meter.Watch(w.runtime)
	w.connected = map[string]float64{}
	w.most = map[string]float64{}
	ctx, w.stopCounter = context.WithCancel(ctx)
	w.counting.Go(func() { w.count(ctx, p) })
	return nil
}

func (w *worker) stop() {
	if w.runtime != nil {
		w.stopCounter()
		w.counting.Wait()
		w.meter.Close()
		_ = w.runtime.Close() // Its storage is of no more use.
	}
}

func (w *worker) serve(response http.ResponseWriter, request *http.Request, ownPath string) {
	w.connect(path.Base(ownPath), 1)
	defer w.connect(path.Base(ownPath), -1)
	proxy := httputil.ReverseProxy{
		Transport: &http.Transport{DisableKeepAlives: true},
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			r.Out.URL.Host = strings.TrimPrefix(w.runtime.URL(), "http://")
			r.Out.URL.Path = ownPath
			r.Out.URL.RawPath = ""
		},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	proxy.ServeHTTP(response, request)
}

func (w *worker) connect(room string, change float64) {
	w.connectionsMu.Lock()
	defer w.connectionsMu.Unlock()
	w.connected[room] += change
	w.most[room] = max(w.most[room], w.connected[room])
}

// takeConnections returns the most that each room has had since it was last called.
func (w *worker) takeConnections() (most map[string]float64) {
	w.connectionsMu.Lock()
	defer w.connectionsMu.Unlock()
	most, w.most = w.most, maps.Clone(w.connected)
	return most
}

// count turns what the meter adds into rows, which it holds back for the platform's lag.
func (w *worker) count(ctx context.Context, p *Platform) {
	type lateRow struct {
		dataset string
		Row
	}
	var late []lateRow
	before := map[string]meter.Object{}
	for ticks := time.Tick(200 * time.Millisecond); ctx.Err() == nil; <-ticks {
		reading, err := w.meter.Read(ctx)
		if err != nil {
			continue
		}
		connections := w.takeConnections()
		for _, now := range reading.Objects {
			row := Row{Time: time.Now(), NamespaceID: Room{Worker: w.name, Class: now.Class}.NamespaceID(), ObjectID: now.ID, ScriptName: w.name}
			if !p.options.Nameless {
				row.Name = now.Name
			}
			used := now.Usage.Minus(before[now.ID].Usage)
			// Closes are hibernation invocations too.
			for kind, requests := range map[string]float64{
				"http": used.Requests - used.Alarms, "alarm": used.Alarms, "hibernation": now.Events - before[now.ID].Events - used.Requests,
			} {
				row.Type = kind
				row.Values = map[string]float64{"requests": requests, "sampleInterval": 1}
				if requests > 0 {
					late = append(late, lateRow{Invocations, row})
				}
			}
			row.Type, row.Values = "", map[string]float64{
				"activeTime": used.AwakeSeconds * 1e6, "duration": used.AwakeSeconds * 0.128,
				"rowsRead": used.RowsRead, "rowsWritten": used.RowsWritten, "activeWebsocketConnections": connections[now.Name],
			}
			if now.Usage != before[now.ID].Usage {
				late = append(late, lateRow{Periodic, row})
			}
			before[now.ID] = now
		}
		for ; len(late) > 0 && time.Since(late[0].Time) >= p.options.Lag; late = late[1:] {
			p.Add(late[0].dataset, late[0].Row)
		}
	}
}
