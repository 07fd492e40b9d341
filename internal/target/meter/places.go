package meter

// Source is the game's code, in which the meter looks up its entries' lines.
type Source interface {
	// LineOf returns the first of the positions that is in the game's own source, or else the first in a library's.
	// The file is empty if there is neither.
	LineOf(worker int, positions []Position) (file string, line int)
	// Mentions reports whether the code has a word in it, which is given in lower case.
	Mentions(word string) bool
}

// Position is a frame of a stack, or else the text of a function. The JSON is that of wrapper/places.js.
type Position struct {
	Module string
	// Line and Column count from one.
	Line, Column int
	// Within is the text of the class that Code is in, if any. It tells alike methods apart.
	Code, Within string
}

// placeReport says what a number stands for in an isolate's entries, until the runtime restarts.
type placeReport struct {
	ID        int
	Positions []Position
}

type placeKey struct{ worker, id int }

type sourceLine struct {
	file string
	line int
}

// noSource is the Source of a Worker that is no user's project.
type noSource struct{}

func (noSource) LineOf(int, []Position) (string, int) { return "", 0 }
func (noSource) Mentions(string) bool                 { return false }
