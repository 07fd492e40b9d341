package draw

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// Column is one column of a table.
type Column struct {
	Title string
	// Width is 0 for a column that shares what the others leave.
	Width int
	Right bool
	// From is the least width of a table that shows this column.
	From int
}

// Never is the From of a column that is not shown.
const Never = 1 << 30

// Table asks for the cells of visible rows only, so its length costs nothing.
type Table struct {
	Columns []Column
	Rows    int
	Cells   func(row int) []string
}

// Cursor is the chosen row of a table, and how far the table has scrolled.
type Cursor struct {
	Row       int
	top, page int
}

// Move follows a key that moves through so many rows, and ignores any other.
func (c *Cursor) Move(key string, rows int) {
	switch key {
	case "up", "k":
		c.Row--
	case "down", "j":
		c.Row++
	case "pgup":
		c.Row -= max(1, c.page)
	case "pgdown":
		c.Row += max(1, c.page)
	case "home", "g":
		c.Row = 0
	case "end", "G":
		c.Row = rows - 1
	}
	c.Row = max(0, min(c.Row, rows-1))
}

// follow scrolls as little as keeps the cursor in a page.
func (c *Cursor) follow(page, rows int) {
	c.page = page
	c.top = max(0, min(max(c.top, c.Row-page+1), c.Row, rows-page))
}

// View draws the titles, if any, and the rows around a cursor. With a nil cursor it draws the first rows, and marks none.
func (t Table) View(cursor *Cursor, size Size) string {
	margin := ""
	if cursor != nil {
		margin = "  "
	}
	widths := t.widths(size.Width, len(margin))
	var titles, lines []string
	for _, column := range t.Columns {
		titles = append(titles, column.Title)
	}
	if strings.Join(titles, "") != "" {
		lines = append(lines, margin+Muted.Render(t.line(titles, widths)))
	}
	page, top, chosen := size.Height-len(lines), 0, -1
	if cursor != nil {
		cursor.follow(page, t.Rows)
		top, chosen = cursor.top, cursor.Row
	}
	for row := top; row < min(t.Rows, top+page); row++ {
		line := t.line(t.Cells(row), widths)
		if row == chosen {
			lines = append(lines, Selected.Render("▸ "+ansi.Strip(line)))
		} else {
			lines = append(lines, margin+line)
		}
	}
	return Fit(Stack(lines...), size)
}

const columnGap = "  "

// widths gives 0 for a column that is hidden.
func (t Table) widths(width, margin int) []int {
	widths, spare := make([]int, len(t.Columns)), width-margin+len(columnGap)
	var sharing []int
	for i, column := range t.Columns {
		if width < column.From {
			continue
		}
		widths[i], spare = column.Width, spare-column.Width-len(columnGap)
		if column.Width == 0 {
			sharing = append(sharing, i)
		}
	}
	for left, i := range slices.Backward(sharing) {
		widths[i] = max(1, spare/(left+1))
		spare -= widths[i]
	}
	return widths
}

func (t Table) line(cells []string, widths []int) string {
	var parts []string
	for i, cell := range cells {
		if t.Columns[i].Right {
			cell = spaces(widths[i]-ansi.StringWidth(cell)) + cell
		}
		if widths[i] > 0 {
			parts = append(parts, Pad(cell, widths[i]))
		}
	}
	return strings.Join(parts, columnGap)
}
