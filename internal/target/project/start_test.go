package project

import (
	"regexp"
	"testing"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// failureToStart returns the error that a user would see.
func failureToStart(t *testing.T, options Options) error {
	t.Helper()
	p, err := Load(options)
	if err != nil {
		return err
	}
	runtime, err := workerd.Start(t.Context(), p.Config())
	if err != nil {
		return p.ExplainStart(err)
	}
	return runtime.Close()
}

func TestFailuresToStartNameTheLineAndTheCure(t *testing.T) {
	internals := regexp.MustCompile(`(?i)roomscope-?meter|module-\d|capnp|socket-\d|service worker|npm install`)
	for _, test := range []struct{ flag, code, place, cure string }{
		{"", `throw new Error("no\nkey")`, "b.ts:2: the Worker game did not start: Error: no\nkey;", "--var"},
		{"", `import { deal } from "deck"; deal()`, "b.ts:2: ", "(in node_modules/deck/index.js:1)"},
		{"", `setTimeout(() => {}, 1)`, "b.ts:2: ", "into a handler"},
		{"", `import { nope } from "cloudflare:workers"; nope()`, "b.ts:2: ", "correct the import"},
		{"", `import { nope } from "./a.ts"; nope()`, "b.ts:2:10: ", "export it there"},
		{"", `import fs from "node:fs"; fs()`, "b.ts:2: ", "nodejs_compat"},
		{"", `require("node:fs")`, "b.ts:2: ", "nodejs_compat"},
		{`"nodejs_compat"`, `import no from "node:nope"; no()`, "b.ts:2: ", "remove the import"},
		{"", `console.log(import.meta.env.MODE)`, "b.ts:2: ", "--define"},
		{"", `import "deck/absent"`, "b.ts:2:8: ", "deck is installed"},
		{"", `import "@shared/rules"`, "b.ts:2:8: ", "path alias"},
		{`"nodejs_compt"`, "", "wrangler.json:2: No such compatibility flag", "correct or remove"},
		{`"python_workers"`, "", "wrangler.json:2: ", "Python"},
	} {
		err := failureToStart(t, Options{Dir: files{
			"wrangler.json": `{"name": "game", "main": "a.ts", "compatibility_date": "2025-01-01",
				"compatibility_flags": [` + test.flag + `]}`,
			"a.ts":                       `import "./b"; export default {}`,
			"b.ts":                       "export {};\n" + test.code,
			"node_modules/deck/index.js": `export function deal() { throw new Error("no cards") }`,
		}.write(t)})
		wantError(t, err, test.place)
		wantError(t, err, test.cure)
		if err != nil && internals.MatchString(err.Error()) {
			t.Errorf("%s: the error says too much: %v", test.code, err)
		}
	}

	_, err := Load(Options{Dir: files{
		"wrangler.json": `{"main": "a.js"}`, "a.js": `import "hono/cors"`, "package.json": `{"dependencies": {"hono": "4"}}`,
	}.write(t)})
	wantError(t, err, "run npm install in ")
}
