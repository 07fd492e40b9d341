package live

import (
	"io"
	"os"

	"golang.org/x/term"
)

// Terminal returns out as a terminal if a person is there to watch it and press keys, and otherwise nil.
func Terminal(out io.Writer) *os.File {
	file, isFile := out.(*os.File)
	if !isFile || os.Getenv("CI") != "" || os.Getenv("TERM") == "dumb" {
		return nil
	}
	if width, _, err := term.GetSize(int(file.Fd())); err != nil || width == 0 || !term.IsTerminal(int(os.Stdin.Fd())) || inBackground() {
		return nil
	}
	return file
}
