package reports

import (
	"bytes"
	"embed"
	"html/template"
	"io"
	"slices"
	"sync"

	"gonum.org/v1/plot/vg"

	"github.com/roomscope/roomscope/internal/format"
)

//go:embed templates
var templateFiles embed.FS

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{"text": format.Text}).ParseFS(templateFiles, "templates/*"))
})

// htmlPage is a page as a template reads it. Each format has its own kind of chart and table.
type htmlPage[Chart, Table any] struct {
	Card       *htmlCard
	Title      string
	Summary    []string
	Highlights []highlight
	Sections   []htmlSection[Chart, Table]
}

type htmlSection[Chart, Table any] struct {
	Title          string
	Charts         []Chart
	Table          *Table
	Folded, Tucked bool
	Items, Notes   []string
	Commands       map[int]string
}

func layOutHTML[Chart, Table any](p Page, drawChart func(chart) (Chart, error), layOutTable func(*table) *Table) (htmlPage[Chart, Table], error) {
	page := htmlPage[Chart, Table]{Title: p.title, Summary: slices.Concat(p.summary, p.inShort), Highlights: p.highlights}
	if p.card != nil {
		page.Card = layOutCard(*p.card)
		// A run's folder knows its own report by the start of the title.
		page.Title += " · " + p.card.Name
	}
	for _, s := range p.sections {
		shown := htmlSection[Chart, Table]{Title: s.title, Folded: s.folded && len(s.charts) > 0, Items: s.items, Notes: s.notes}
		shown.Commands = s.commands
		shown.Tucked = s.tucked
		for _, c := range s.charts {
			drawn, err := drawChart(c)
			if err != nil {
				return page, err
			}
			shown.Charts = append(shown.Charts, drawn)
		}
		if s.table != nil {
			shown.Table = layOutTable(s.table)
		}
		page.Sections = append(page.Sections, shown)
	}
	return page, nil
}

// WriteHTML writes one file that needs no network and runs no script.
func (p Page) WriteHTML(w io.Writer) error {
	page, err := layOutHTML(p, drawInline, layOutGrid)
	if err != nil {
		return err
	}
	return templates().ExecuteTemplate(w, "page.html", page)
}

type inlineChart struct {
	Title    string
	Drawings map[string]template.HTML
}

func drawInline(c chart) (inlineChart, error) {
	inline := inlineChart{Title: c.title, Drawings: map[string]template.HTML{}}
	for class, width := range map[string]vg.Length{"wide": wideChart, "narrow": narrowChart} {
		svg, err := c.svg(width)
		if err != nil {
			return inline, err
		}
		// The canvas has escaped every label.
		inline.Drawings[class] = template.HTML(svg[bytes.Index(svg, []byte("<svg")):])
	}
	return inline, nil
}

type grid struct {
	Groups []gridGroup
	Titles []gridCell
	Rows   []gridRow
	// OfCode is set where each row is a line of source, which its remark quotes.
	OfCode bool
}

type gridGroup struct {
	Title string
	Span  int
}

type gridRow struct {
	Cells  []gridCell
	Remark string
}

type gridCell struct {
	Text, Class string
}

func (t *table) classOf(i int) string {
	switch {
	case t.columns[i].text:
		return "words"
	case i == t.lead():
		return "lead"
	}
	return ""
}

func layOutGrid(t *table) *grid {
	g := &grid{OfCode: t.columns[0].code}
	t, remarks := t.withoutRemarks()
	if slices.ContainsFunc(t.columns, func(c column) bool { return c.group != "" }) {
		for _, span := range t.groups() {
			g.Groups = append(g.Groups, gridGroup{t.columns[span[0]].group, span[1] - span[0]})
		}
	}
	for i, column := range t.columns {
		g.Titles = append(g.Titles, gridCell{column.title, t.classOf(i)})
	}
	for r, row := range t.rows {
		shown := gridRow{Remark: remarks[r]}
		for i, cell := range row {
			shown.Cells = append(shown.Cells, gridCell{cell, t.classOf(i)})
		}
		g.Rows = append(g.Rows, shown)
	}
	return g
}
