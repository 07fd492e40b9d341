package format

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode"
)

// CI runners obey a line that begins with ::, and ##[ or ##vso[ anywhere in a line.
var inlineCommands = strings.NewReplacer("##[", "## [", "##vso[", "## vso[")

var colourCode = regexp.MustCompile(`\x1b\[[0-9;:]*m`)

// WithoutColours removes a terminal's codes for colour and style.
func WithoutColours(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colourCode.ReplaceAllString(text, "")
}

// Text makes text from a room or a player safe to show on one line of a terminal or of a CI log.
// Text that is then wrapped needs it again for each line.
func Text(text string) string {
	text = strings.Map(func(r rune) rune {
		switch {
		case r == '\n' || r == '\t' || r == '\r' || r == '\u2028' || r == '\u2029':
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, WithoutColours(text))
	if strings.HasPrefix(strings.TrimSpace(text), "::") {
		text = strings.Replace(text, "::", ": :", 1)
	}
	return inlineCommands.Replace(text)
}

// jsonEscapes are for what encoding/json leaves raw, and a terminal or a CI runner would obey.
// None of it can stand outside a string.
var jsonEscapes = func() *strings.Replacer {
	pairs := []string{"##[", `##\u005b`, "##vso[", `##vso\u005b`}
	const lastBidiControl = '\u2069'
	for r := '\x7f'; r <= lastBidiControl; r++ {
		if unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r) {
			pairs = append(pairs, string(r), fmt.Sprintf(`\u%04x`, r))
		}
	}
	return strings.NewReplacer(pairs...)
}()

// WriteJSON writes a value as JSON that is safe to print, and that reads back unchanged.
// With no indent, it is one line.
func WriteJSON(w io.Writer, value any, indent string) error {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetIndent("", indent)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, jsonEscapes.Replace(text.String()))
	return err
}
