package draw

import (
	"image/color"
	"math"
	"strconv"
	"strings"
	"testing"

	"charm.land/lipgloss/v2"
	"github.com/charmbracelet/x/ansi"
	"pgregory.net/rapid"
)

func TestTableAsksOnlyForVisibleRows(t *testing.T) {
	asked, cursor := 0, &Cursor{}
	table := Table{Columns: []Column{{Title: "Room"}}, Rows: 100_000, Cells: func(row int) []string {
		asked++
		return []string{strconv.Itoa(row)}
	}}
	cursor.Move("end", table.Rows)
	if view := table.View(cursor, Size{40, 20}); asked != 19 || !strings.Contains(view, "▸ 99999") {
		t.Errorf("asked for %d rows to draw:\n%s", asked, view)
	}
}

func TestChartFillsItsSizeWhateverItHolds(t *testing.T) {
	value := rapid.OneOf(rapid.Float64Range(-1e9, 1e9), rapid.SampledFrom([]float64{0, 1, math.NaN(), math.Inf(1)}))
	point := rapid.Custom(func(t *rapid.T) XY { return XY{value.Draw(t, "x"), value.Draw(t, "y")} })
	rapid.Check(t, func(t *rapid.T) {
		size := Size{rapid.IntRange(1, 90).Draw(t, "width"), rapid.IntRange(1, 30).Draw(t, "height")}
		chart := Chart{Curves: []Curve{{"curve", rapid.SliceOfN(point, 0, 20).Draw(t, "points")}}, Y: Axis{Log: rapid.Bool().Draw(t, "log")}}
		if width, height := lipgloss.Size(chart.View(size)); (Size{width, height}) != size {
			t.Fatalf("drew %d×%d in %v", width, height, size)
		}
	})
}

func TestChartPutsPointsAgainstTheirLabelsAndLeavesGaps(t *testing.T) {
	chart := Chart{Curves: []Curve{{"ms", []XY{{0, 0}, {1, math.NaN()}, {2, 40}, {3, math.NaN()}, {4, 80}}}}}
	want := Fit(Stack("80┤        ●", "  │", "40┤    ●", "  │", " 0┤●", "   0   2   4", "● ms"), Size{12, 7})
	if got := ansi.Strip(chart.View(Size{12, 7})); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

// luminance is as WCAG defines it.
func luminance(c color.Color) float64 {
	linear := func(channel uint32) float64 { return math.Pow((float64(channel)/0xffff+0.055)/1.055, 2.4) }
	r, g, b, _ := c.RGBA()
	return 0.2126*linear(r) + 0.7152*linear(g) + 0.0722*linear(b)
}

func TestColoursReadOnLightAndDark(t *testing.T) {
	dark := luminance(lipgloss.Color("#1e1e1e"))
	for _, style := range []lipgloss.Style{Accent, Good, Warn, Bad, Other, Muted} {
		own := luminance(style.GetForeground())
		if contrast := min(1.05/(own+0.05), (own+0.05)/(dark+0.05)); contrast < 3.5 {
			t.Errorf("%v has a contrast of only %.1f", style.GetForeground(), contrast)
		}
	}
}
