package reports

import (
	"io"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
)

const (
	textWidth = 100
	columnGap = "  "
	// narrowestText is as far as a column of words is wrapped to make a table fit.
	narrowestText = 12
)

// WriteText writes aligned tables that fit 100 columns.
func (p Page) WriteText(w io.Writer) error {
	var out strings.Builder
	if p.card != nil {
		out.WriteString(p.cardText() + "\n")
	}
	writeWrapped(&out, "", p.title)
	for _, line := range p.summary {
		writeWrapped(&out, "", line)
	}
	for _, section := range append(slices.Clone(p.sections), section{title: "In short", notes: p.inShort}) {
		if section.notOnTerminal || section.onlyPictures() {
			continue
		}
		out.WriteString("\n")
		writeWrapped(&out, "", section.title)
		if section.table != nil {
			section.table.writeText(&out)
		}
		for i, item := range section.items {
			writeWrapped(&out, "- ", item)
			if command := section.commands[i]; command != "" {
				// On one line, however long, so that it can be pasted.
				out.WriteString("    " + format.Text(command) + "\n")
			}
		}
		for _, note := range section.notes {
			writeWrapped(&out, "", note)
		}
	}
	_, err := io.WriteString(w, out.String())
	return err
}

func wrap(text string, width int) []string {
	lines := strings.Split(ansi.Hardwrap(ansi.Wordwrap(format.Text(text), width, ""), width, false), "\n")
	for i, line := range lines {
		// What was harmless within a line may be a command to a CI runner at the start of one.
		lines[i] = format.Text(line)
	}
	return lines
}

// unbreakable stands in for each hyphen while prose is wrapped, so that a flag or a finding's code stays whole.
const unbreakable = "\u2011"

func writeWrapped(out *strings.Builder, bullet, text string) {
	for _, line := range wrap(strings.ReplaceAll(text, "-", unbreakable), textWidth-ansi.StringWidth(bullet)) {
		out.WriteString(bullet + strings.ReplaceAll(line, unbreakable, "-") + "\n")
		bullet = strings.Repeat(" ", ansi.StringWidth(bullet))
	}
}

// groups returns the runs of columns that share a heading, as the index of each run's first and one past its last.
func (t *table) groups() (spans [][2]int) {
	for i, column := range t.columns {
		if last := len(spans) - 1; i > 0 && column.group == t.columns[i-1].group {
			spans[last][1]++
		} else {
			spans = append(spans, [2]int{i, i + 1})
		}
	}
	return spans
}

func spanWidth(widths []int) int {
	total := len(columnGap) * (len(widths) - 1)
	for _, width := range widths {
		total += width
	}
	return total
}

func (t *table) widths() []int {
	widths := make([]int, len(t.columns))
	for i, column := range t.columns {
		widths[i] = ansi.StringWidth(column.title)
		for _, row := range t.rows {
			widths[i] = min(textWidth, max(widths[i], ansi.StringWidth(format.Text(row[i]))))
		}
	}
	for _, span := range t.groups() {
		widths[span[0]] += max(0, ansi.StringWidth(t.columns[span[0]].group)-spanWidth(widths[span[0]:span[1]]))
	}
	for spanWidth(widths) > textWidth {
		widest := -1
		for i, column := range t.columns {
			if column.text && widths[i] > narrowestText && (widest < 0 || widths[i] > widths[widest]) {
				widest = i
			}
		}
		if widest < 0 {
			break
		}
		widths[widest]--
	}
	return widths
}

func pad(text string, width int, left bool) string {
	space := strings.Repeat(" ", max(0, width-ansi.StringWidth(text)))
	if left {
		return text + space
	}
	return space + text
}

func writeLine(out *strings.Builder, parts []string) {
	out.WriteString(strings.TrimRight(strings.Join(parts, columnGap), " ") + "\n")
}

func (t *table) writeText(out *strings.Builder) {
	t, remarks := t.withoutRemarks()
	widths := t.widths()
	if slices.ContainsFunc(t.columns, func(c column) bool { return c.group != "" }) {
		var headings []string
		for _, span := range t.groups() {
			headings = append(headings, pad(t.columns[span[0]].group, spanWidth(widths[span[0]:span[1]]), false))
		}
		writeLine(out, headings)
	}
	var titles, rules []string
	for i, column := range t.columns {
		titles = append(titles, column.title)
		rules = append(rules, strings.Repeat("─", widths[i]))
	}
	t.writeRow(out, titles, widths)
	t.writeRow(out, rules, widths)
	for i, row := range t.rows {
		t.writeRow(out, row, widths)
		if remarks[i] != "" {
			writeWrapped(out, "  └ ", remarks[i])
		}
	}
}

func (t *table) writeRow(out *strings.Builder, row []string, widths []int) {
	wrapped, height := make([][]string, len(row)), 1
	for i, cell := range row {
		wrapped[i] = wrap(cell, widths[i])
		height = max(height, len(wrapped[i]))
	}
	for line := range height {
		parts := make([]string, len(row))
		for i, lines := range wrapped {
			if line < len(lines) {
				parts[i] = lines[line]
			}
			parts[i] = pad(parts[i], widths[i], t.columns[i].text)
		}
		writeLine(out, parts)
	}
}
