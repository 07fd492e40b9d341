package tui

import (
	"fmt"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/tui/draw"
	"github.com/roomscope/roomscope/reports"
)

const (
	// reportWidth is what reports wrap their text to.
	reportWidth  = 100
	sidewaysStep = 12
)

// pager shows a report's text. Sentences are wrapped to fit, and tables scroll sideways.
type pager struct {
	title, text string
	scroll
	left int
}

func textOf(page reports.Page) string {
	var text strings.Builder
	// Writing to memory cannot fail.
	_ = page.WriteText(&text)
	return strings.TrimRight(text.String(), "\n")
}

// textAfterCard leaves out a game's card, which the TUI lays out itself.
func textAfterCard(page reports.Page) string {
	var card strings.Builder
	_ = page.WriteCard(&card)
	return strings.TrimLeft(strings.TrimPrefix(textOf(page), card.String()), "\n")
}

func (p *pager) Update(msg tea.Msg) tea.Cmd {
	key := keyOf(msg)
	p.move(key)
	p.left += direction(key) * sidewaysStep
	return nil
}

func (p *pager) View(size draw.Size) string {
	inside := size.Inside()
	lines, widest := reflow(p.text, inside.Width), 0
	for _, line := range lines {
		widest = max(widest, ansi.StringWidth(line))
	}
	p.left = max(0, min(p.left, widest-inside.Width))
	shown := p.window(lines, inside.Height)
	for i, line := range shown {
		if isTabular(line) {
			shown[i] = ansi.TruncateLeft(line, p.left, "")
		}
	}
	title := format.Text(p.title)
	if len(shown) < len(lines) {
		title += fmt.Sprintf(" · %d–%d of %d", p.top+1, p.top+len(shown), len(lines))
	}
	return draw.Panel(title, draw.Stack(shown...), size)
}

func isTabular(line string) bool {
	return strings.Contains(strings.TrimSpace(line), "  ") || strings.HasPrefix(line, "   ") || strings.Contains(line, "──")
}

// paragraphs undoes a report's wrapping. Two lines are joined if the first word of the
// second would not have fitted on the first.
func paragraphs(text string) (joined []string) {
	previous := ""
	for line := range strings.SplitSeq(text, "\n") {
		word, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		if word != "" && word != "-" && previous != "" && !isTabular(previous) && !isTabular(line) && ansi.StringWidth(previous+" "+word) > reportWidth {
			joined[len(joined)-1] += " " + strings.TrimSpace(line)
		} else {
			joined = append(joined, line)
		}
		previous = line
	}
	return joined
}

var colourOutcomes = strings.NewReplacer(
	"PASS", draw.Outcome("pass"), "FAIL", draw.Outcome("fail"), "WARNING", draw.Outcome("warning"),
	"INCONCLUSIVE", draw.Outcome("inconclusive"), "INTERRUPTED", draw.Outcome("interrupted"))

func reflow(text string, width int) (lines []string) {
	all := paragraphs(text)
	for i, paragraph := range all {
		switch {
		case strings.HasPrefix(paragraph, "──"):
			lines = append(lines, draw.Muted.Render(paragraph))
			continue
		case isTabular(paragraph):
			lines = append(lines, paragraph)
			continue
		}
		bullet, indent := "", ""
		if item, listed := strings.CutPrefix(paragraph, "- "); listed {
			paragraph, bullet, indent = item, "• ", "  "
		}
		for line := range strings.SplitSeq(draw.Wrap(paragraph, min(width, 120)-len(indent)), "\n") {
			if i > 0 && all[i-1] == "" {
				line = draw.Bold.Render(line)
			}
			lines, bullet = append(lines, bullet+colourOutcomes.Replace(line)), indent
		}
	}
	return lines
}

func (*pager) Keys() []draw.Key {
	return []draw.Key{moveKey, {Name: "←→", Short: "wide tables", Long: "Scroll tables sideways"}, backKey}
}
