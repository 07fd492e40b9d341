package reports

import (
	"fmt"
	"strings"

	"github.com/dustin/go-humanize"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

var encodings = []string{"json", "deflated", "binary", "both"}

func addWire(p *Page, results []runs.Result) {
	t := newTable(words("Walkers"), figures("", encodings...))
	for _, result := range results {
		row := nameOf(result)
		for _, encoding := range encodings {
			if bytes, measured := result.BytesPerWalker[encoding]; measured {
				row = append(row, oneDecimal(bytes))
			} else {
				row = append(row, missing)
			}
		}
		t.add(row)
	}
	p.addTable("Bytes on the wire for each walker and frame", t)
}

// mostResultsWithTraffic keeps a long table of rows readable; run.json has every result's traffic.
const mostResultsWithTraffic = 2

func addTraffic(p *Page, results []runs.Result) {
	if len(results) > mostResultsWithTraffic {
		return
	}
	for _, result := range results {
		t := newTable(words("Kind of frame"), figures("", "Frames", "Bytes as sent"))
		counts := map[string]int64{}
		for kind, traffic := range result.Traffic {
			counts[kind] = traffic.Frames
		}
		for _, kind := range format.ByCount(counts)[:min(len(counts), mostListed)] {
			t.add(cells(kind, format.Count(result.Traffic[kind].Frames), humanize.Bytes(uint64(result.Traffic[kind].Bytes))))
		}
		p.addTable("Traffic of "+result.Name, t, trafficNotes(result.Play)...)
	}
}

func trafficNotes(play runs.Play) (notes []string) {
	if play.WholeStateShare != nil {
		notes = append(notes, "Whole states took "+format.Percent(*play.WholeStateShare)+" of the bytes.")
	}
	if len(play.Commands.Rejections) > 0 {
		notes = append(notes, "Refusals: "+format.Commonest(play.Commands.Rejections, mostListed)+".")
	}
	if play.Commands.Control > 0 {
		notes = append(notes, "Beside their commands, players sent "+format.Plural(play.Commands.Control, "message")+" to steer the room or keep its protocol going.")
	}
	var uploaders, ends []string
	for _, uploader := range play.TopUploaders {
		uploaders = append(uploaders, fmt.Sprintf("%s %s", uploader.Player, humanize.Bytes(uint64(uploader.Bytes))))
	}
	if len(uploaders) > 0 {
		notes = append(notes, "Top uploaders: "+strings.Join(uploaders, ", ")+".")
	}
	for _, side := range []struct {
		name   string
		counts map[string]int64
	}{{"players", play.Closes.ByPlayer}, {"the room", play.Closes.ByRoom}} {
		for _, code := range sortedKeys(side.counts) {
			ends = append(ends, fmt.Sprintf("%s by %s with %s", format.Count(side.counts[code]), side.name, strings.Replace(code, "1006", "a TCP reset", 1)))
		}
	}
	if play.Closes.Dropped > 0 {
		ends = append(ends, format.Count(play.Closes.Dropped)+" dropped with no close frame")
	}
	if play.Closes.Unanswered > 0 {
		ends = append(ends, "the room left "+format.Plural(play.Closes.Unanswered, "close frame")+" unanswered")
	}
	if len(ends) == 0 {
		return notes
	}
	return append(notes, "Connections ended: "+strings.Join(ends, "; ")+".")
}
