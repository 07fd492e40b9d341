// Package reports shows saved runs. It formats figures and computes none.
//
// Each report is first laid out as a page of sections, so that every format shows the same thing.
package reports

import (
	"slices"

	"github.com/roomscope/roomscope/internal/format"
)

// missing stands for a figure that was not measured.
const missing = "–"

// Page is a report that has been laid out, and can be written in any format.
type Page struct {
	title    string
	summary  []string
	sections []section
}

type section struct {
	title string
	table *table
	// items are listed, and notes follow as paragraphs.
	items []string
	notes []string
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
}

func words(title string) []column { return []column{{title: title, text: true}} }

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

// trimmed drops the columns, and then the rows, in which nothing was measured. It is nil if that is all of them.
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
		return !slices.ContainsFunc(row[1:], func(cell string) bool { return cell != missing })
	})
	if len(kept.rows) == 0 {
		return nil
	}
	return kept
}

// addTable adds a section, unless its table holds no figure.
func (p *Page) addTable(title string, t *table, notes ...string) {
	if t = t.trimmed(); t != nil {
		p.sections = append(p.sections, section{title: title, table: t, notes: notes})
	}
}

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

func percentOfCore(percent float64) string { return format.Count(percent) + "%" }
