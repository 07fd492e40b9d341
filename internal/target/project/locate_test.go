package project

import (
	"path/filepath"
	"testing"
)

func TestLooksUpwardsWithinTheProject(t *testing.T) {
	dir := files{
		"wrangler.json": `{"name": "outer", "main": "a.js"}`, "a.js": classes, "package.json": "{}",
		"src/rooms/a.js": "", "other/.git/HEAD": "", "other/src/a.js": "",
		"renamed/wrangler.worker.jsonc": "", "renamed/wrangler.jsonc.example": "",
	}.write(t)
	p := load(t, Options{Dir: filepath.Join(dir, "src", "rooms")})
	equal(t, p.Name, "outer")
	wantWarning(t, p, "so the project in "+realPath(dir)+" is run")

	_, found := FindNear(filepath.Join(dir, "other", "src"))
	equal(t, found, false)

	_, err := Load(Options{Dir: filepath.Join(dir, "renamed")})
	wantError(t, err, "choose one with --config: "+filepath.Join(dir, "renamed", "wrangler.worker.jsonc"))
}

func TestEnvironmentFromTheShell(t *testing.T) {
	dir := files{"a.js": classes, "wrangler.json": `{"name": "g", "main": "a.js", "env": {"a": {}, "b": {}}}`}.write(t)
	t.Setenv("CLOUDFLARE_ENV", "a")
	equal(t, load(t, Options{Dir: dir}).Name, "g-a")
	equal(t, load(t, Options{Dir: dir, Env: "b"}).Name, "g-b")
	t.Setenv("CLOUDFLARE_ENV", "c")
	_, err := Load(Options{Dir: dir})
	wantError(t, err, "no environment for CLOUDFLARE_ENV=c")
}
