package project

import (
	"math"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// counts is a usage without what differs from run to run.
func counts(u estimator.Usage) estimator.Usage {
	u.Source = ""
	u.AwakeSeconds = 0
	return u
}

// awaitReading returns the first reading that is as wanted, or else the last that it took.
func (r *running) awaitReading(t *testing.T, wanted func(meter.Reading) bool) meter.Reading {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(20 * time.Millisecond) {
		if reading := r.read(t); wanted(reading) || time.Now().After(deadline) {
			return reading
		}
	}
}

func objectNamed(reading meter.Reading, name string) meter.Object {
	for _, object := range reading.Objects {
		if object.Name == name {
			return object
		}
	}
	return meter.Object{}
}

func TestKnownUseIsMeteredExactlyAndPricedToTheCent(t *testing.T) {
	r := start(t, load(t, Options{Dir: "testdata/metered"}))
	for name, want := range map[string]estimator.Usage{
		"kv":      {WorkersKVReads: 6, WorkersKVWrites: 3, WorkersKVDeletes: 1, WorkersKVLists: 2},
		"d1":      {D1RowsRead: 18, D1RowsWritten: 9},
		"r2":      {R2ClassA: 6, R2ClassB: 3},
		"queue":   {QueueOperations: 15},
		"storage": {RowsWritten: 3},
	} {
		equal(t, r.get(t, "/room/"+name), "done")
		want.Requests = 1
		want.LogEvents = 1
		equal(t, counts(objectNamed(r.read(t), name).Usage), want)
	}
	for _, name := range []string{"kv", "d1", "r2", "queue"} {
		equal(t, r.get(t, "/worker/"+name), "done")
	}

	want := estimator.Usage{
		Requests: 5, RowsWritten: 3,
		WorkersKVReads: 12, WorkersKVWrites: 6, WorkersKVDeletes: 2, WorkersKVLists: 4,
		D1RowsRead: 36, D1RowsWritten: 18, R2ClassA: 12, R2ClassB: 6, QueueOperations: 32,
		// 9 requests and 10 batches. Each writes a log, as do the 5 calls to rooms and the consumer's 8 lines.
		WorkerRequests: 19, LogEvents: 32,
	}
	used := counts(r.awaitReading(t, func(r meter.Reading) bool { return r.Total.LogEvents >= want.LogEvents }).Total)
	equal(t, used, want)

	// A month of ten million such runs, worked out by hand from Cloudflare's price list.
	wantCents := map[estimator.Meter]float64{
		estimator.MeterRequests:         735,   // (50 - 1) million at $0.15
		estimator.MeterWorkerRequests:   5400,  // (190 - 10) million at $0.30
		estimator.MeterWorkersKVReads:   5500,  // (120 - 10) million at $0.50
		estimator.MeterWorkersKVWrites:  29500, // (60 - 1) million at $5
		estimator.MeterWorkersKVDeletes: 9500,  // (20 - 1) million at $5
		estimator.MeterWorkersKVLists:   19500, // (40 - 1) million at $5
		estimator.MeterD1RowsWritten:    13000, // (180 - 50) million at $1
		estimator.MeterR2ClassA:         53550, // (120 - 1) million at $4.50
		estimator.MeterR2ClassB:         1800,  // (60 - 10) million at $0.36
		estimator.MeterQueueOperations:  12760, // (320 - 1) million at $0.40
		estimator.MeterLogs:             6750,  // (320 - 50) GB at $0.25
		estimator.MeterLogsStored:       647,   // (320 × 7/30 - 10) GB-months at $0.10
	}
	bill := estimator.ListPrices().Bill(used.Times(10e6))
	cents := map[estimator.Meter]float64{}
	for _, line := range bill.Lines {
		if line.USD > 0 {
			cents[line.Meter] = math.Round(100 * line.USD)
		}
	}
	equal(t, cents, wantCents)
	equal(t, math.Round(100*bill.TotalUSD), 159142)
}

// withRoom is a project with one class, Room, and some more keys. /NAME/METHOD calls a method of a room.
func withRoom(keys, source string) files {
	return files{
		"wrangler.json": `{"main": "a.js", "compatibility_date": "2026-06-01",
			"durable_objects": {"bindings": [{"name": "ROOMS", "class_name": "Room"}]},
			"migrations": [{"tag": "v1", "new_sqlite_classes": ["Room"]}]` + keys + "}",
		"a.js": `import { DurableObject, RpcTarget } from "cloudflare:workers";
			export default {
				async fetch(request, env) {
					const [, name, method] = new URL(request.url).pathname.split("/");
					return new Response(await env.ROOMS.getByName(name)[method]().catch(String));
				},
			};` + source,
	}
}

func TestLogsFollowObservability(t *testing.T) {
	const source = `export class Room extends DurableObject {
		speak() { console.log("a"); console.warn("b", "c"); console.error("d"); }
	}`
	// A request has two invocations, of the Worker and of the room, and three lines.
	for observability, want := range map[string]float64{
		`null`:               0,
		`{"enabled": false}`: 0,
		`{"enabled": true}`:  5,
		`{"enabled": true, "head_sampling_rate": 0.25}`:                                   1.25,
		`{"enabled": true, "head_sampling_rate": 0}`:                                      0,
		`{"enabled": true, "logs": {"invocation_logs": false}}`:                           3,
		`{"enabled": true, "logs": {"enabled": false}}`:                                   0,
		`{"head_sampling_rate": 1, "logs": {"enabled": true, "head_sampling_rate": 0.5}}`: 2.5,
	} {
		t.Run(observability, func(t *testing.T) {
			r := start(t, load(t, Options{Dir: withRoom(`, "observability": `+observability, source).write(t)}))
			r.get(t, "/a/speak")
			equal(t, r.read(t).Total.LogEvents, want)
		})
	}

	_, err := Load(Options{Dir: withRoom(`, "observability": {"head_sampling_rate": 10}`, source).write(t)})
	if err == nil || !strings.Contains(err.Error(), ":3: head_sampling_rate is 10; it must be from 0 to 1") {
		t.Errorf("got %v", err)
	}
}

func TestWhatTheMeterCannotCountIsListed(t *testing.T) {
	const source = "export class Room extends DurableObject {}"
	p := load(t, Options{Dir: withRoom(`, "observability": {"enabled": true}, "logpush": false`, source).write(t)})
	equal(t, p.Unmetered, nil)

	p = load(t, Options{Dir: withRoom(`, "observability": {"traces": {"enabled": true}}, "logpush": true,
		"tail_consumers": [{"service": "watcher"}]`, source).write(t)})
	equal(t, p.Unmetered, []string{"traces", "Logpush", "the Tail Worker watcher"})
}

func TestALiveStubHoldsBothObjectsAwake(t *testing.T) {
	r := start(t, load(t, Options{Dir: withRoom("", `
		class Seat extends RpcTarget { ping() { return "pong"; } }
		export class Room extends DurableObject {
			other() { return this.env.ROOMS.getByName(this.ctx.id.name + "-other"); }
			async callback() { await this.other().keep(() => "pong"); }
			async target() { await this.other().keep(new Seat()); }
			async returned() { this.kept = await this.other().seat(); }
			async brief() { await this.other().call(() => "pong", new Seat()); }
			keep(stub) { this.kept = stub.dup(); }
			seat() { return new Seat(); }
			async call(callback, seat) { return await callback() + await seat.ping(); }
			drop() { this.kept[Symbol.dispose](); }
		}`).write(t)}))
	because := func(reading meter.Reading, name string) [2]string {
		return [2]string{objectNamed(reading, name).AwakeBecause, objectNamed(reading, name+"-other").AwakeBecause}
	}
	wantAsleep := func(name string) {
		t.Helper()
		reading := r.awaitReading(t, func(r meter.Reading) bool { return because(r, name) == [2]string{} })
		equal(t, because(reading, name), [2]string{})
	}

	keepers := map[string]string{"callback": "callback-other", "target": "target-other", "returned": "returned"}
	for name, keeper := range keepers {
		equal(t, r.get(t, "/"+name+"/"+name), "")
		time.Sleep(50 * time.Millisecond)
		equal(t, because(r.read(t), name), [2]string{meter.BecauseStub, meter.BecauseStub})
		equal(t, r.get(t, "/"+keeper+"/drop"), "")
		wantAsleep(name)
	}
	equal(t, r.get(t, "/brief/brief"), "")
	wantAsleep("brief")
}

func TestEntrypointsStillAnswerWithLogsOnAndEachCallIsALog(t *testing.T) {
	game := withRoom(`, "name": "me", "observability": {"enabled": true},
		"services": [{"binding": "SELF", "service": "me", "entrypoint": "Bound"}]`, "")
	game["a.js"] = `import { DurableObject, WorkerEntrypoint } from "cloudflare:workers";
		export class Bound extends WorkerEntrypoint { ask(callback) { return callback(); } }
		export class Unbound extends Bound { greet() { return "b"; } }
		export class Room extends DurableObject {
			async play() { return await this.env.SELF.ask(() => "a") + await this.ctx.exports.Unbound.greet(); }
		}
		export default class extends WorkerEntrypoint {
			async fetch() { return new Response(await this.env.ROOMS.getByName("a").play()); }
		}`
	r := start(t, load(t, Options{Dir: game.write(t)}))
	equal(t, r.get(t, "/"), "ab")
	equal(t, counts(r.read(t).Total), estimator.Usage{Requests: 1, WorkerRequests: 1, LogEvents: 4})
}
