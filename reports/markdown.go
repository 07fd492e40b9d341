package reports

import (
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
)

// WriteMarkdown writes GitHub-flavoured Markdown, without the charts.
func (p Page) WriteMarkdown(w io.Writer) error {
	blocks := []string{"# " + markdownText(p.title)}
	if p.card != nil {
		blocks = cardMarkdown(*p.card)
	}
	for _, line := range slices.Concat(p.summary, p.inShort) {
		blocks = append(blocks, markdownParagraph(line))
	}
	var isTucked bool
	for _, section := range p.sections {
		if section.onlyPictures() {
			continue
		}
		// The tucked sections are the last, and share one fold.
		if section.tucked && !isTucked {
			isTucked = true
			blocks = append(blocks, "<details><summary>The rest of the report</summary>")
		}
		blocks = append(blocks, "## "+markdownText(section.title))
		if section.table != nil {
			blocks = append(blocks, section.table.markdown())
		}
		var items []string
		for i, item := range section.items {
			items = append(items, "- "+markdownParagraph(item))
			if command := section.commands[i]; command != "" {
				// An indented block, unlike a fenced one, cannot be ended by what is in it.
				items = append(items, "\n      "+format.Text(command))
			}
		}
		if len(items) > 0 {
			blocks = append(blocks, strings.Join(items, "\n"))
		}
		for _, note := range section.notes {
			blocks = append(blocks, markdownParagraph(note))
		}
	}
	if isTucked {
		blocks = append(blocks, "</details>")
	}
	_, err := io.WriteString(w, strings.Join(blocks, "\n\n")+"\n")
	return err
}

func (t *table) markdown() string {
	var titles, rules []string
	for _, column := range t.columns {
		titles = append(titles, column.heading())
		rules = append(rules, format.Either(column.text, ":--", "--:"))
	}
	lines := []string{markdownRow(titles), markdownRow(rules)}
	for _, row := range t.rows {
		last := len(row) - 1
		if t.columns[last].code && row[last] != missing {
			// Backticks could be ended by what is in them.
			lines = append(lines, markdownRow(row[:last])+" <code>"+markdownText(row[last])+"</code> |")
		} else {
			lines = append(lines, markdownRow(row))
		}
	}
	return strings.Join(lines, "\n")
}

func markdownRow(row []string) string {
	line := "|"
	for _, cell := range row {
		line += " " + markdownText(cell) + " |"
	}
	return line
}

var (
	inlineMarkup = regexp.MustCompile("[\\\\`*_\\[\\]<>|&~#@]")
	// A bare address becomes a link, and a dollar sign that starts no price may end a formula.
	bareAddress = regexp.MustCompile(`(?i)(www)(\.)|()(://)`)
	dollars     = regexp.MustCompile(`\$\d?`)
	blockMarkup = regexp.MustCompile(`^(\d+)([.)](?: |$))|^()([-+=])`)
)

func markdownText(text string) string {
	text = inlineMarkup.ReplaceAllString(format.Text(text), `\$0`)
	text = dollars.ReplaceAllStringFunc(text, func(match string) string {
		if match == "$" {
			return `\$`
		}
		return match
	})
	return bareAddress.ReplaceAllString(text, `$1\$2$4`)
}

func markdownParagraph(text string) string {
	return blockMarkup.ReplaceAllString(markdownText(strings.TrimSpace(text)), `$1\$2$4`)
}
