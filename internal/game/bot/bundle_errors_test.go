package bot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestABotThatCannotBeBundledIsRefusedWithTheCause(t *testing.T) {
	const plays = "export default function play() {}\n"
	for name, c := range map[string]struct {
		files map[string]string
		want  []string
	}{
		"no file":  {nil, []string{"there is no file", "bot.ts", "roomscope init --bot"}},
		"a folder": {map[string]string{"bot.ts/index.ts": plays}, []string{"there is no file"}},
		"no default export": {
			map[string]string{"bot.ts": "export function play() {}\n"},
			[]string{"bot.ts has no default export"},
		},
		"a syntax error": {
			map[string]string{"bot.ts": plays + "\nconst a = ;\n"},
			[]string{`bot.ts:3:11: Unexpected ";"`},
		},
		"a syntax error in an import": {
			map[string]string{"bot.ts": "import './src/rules';\n" + plays, "src/rules.ts": "\nconst a = ;\n"},
			[]string{"src/rules.ts:2:11"},
		},
		"a missing import": {
			map[string]string{"bot.ts": "import './rules';\n" + plays},
			[]string{`bot.ts:1:8: Could not resolve "./rules"`},
		},
		"a package that is not installed": {
			map[string]string{"bot.ts": "import 'left-out';\n" + plays, "package.json": `{"dependencies": {"left-out": "1"}}`},
			[]string{`bot.ts:1:8: Could not resolve "left-out"`, "npm install"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			folder := t.TempDir()
			for file, text := range c.files {
				path := filepath.Join(folder, file)
				if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
					t.Fatal(err)
				}
				if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			_, err := Build(folder, "bot.ts")
			for _, want := range c.want {
				if err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("want %q, got %v", want, err)
				}
			}
		})
	}
}
