package project

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"testing"
)

const emptyWasm = "\x00asm\x01\x00\x00\x00"

func wantSource(t *testing.T, p *Project, name string) {
	t.Helper()
	var sourceMap struct{ Sources []string }
	if err := json.Unmarshal(p.Bundles[0].SourceMap, &sourceMap); err != nil || !slices.Contains(sourceMap.Sources, name) {
		t.Errorf("the source map has %q and not %s (%v)", sourceMap.Sources, name, err)
	}
}

func listFiles(t *testing.T, dir string) (names []string) {
	t.Helper()
	if err := fs.WalkDir(os.DirFS(dir), ".", func(name string, _ fs.DirEntry, err error) error {
		names = append(names, name)
		return err
	}); err != nil {
		t.Fatal(err)
	}
	return names
}

func TestBundlesAsWranglerDoes(t *testing.T) {
	dir := files{
		"wrangler.toml": `main = "src/index.ts"
compatibility_date = "2025-01-01"
compatibility_flags = ["nodejs_compat"]
rules = [{ type = "Text", globs = ["**/*.md"], fallthrough = true }]
define = { SEATS = "2", LEVEL = "'easy'" }
alias = { "native-dice" = "./src/dice.js" }`,
		"tsconfig.json":                  `{"compilerOptions": {"paths": {"@/*": ["./src/*"]}}}`,
		"node_modules/deck/package.json": `{"exports": {"node": "./node.js", "workerd": "./edge.js"}}`,
		"node_modules/deck/edge.js": `const Emitter = require("events"); require("node:fs");
			module.exports = require("path").join("a", "b") + (new Emitter() instanceof Emitter);`,
		"src/dice.js":    `export default class Room {}`,
		"src/help.md":    "help",
		"src/page.html":  "page",
		"src/map.bin":    "abc",
		"src/rules.wasm": emptyWasm,
		"src/index.ts": `import deck from "deck"; import Dice from "native-dice"; import { Buffer } from "buffer";
			import help from "./help.md"; import page from "@/page.html"; import map from "./map.bin";
			import rules from "./rules.wasm?module";
			class Room {}
			export default { fetch: (): Response => Response.json([
				deck, Dice.name, Room.name, Buffer.from("a").toString("hex"), help, page, map.byteLength,
				rules instanceof WebAssembly.Module, SEATS, LEVEL, process.env.NODE_ENV, navigator.userAgent]) };`,
	}.write(t)
	before := listFiles(t, dir)
	p := load(t, Options{Dir: dir, Defines: map[string]string{"SEATS": "4"}})
	equal(t, start(t, p).get(t, "/"),
		`["a/btrue","Room","Room","61","help","page",3,true,4,"easy","production","Cloudflare-Workers"]`)
	equal(t, p.Bundles[0].Name, "index.js")
	wantSource(t, p, "src/index.ts")
	equal(t, listFiles(t, dir), before)
}

func TestRunsWhatViteBuilt(t *testing.T) {
	dir := files{
		"wrangler.jsonc":               `{"main": "worker/index.ts"}`,
		".dev.vars":                    "KEY=fresh",
		".wrangler/deploy/config.json": `{"configPath": "..\\..\\dist\\game\\wrangler.json"}`,
		"dist/game/.dev.vars":          "KEY=stale",
		"dist/game/wrangler.json": `{"name": "game", "main": "index.js", "no_bundle": true, "compatibility_date": "2026-12-01",
			"rules": [{"type": "ESModule", "globs": ["**/*.js"]}], "assets": {"directory": "../client"}}`,
		"dist/client/a.txt":  "asset",
		"dist/game/index.js": `export { default } from "./assets/entry.js";`,
		"dist/game/assets/entry.js": `import wasm from "./rules.wasm"; export default { fetch: async (request, env) =>
			Response.json([env.KEY, wasm instanceof WebAssembly.Module, (await import(request.headers.get("Level"))).default]) };`,
		"dist/game/assets/entry.js.map": `{"version": 3, "sources": ["../../../worker/index.ts"], "names": [], "mappings": "AAAA;AACA"}`,
		"dist/game/assets/rules.wasm":   emptyWasm,
		"dist/game/levels/one.js":       `export default "one";`,
	}.write(t)
	p := load(t, Options{Dir: dir})
	r := start(t, p)
	equal(t, r.get(t, "/", "Level", "./levels/one.js"), `["fresh",true,"one"]`)
	equal(t, r.get(t, "/a.txt"), "asset")
	wantSource(t, p, "worker/index.ts")
	wantWarning(t, p, "build again")

	_, err := Load(Options{Dir: dir, Env: "staging"})
	wantError(t, err, "CLOUDFLARE_ENV=staging")
}

func TestBundlesAViteProjectFromItsSource(t *testing.T) {
	t.Setenv("VITE_SHELL", "shell")
	dir := files{
		"wrangler.json":        `{"main": "worker/index.ts"}`,
		"vite.config.ts":       "",
		".env":                 "VITE_A=any\nHIDDEN=1",
		".env.production":      "VITE_A=live",
		"tsconfig.json":        `{"files": [], "references": [{"path": "./tsconfig.app.json"}, {"path": "./tsconfig.worker.json"}]}`,
		"tsconfig.app.json":    `{"include": ["src"], "compilerOptions": {"paths": {"@shared/*": ["./src/*"]}}}`,
		"tsconfig.worker.json": `{"extends": "./tsconfig.base.json", "include": ["worker/**/*.ts"]}`,
		"tsconfig.base.json":   `{"compilerOptions": {"paths": {"@shared/*": ["./shared/*"]}}}`,
		"shared/seats.ts":      "export default 4",
		"worker/index.ts": `import seats from "@shared/seats"; const { MODE, PROD, SSR, HIDDEN } = import.meta.env;
			export default { fetch: () => Response.json([seats, MODE, PROD, SSR, HIDDEN, import.meta.env.DEV,
				import.meta.env.VITE_A, import.meta.env.VITE_SHELL, import.meta.env.VITE_B, import.meta.env.VITE_C]) }`,
	}.write(t)
	p := load(t, Options{Dir: dir, Defines: map[string]string{"import.meta.env.VITE_B": "2"}})
	equal(t, start(t, p).get(t, "/"), `[4,"production",true,true,null,false,"live","shell",2,null]`)
	wantWarning(t, p, "--define import.meta.env.DEV=true")
}

func TestRunsWhatPagesBuilt(t *testing.T) {
	dir := files{
		"wrangler.json":  `{"pages_build_output_dir": "out"}`,
		"out/a.txt":      "asset",
		"out/_worker.js": `export default { fetch: (request, env) => env.ASSETS.fetch(request) }`,
	}.write(t)
	equal(t, start(t, load(t, Options{Dir: dir})).get(t, "/a.txt"), "asset")
}
