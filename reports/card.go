package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/roomscope/roomscope/internal/view/card"
)

const (
	// mostCardLines leaves room on one screen for what a run says before and after.
	mostCardLines = 22
	answerIndent  = 10
)

// HasCard reports whether the page opens on a game's answers.
func (p Page) HasCard() bool { return p.card != nil }

// WriteCard writes only those answers, in at most 22 lines of 100 columns. It writes nothing unless the page has them.
func (p Page) WriteCard(w io.Writer) error {
	_, err := io.WriteString(w, p.cardText())
	return err
}

func (p Page) cardText() string {
	if p.card == nil {
		return ""
	}
	for shown := len(p.card.Advice); ; shown-- {
		text := cardWith(*p.card, shown)
		if lines := strings.SplitAfter(text, "\n"); len(lines) <= mostCardLines+1 || shown == 0 {
			return strings.Join(lines[:min(len(lines), mostCardLines)], "")
		}
	}
}

func cardWith(c card.Card, shown int) string {
	var out strings.Builder
	writeWrapped(&out, "", c.Title())
	for _, answer := range c.Answers {
		writeWrapped(&out, fmt.Sprintf("%-*s", answerIndent, answer.Label), answer.Text)
	}
	if shown > 0 {
		writeWrapped(&out, "", c.Heading)
	}
	for i, advice := range c.Advice[:shown] {
		writeWrapped(&out, fmt.Sprintf("  %d. ", i+1), advice)
	}
	if c.Rest != "" {
		writeWrapped(&out, "", c.Rest)
	}
	return out.String()
}

func cardMarkdown(c card.Card) []string {
	blocks := []string{"# " + markdownText(c.Title())}
	var answers, advice []string
	for _, answer := range c.Answers {
		answers = append(answers, "- **"+answer.Label+"** "+markdownText(answer.Text))
	}
	if answers != nil {
		blocks = append(blocks, strings.Join(answers, "\n"))
	}
	for i, text := range c.Advice {
		advice = append(advice, fmt.Sprintf("%d. %s", i+1, markdownParagraph(text)))
	}
	if advice != nil {
		blocks = append(blocks, "**"+c.Heading+"**", strings.Join(advice, "\n"))
	}
	if c.Rest != "" {
		blocks = append(blocks, markdownParagraph(c.Rest))
	}
	return blocks
}
