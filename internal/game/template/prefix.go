package template

import (
	"strings"

	"github.com/tidwall/gjson"
)

// longestPrefix is how far into a text its JSON may begin.
const longestPrefix = 64

// JSONStart returns where the JSON would begin in a text such as 42["move",{}], or -1.
func JSONStart(text string) int { return strings.IndexAny(text[:min(len(text), longestPrefix)], "{[") }

// Prefixed prepares a message whose JSON begins at start. Paths and keys see the JSON, and text patterns all of it.
func Prefixed(text string, start int) gjson.Result {
	return gjson.Result{Type: gjson.JSON, Raw: text[start:], Str: text}
}

// HasPrefix reports whether a message came from Prefixed.
func HasPrefix(message gjson.Result) bool { return message.Type == gjson.JSON && message.Str != "" }

// Get follows a path into JSON, which may come after a prefix.
func Get(text, path string) gjson.Result {
	if start := JSONStart(text); start > 0 && gjson.Valid(text[start:]) {
		text = text[start:]
	}
	return gjson.Get(text, path)
}
