package bot

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

func TestABotIsReadAsItWasSaved(t *testing.T) {
	const source = "export default (player: any) => `café\nau lait`;\n"
	build := func(saved string) (*Bundle, error) {
		folder := t.TempDir()
		if err := os.WriteFile(filepath.Join(folder, "bot.ts"), []byte(saved), 0o600); err != nil {
			t.Fatal(err)
		}
		return Build(folder, "bot.ts")
	}
	plain, err := build(source)
	if err != nil {
		t.Fatal(err)
	}
	windows := strings.ReplaceAll(source, "\n", "\r\n")
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	for name, saved := range map[string]string{"BOM": "\ufeff" + source, "CRLF": windows, "UTF-16": wide} {
		if got, err := build(saved); err != nil || got.Source != plain.Source {
			t.Errorf("%s gives another bundle (%v)", name, err)
		}
	}
	_, err = build(strings.ReplaceAll(source, "é", "\xe9"))
	if err == nil || !strings.Contains(err.Error(), "bot.ts:1: this is not UTF-8 text") {
		t.Errorf("Latin-1 gives %v", err)
	}
}
