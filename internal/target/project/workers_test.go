package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// twoWorkers each have a class named Room, and a file named src/index.js.
var twoWorkers = files{
	"door/wrangler.toml": `name = "door"
main = "src/index.js"
compatibility_date = "2025-06-01"
vars = { WHO = "door" }
services = [
	{ binding = "GAME", service = "game" },
	{ binding = "ADMIN", service = "game", entrypoint = "Admin", props = { role = "judge" } }]
durable_objects.bindings = [
	{ name = "OWN", class_name = "Room" }, { name = "FAR", class_name = "Room", script_name = "game" }]
migrations = [{ new_sqlite_classes = ["Room"] }]`,
	"door/src/index.js": `export class Room { fetch() { return new Response("own") } }
export default { async fetch(request, env) {
	if (request.url.endsWith("/throw")) return env.ADMIN.fail();
	console.log("%s here", env.WHO);
	const text = async (fetcher) => (await fetcher.fetch(request.url)).text();
	return Response.json([await text(env.OWN.getByName("a")), await env.FAR.getByName("a").add(),
		await text(env.GAME), await env.GAME.who(), await env.ADMIN.role()]);
} }`,
	"game/wrangler.json": `{"name": "game", "main": "src/index.js", "compatibility_date": "2025-06-01",
		"durable_objects": {"bindings": [{"name": "ROOM", "class_name": "Room"}]},
		"migrations": [{"new_sqlite_classes": ["Room"]}]}`,
	"game/.dev.vars":    "WHO=game",
	"game/src/seat.txt": "seat",
	"game/src/index.js": `import { DurableObject, WorkerEntrypoint } from "cloudflare:workers";
import seat from "./seat.txt";
export class Admin extends WorkerEntrypoint {
	role() { return this.ctx.props.role }
	fail() { throw new Error("no " + seat) }
}
export class Room extends DurableObject {
	async add() {
		const count = (await this.ctx.storage.get("count") ?? 0) + 1;
		await this.ctx.storage.put("count", count);
		return count;
	}
}
export default class extends WorkerEntrypoint {
	who() { console.log(this.env.WHO, "here"); return this.env.WHO }
	async fetch() { return new Response(await this.env.ROOM.getByName("a").add()) }
}`,
}

func bothConfigs(dir string) Options {
	return Options{Dir: dir, Config: "door/wrangler.toml", OtherConfigs: []string{"game/wrangler.json"}}
}

func TestSeveralWorkersAreMetered(t *testing.T) {
	p := load(t, bothConfigs(twoWorkers.write(t)))
	equal(t, p.Warnings, nil)
	r := start(t, p)
	equal(t, r.get(t, "/"), `["own",1,"2","game","judge"]`)
	if err := r.meter.Restart(t.Context()); err != nil {
		t.Fatal(err)
	}
	equal(t, r.get(t, "/"), `["own",3,"4","game","judge"]`)
	r.get(t, "/throw")

	reading := r.read(t)
	equal(t, reading.Total.WorkerRequests, 3)
	equal(t, slices.Sorted(maps.Keys(reading.ByClass)), []string{"door/Room", "game/Room"})
	equal(t, reading.ByClass["door/Room"].Requests, 2)
	equal(t, reading.ByClass["game/Room"].Requests, 4)
	equal(t, reading.ByClass["game/Room"].RowsWritten, 4)
	equal(t, reading.Exceptions, map[string]int{"Error: no seat": 1})
	busiest, _ := r.meter.BusiestWorker()
	equal(t, busiest, 1)

	r.awaitOutput(t, "[door] door here")
	r.awaitOutput(t, "[game] game here")
	r.awaitOutput(t, "[game] Uncaught Error: no seat")
	r.awaitOutput(t, "at Admin.fail")
	if stack := p.MapStack(strings.Join(r.printed(), "\n")); !strings.Contains(stack, "(game/src/index.js:5)") {
		t.Errorf("the stack does not name the line of the throw: %s", stack)
	}
}

func TestBindingsBetweenWorkersAreChecked(t *testing.T) {
	dir := twoWorkers.write(t)
	alone := load(t, Options{Dir: filepath.Join(dir, "door")})
	wantWarning(t, alone, "GAME is bound to the Worker game, which is not run; add --config "+
		filepath.Join(dir, "game", "wrangler.json"))

	for want, change := range map[string][3]string{
		`does not export the entrypoint Admn; did you mean "Admin"?`: {"door/wrangler.toml", `"Admin"`, `"Admn"`},
		"does not export the Durable Object class Rom":               {"door/wrangler.toml", `"Room", script`, `"Rom", script`},
		"game has no class Admin; add it to the migrations":          {"door/wrangler.toml", `"Room", script`, `"Admin", script`},
		"are both the Worker door":                                   {"game/wrangler.json", `"game"`, `"door"`},
		"game/src/index.js:2: the Worker game did not start":         {"game/src/index.js", `.txt";`, `.txt"; null.a;`},
	} {
		broken := maps.Clone(twoWorkers)
		broken[change[0]] = strings.Replace(broken[change[0]], change[1], change[2], 1)
		wantError(t, failureToStart(t, bothConfigs(broken.write(t))), want)
	}
}
