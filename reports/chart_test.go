package reports

import (
	"bytes"
	"fmt"
	"image/png"
	"strings"
	"testing"

	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/recorder"
)

// levelLabels draws a chart, and returns where each label that is not turned on its side lies.
func levelLabels(c chart, width vg.Length) (labels []string, boxes []vg.Rectangle) {
	var canvas recorder.Canvas
	c.draw(draw.NewCanvas(&canvas, width, c.heightAt(width)))
	turned := false
	for _, action := range canvas.Actions {
		switch action := action.(type) {
		case *recorder.Rotate:
			turned = true
		case *recorder.Pop:
			turned = false
		case *recorder.FillString:
			if !turned {
				size := vg.Point{X: lettering().Width(action.String), Y: letterSize * 0.8}
				labels, boxes = append(labels, action.String), append(boxes, vg.Rectangle{Min: action.Point, Max: action.Point.Add(size)})
			}
		}
	}
	return labels, boxes
}

func checkLabels(t *testing.T, c chart, width vg.Length) {
	t.Helper()
	labels, boxes := levelLabels(c, width)
	if len(labels) < 4 {
		t.Errorf("%s has only the labels %q", c.title, labels)
	}
	for i, a := range boxes {
		if a.Min.X < 0 || a.Min.Y < 0 || a.Max.X > width || a.Max.Y > c.heightAt(width) {
			t.Errorf("%s at %v: %q is cut off", c.title, width, labels[i])
		}
		for j, b := range boxes[:i] {
			if a.Min.X < b.Max.X && b.Min.X < a.Max.X && a.Min.Y < b.Max.Y && b.Min.Y < a.Max.Y {
				t.Errorf("%s at %v: %q touches %q", c.title, width, labels[i], labels[j])
			}
		}
	}
}

func TestLabelsNeverCollide(t *testing.T) {
	for _, count := range []int{1, 2, 31, 500} {
		for _, scale := range []float64{0, 3.3e-7, 1, 4.7e6} {
			bars := make([]bar, count)
			for i := range bars {
				bars[i] = bar{label: strings.Repeat("W", 1+i*37%90), value: new(scale * float64(i+1)), kind: i % 2}
			}
			title := fmt.Sprint(count, " of ", scale)
			for _, width := range []vg.Length{narrowChart, mailChart, wideChart} {
				checkLabels(t, barChart("bars "+title, listCostAxis, bars, "Even", "Odd"), width)
				checkLabels(t, columnChart("columns "+title, "Day", listCostAxis, bars, "Even", "Odd"), width)
			}
		}
	}
}

func TestChartsAreTheSameEachTime(t *testing.T) {
	page := Rooms(november("lobby"), 30)
	if first, second := written(t, page.WriteHTML), written(t, page.WriteHTML); first != second {
		t.Error("the HTML differs")
	}
	c := barChart("Cost", listCostAxis, []bar{{label: "lobby", value: new(1.5)}})
	first, _ := c.png(mailChart)
	second, _ := c.png(mailChart)
	if _, err := png.Decode(bytes.NewReader(first)); err != nil || !bytes.Equal(first, second) {
		t.Errorf("the PNG differs, or is broken: %v", err)
	}
}
