// Package reports shows saved runs. It formats figures and computes none.
//
// Each report is first laid out as a page of sections, so that every format shows the same thing.
package reports

import (
	"math"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/view/card"
)

// missing stands for a figure that was not measured.
const missing = "–"

// Page is a report that has been laid out, and can be written in any format.
type Page struct {
	// card, which may be nil, comes before all else.
	card    *card.Card
	title   string
	summary []string
	// highlights repeat the main figures, for the formats that can show them large.
	highlights []highlight
	// inShort opens a document, and ends the text for a terminal, where the end is what stays in view.
	inShort  []string
	sections []section
}

type highlight struct{ Label, Value string }

type section struct {
	title string
	// charts come first, in the formats that have pictures.
	charts []chart
	table  *table
	// folded is set for a long table that the charts can stand in for.
	folded bool
	// tucked is set for what a document shows only when it is opened.
	tucked bool
	// notOnTerminal is set for what only a document needs.
	notOnTerminal bool
	// items are listed, and notes follow as paragraphs.
	items []string
	notes []string
	// commands holds, by an item's index, a shell command to show under it.
	commands map[int]string
}

type table struct {
	columns []column
	rows    [][]string
}

type column struct {
	// group is a heading that neighbouring columns share.
	group, title string
	// text is set for a column of words, which is aligned left and may be wrapped.
	text bool
	// remark is set for a last column that goes under its row, where it has the whole width.
	remark bool
	// code is set for a first column of places in the source, and for a remark that quotes it.
	code bool
	// lead marks the figure that stands beside a row's name where there is no room for columns.
	lead bool
}

func words(title string) []column { return []column{{title: title, text: true}} }

func remarks(title string) []column { return []column{{title: title, text: true, remark: true}} }

func places(title string) []column { return []column{{title: title, text: true, code: true}} }

func sourceCode(title string) []column {
	return []column{{title: title, text: true, remark: true, code: true}}
}

func leadFigure(title string) []column { return []column{{title: title, lead: true}} }

func figures(group string, titles ...string) []column {
	columns := make([]column, len(titles))
	for i, title := range titles {
		columns[i] = column{group: group, title: title}
	}
	return columns
}

func newTable(columns ...[]column) *table { return &table{columns: slices.Concat(columns...)} }

func (t *table) add(cells ...[]string) { t.rows = append(t.rows, slices.Concat(cells...)) }

func cells(texts ...string) []string { return texts }

func blanks(count int) []string { return slices.Repeat([]string{missing}, count) }

var zero = regexp.MustCompile(`^\$?0(\.0+)?( ?[A-Za-z%]+)?$`)

// trimmed drops the columns in which nothing was measured, and then the rows that have only that or zeros.
// It is nil if that is all of them.
func (t *table) trimmed() *table {
	kept := &table{rows: make([][]string, len(t.rows))}
	for i, column := range t.columns {
		if slices.ContainsFunc(t.rows, func(row []string) bool { return row[i] != missing }) {
			kept.columns = append(kept.columns, column)
			for r, row := range t.rows {
				kept.rows[r] = append(kept.rows[r], row[i])
			}
		}
	}
	kept.rows = slices.DeleteFunc(kept.rows, func(row []string) bool {
		return !slices.ContainsFunc(row[1:], func(cell string) bool { return cell != missing && !zero.MatchString(cell) })
	})
	if len(kept.rows) == 0 {
		return nil
	}
	return kept
}

// withoutRemarks returns the table's ordinary columns, and each row's remark or "".
func (t *table) withoutRemarks() (*table, []string) {
	last, texts := len(t.columns)-1, make([]string, len(t.rows))
	if !t.columns[last].remark {
		return t, texts
	}
	plain := &table{columns: t.columns[:last]}
	for i, row := range t.rows {
		plain.add(row[:last])
		if row[last] != missing {
			texts[i] = row[last]
		}
	}
	return plain, texts
}

// lead returns the index of the column that is marked as the lead, or else of the last.
func (t *table) lead() int {
	if i := slices.IndexFunc(t.columns, func(c column) bool { return c.lead }); i >= 0 {
		return i
	}
	return len(t.columns) - 1
}

// heading names a column where headings cannot be shared.
func (c column) heading() string { return strings.TrimSpace(c.group + " " + c.title) }

// addSection adds a section, unless its table holds no figure.
func (p *Page) addSection(s section) {
	s.table = s.table.trimmed()
	if s.table != nil {
		p.sections = append(p.sections, s)
	}
}

// addTable adds a section, unless its table holds no figure.
func (p *Page) addTable(title string, t *table, notes ...string) {
	p.addSection(section{title: title, table: t, notes: notes})
}

// leadWith moves the sections with some titles to the front, in that order, and tucks the others away.
// The last is tucked too if it is a long list.
func (p *Page) leadWith(titles ...string) {
	rank := func(s section) int {
		if i := slices.Index(titles, s.title); i >= 0 {
			return i
		}
		return len(titles)
	}
	slices.SortStableFunc(p.sections, func(a, b section) int { return rank(a) - rank(b) })
	const longList = 6
	for i, s := range p.sections {
		p.sections[i].tucked = rank(s) == len(titles) || rank(s) == len(titles)-1 && len(s.items) > longList
	}
}

// onlyPictures reports whether the formats without charts have nothing to show of the section.
func (s section) onlyPictures() bool { return s.table == nil && len(s.items)+len(s.notes) == 0 }

// addItems adds a section, unless it has no items.
func (p *Page) addItems(title string, items []string) {
	if len(items) > 0 {
		p.sections = append(p.sections, section{title: title, items: items})
	}
}

func optional[N any](value *N, write func(N) string) string {
	if value == nil {
		return missing
	}
	return write(*value)
}

// forAThousand is for a cell whose heading says so.
func forAThousand(usd float64) string { return format.USD(1000 * usd) }

// signedUSD writes a change in an amount.
func signedUSD(usd float64) string {
	if math.Abs(usd) < format.HalfCent {
		return format.USD(usd)
	}
	return signed(usd, format.USD)
}

func percentOfCore(percent float64) string { return format.Count(percent) + "%" }
