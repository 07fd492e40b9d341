package reports

import (
	"fmt"
	"strings"

	"github.com/roomscope/roomscope/internal/format"
)

// Mail is a page as the parts of a message.
type Mail struct {
	Subject, Text, HTML string
	// Images are the charts as PNG, by the Content-ID that HTML refers to. Gmail shows no other kind.
	Images map[string][]byte
}

// Mail lays the page out for mail programs, in one column that fits a phone.
func (p Page) Mail() (Mail, error) {
	mail := Mail{Subject: format.Text(p.title), Images: map[string][]byte{}}
	page, err := layOutHTML(p, func(c chart) (image attachedChart, err error) {
		image = attachedChart{Title: c.title, ID: fmt.Sprintf("chart-%d.png", len(mail.Images)+1)}
		mail.Images[image.ID], err = c.png(mailChart)
		return image, err
	}, layOutList)
	if err != nil {
		return Mail{}, err
	}
	var text, html strings.Builder
	if err := p.WriteText(&text); err != nil {
		return Mail{}, err
	}
	if err := templates().ExecuteTemplate(&html, "mail.html", page); err != nil {
		return Mail{}, err
	}
	mail.Text, mail.HTML = text.String(), html.String()
	return mail, nil
}

type attachedChart struct{ Title, ID string }

// list is a table with only two columns: a mail cannot be scrolled sideways.
type list struct {
	NameTitle, LeadTitle string
	Rows                 []listRow
}

type listRow struct{ Name, Lead, Details, Remark string }

func layOutList(t *table) *list {
	t, remarks := t.withoutRemarks()
	lead := t.lead()
	l := &list{NameTitle: t.columns[0].heading(), LeadTitle: t.columns[lead].heading()}
	for r, row := range t.rows {
		var details []string
		for i, cell := range row {
			switch column := t.columns[i]; {
			case i == 0 || i == lead || cell == "":
			case column.title == "Unit" && len(details) > 0:
				details[len(details)-1] += "\u00a0" + cell
			case column.text:
				details = append(details, cell)
			default:
				details = append(details, strings.ReplaceAll(column.heading()+" "+cell, " ", "\u00a0"))
			}
		}
		l.Rows = append(l.Rows, listRow{row[0], row[lead], strings.Join(details, "\u00a0· "), remarks[r]})
	}
	return l
}
