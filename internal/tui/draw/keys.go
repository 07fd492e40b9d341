package draw

import "github.com/charmbracelet/x/ansi"

// Key is a key and what it does, in a word or two for the footer and in full for the help.
// One with no Short is left out of the footer.
type Key struct{ Name, Short, Long string }

// Footer lists as many of a screen's keys as fit beside those that are always shown.
func Footer(keys, always []Key, width int) string {
	right := keyLine(always, width)
	return Ends(keyLine(keys, width-ansi.StringWidth(right)), right, width)
}

func keyLine(keys []Key, width int) (line string) {
	for _, key := range keys {
		next := " " + Heading.Render(key.Name) + " " + Muted.Render(key.Short) + " "
		if key.Short != "" && ansi.StringWidth(line+next) <= width {
			line += next
		}
	}
	return line
}

// Help is the panel that explains keys.
func Help(keys []Key, size Size) string {
	var lines []string
	for _, key := range keys {
		lines = append(lines, Heading.Render(Pad(key.Name, 12))+key.Long)
	}
	return Panel("Keys", Stack(lines...), size)
}
