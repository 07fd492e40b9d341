package reports

import (
	"fmt"
	"io"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/card"
)

const (
	// mostCardLines leaves room on one screen for what a run says before and after.
	mostCardLines = 22
	answerIndent  = 10
	// longestAnswer is about three lines, so that no answer crowds out the others.
	longestAnswer = 260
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
		text := ansi.Truncate(format.Text(answer.Text), longestAnswer, "…")
		writeWrapped(&out, fmt.Sprintf("%-*s", answerIndent, answer.Label), text)
	}
	if shown > 0 {
		writeWrapped(&out, "", c.Heading)
	}
	for i, advice := range c.Advice[:shown] {
		writeWrapped(&out, fmt.Sprintf("  %d. ", i+1), advice)
	}
	if more := len(c.Advice) - shown; more > 0 {
		writeWrapped(&out, "", fmt.Sprintf("The report has %d more to look at.", more))
	}
	if c.Rest != "" {
		writeWrapped(&out, "", ansi.Truncate(format.Text(c.Rest), longestAnswer, "…"))
	}
	return out.String()
}

func cardMarkdown(c card.Card) []string {
	blocks := []string{"# " + markdownText(c.Title())}
	var answers, advice []string
	for _, answer := range c.Answers {
		answers = append(answers, "- **"+answer.Label+":** "+markdownText(answer.Text))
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

// htmlCard is a card as the template reads it.
type htmlCard struct {
	card.Card
	Rows  []htmlAnswer
	Steps []htmlAdvice
}

// htmlAnswer has Marks in place of its text if that is a list of outcomes.
type htmlAnswer struct {
	card.Answer
	Marks []htmlMark
}

// htmlMark is one outcome. Class is "yes", "no" or empty.
type htmlMark struct{ Text, Class string }

// htmlAdvice has a Code if it is a finding's.
type htmlAdvice struct{ Code, Text string }

func layOutCard(c card.Card) *htmlCard {
	shown := &htmlCard{Card: c}
	for _, answer := range c.Answers {
		row := htmlAnswer{Answer: answer}
		if answer.Label == "Survives" {
			row.Marks = marksOf(answer.Text)
		}
		shown.Rows = append(shown.Rows, row)
	}
	for _, text := range c.Advice {
		step := htmlAdvice{Text: text}
		code, rest, _ := strings.Cut(text, ": ")
		if _, isCode := finding.Of(code); isCode {
			step = htmlAdvice{code, rest}
		}
		shown.Steps = append(shown.Steps, step)
	}
	return shown
}

func marksOf(outcomes string) (marks []htmlMark) {
	for text := range strings.SplitSeq(outcomes, " · ") {
		mark := htmlMark{Text: text}
		if strings.HasSuffix(text, " yes") {
			mark.Class = "yes"
		} else if strings.HasSuffix(text, " NO") {
			mark.Class = "no"
		}
		marks = append(marks, mark)
	}
	return marks
}
