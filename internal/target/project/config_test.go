package project

import (
	"maps"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

const classes = "export class A {}; export class B {}; export class C {}; export default {}"

func wantError(t *testing.T, err error, part string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), part) {
		t.Errorf("got %v, want an error that says %q", err, part)
	}
}

func TestEnvironments(t *testing.T) {
	dir := files{
		"a.js": classes, ".dev.vars": "KEY=any\nONLY_HERE=1", ".dev.vars.staging": "KEY=staging",
		"wrangler.toml": `name = "game"
main = "a.js"
compatibility_date = "2999-01-01"
vars = { MODE = "live", REGION = "eu" }
kv_namespaces = [{ binding = "SESSIONS" }]
migrations = [{ tag = "v1", new_classes = ["A"] }]
[env.staging]
vars = { MODE = "test", KEY = "plain", SEATS = 2 }
durable_objects.bindings = [{ name = "ROOM", class_name = "A", script_name = "game-staging" }, { name = "FAR", class_name = "B", script_name = "game" }]
r2_buckets = [{ binding = "REPLAYS" }]`,
	}.write(t)
	p := load(t, Options{Dir: dir, Env: "staging", Vars: map[string]string{"SEATS": "4"}})
	equal(t, p.Name, "game-staging")
	equal(t, p.Vars, map[string]string{"MODE": "test", "KEY": "staging", "SEATS": "4"})
	equal(t, p.Secrets, []string{"staging", "4"})
	equal(t, p.StandIns, []string{"R2 REPLAYS (empty)"})
	equal(t, p.Unavailable, []string{"Durable Object FAR"})
	equal(t, p.Config().Workers[0].Namespaces, []workerd.Namespace{{Binding: "ROOM", Class: "A", KeyValue: true}})
	equal(t, p.Config().Workers[0].CompatibilityDate, latestDate())
	wantWarning(t, p, "2999-01-01 is later")
	wantWarning(t, p, "has no kv_namespaces")

	equal(t, load(t, Options{Config: filepath.Join(dir, "wrangler.toml")}).Unavailable, nil)
	_, err := Load(Options{Dir: dir, Env: "stagin"})
	wantError(t, err, `did you mean "staging"?`)
}

func TestClasses(t *testing.T) {
	for _, test := range []struct {
		declared string
		want     []workerd.Namespace
	}{
		{`"migrations": [{"new_classes": ["Old", "C"], "new_sqlite_classes": ["B", "NotExported"]},
			{"renamed_classes": [{"from": "Old", "to": "A"}], "deleted_classes": ["C"]}]`,
			[]workerd.Namespace{{Class: "A", KeyValue: true}, {Class: "B"}}},
		{`"exports": {"A": {"type": "durable-object", "storage": "legacy-kv"}, "B": {"type": "durable-object", "storage": "sqlite"},
			"C": {"type": "durable-object", "state": "renamed", "renamed_to": "B"}, "default": {"type": "worker"}}`,
			[]workerd.Namespace{{Class: "A", KeyValue: true}, {Class: "B"}}},
		{`"durable_objects": {"bindings": [{"name": "ROOM", "class_name": "A"}]}`, []workerd.Namespace{{Binding: "ROOM", Class: "A"}}},
	} {
		dir := files{"a.js": classes, "wrangler.json": `{"main": "a.js", ` + test.declared + `}`}.write(t)
		equal(t, load(t, Options{Dir: dir}).Config().Workers[0].Namespaces, test.want)
	}
}

func TestVariableFiles(t *testing.T) {
	t.Setenv("FROM_SHELL", "shell")
	for _, test := range []struct {
		files files
		want  map[string]string
	}{
		{files{".env": "UNREAD=1", ".dev.vars": "# note\nexport A = pa$$word # note\nB=\"x#\\ny\"\nC='one\ntwo'\nstray\nD=\nE=a=b\nF: `c`"},
			map[string]string{"A": "pa$$word", "B": "x#\ny", "C": "one\ntwo", "D": "", "E": "a=b", "F": "c"}},
		{files{".env": "A=1\nB=${A}/$A/${NONE:-x}/\\$A\nC=$C", ".env.local": "A=2"}, map[string]string{"A": "2", "B": "2/2/x/$A", "C": ""}},
		{files{".dev.vars": "A=1\nB=2", "wrangler.json": `{"main": "a.js", "secrets": {"required": ["A", "FROM_SHELL"]}}`},
			map[string]string{"A": "1", "FROM_SHELL": "shell"}},
	} {
		project := files{"a.js": classes, "wrangler.json": `{"main": "a.js"}`}
		maps.Copy(project, test.files)
		equal(t, load(t, Options{Dir: project.write(t)}).Vars, test.want)
	}
}

func TestFilesAsEditorsSaveThem(t *testing.T) {
	windows := func(text string) string { return "\ufeff" + strings.ReplaceAll(text, "\n", "\r\n") }
	utf16 := func(text string) string {
		encoded, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(text)
		return encoded
	}
	for _, save := range []func(string) string{windows, utf16} {
		for name, text := range map[string]string{
			"wrangler.json": "{/* a */\n\"main\": \"a.js\", \"vars\": {\"A\": \"é\",},\n} // b",
			"wrangler.toml": "main = 'a.js' # a\n[vars]\nA = \"é\"\n",
		} {
			dir := files{"a.js": classes, name: save(text), ".dev.vars": save("B=1\nC=2\n")}.write(t)
			equal(t, load(t, Options{Dir: dir}).Vars, map[string]string{"A": "é", "B": "1", "C": "2"})
		}
	}
}

func TestErrors(t *testing.T) {
	const secret = "1hunter2"
	importing := func(name string) files {
		return files{"wrangler.json": `{"main": "a.js"}`, "a.js": `import "` + name + `"`}
	}
	for want, project := range map[string]files{
		"choose one with --config: ":                          {"server/wrangler.toml": ""},
		"wrangler.json is empty":                              {"wrangler.json": "\n"},
		"wrangler.json:2:15: this is not a JSON value":        {"wrangler.json": "{\n\"vars\": {\"A\": " + secret + "}}"},
		"wrangler.json:2:9: main must be text in quotes":      {"wrangler.json": "{\n\"main\": 7}"},
		"wrangler.toml:2:":                                    {"wrangler.toml": "[vars]\nA = " + secret},
		"wrangler.toml:2:22: compatibility_date must be text": {"wrangler.toml": "\ncompatibility_date = 2025-01-01"},
		"wrangler.toml:1:7: a no-break space":                 {"wrangler.toml": "name =\u00a0'a'"},
		"wrangler.toml:3:":                                    {"wrangler.toml": "name = 'a'\n\nname = 'b'"},
		"wrangler.toml:2: compatibility_date must be a date":  {"wrangler.toml": "# compatibility_date = 1\ncompatibility_date = '1/2/25'"},
		"wrangler.json:1:65: nested deeper":                   {"wrangler.json": strings.Repeat("[", 100_000)},
		"wrangler.toml:1:130: nested deeper":                  {"wrangler.toml": strings.Repeat("a.", 100_000) + "a = 1"},
		"larger than the limit of 1.0 MiB":                    {"wrangler.json": strings.Repeat(" ", maxFileBytes+1)},
		`has no "main"`:                                       {"wrangler.json": "{}"},
		"run the project's build first: make":                 {"wrangler.json": `{"main": "out.js", "build": {"command": "make"}}`},
		"run the project's build again":                       {redirectFile: `{"configPath": "../../dist/wrangler.json"}`},
		`a.js:1:8: Could not resolve "hono"; no package.json`: importing("hono"),
		`add "nodejs_compat"`: {
			"wrangler.json": `{"main": "a.js", "compatibility_date": "2025-01-01"}`, "a.js": `import "path"`},
		"the value of a define": {"a.js": classes, "wrangler.json": `{"main": "a.js", "define": {"A": "` + secret + `"}}`},
		`wrangler.json:2: a.js does not export the Durable Object class Rom; did you mean "Room"?`: {
			"a.js":          "export class Room {}",
			"wrangler.json": "{\"main\": \"a.js\",\n" + `"durable_objects": {"bindings": [{"name": "R", "class_name": "Rom"}]}}`},
	} {
		_, err := Load(Options{Dir: project.write(t)})
		wantError(t, err, want)
		if err != nil && strings.Contains(err.Error(), "hunter") {
			t.Errorf("an error repeats a secret: %v", err)
		}
	}
}

func TestFindConfig(t *testing.T) {
	dir := files{"wrangler.toml": "", "wrangler.jsonc": "", "src/a.js": ""}.write(t)
	path, _ := FindConfig(dir)
	equal(t, path, filepath.Join(dir, "wrangler.jsonc"))
	_, found := FindConfig(filepath.Join(dir, "src"))
	equal(t, found, false)
}
