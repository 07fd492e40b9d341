package swarm

import (
	"maps"
	"strconv"

	"github.com/roomscope/roomscope/internal/wsclient"
	"github.com/roomscope/roomscope/runs"
)

// The histograms of a tally.
const (
	joinMs = iota
	connectMs
	tlsMs
	upgradeMs
	welcomeMs
	frameGapMs
	commandMs
	ticksPerSecond
	framesPerSecond
	sentKBPerSecond
	wireKBPerSecond
	histogramCount
)

// tally is what one group's players on one loop have seen.
type tally struct {
	joins      runs.Joins
	commands   runs.Commands
	closes     runs.Closes
	frames     int64
	askedTicks float64
	traffic    map[string]*runs.Traffic
	uploaders  []runs.Uploader
	histograms [histogramCount]runs.Histogram
}

func newTally() *tally {
	return &tally{
		joins:    runs.Joins{Refusals: map[string]int64{}},
		commands: runs.Commands{Rejections: map[string]int64{}},
		closes:   runs.Closes{ByPlayer: map[string]int64{}, ByRoom: map[string]int64{}},
		traffic:  map[string]*runs.Traffic{},
	}
}

func (t *tally) clone() *tally {
	clone := *t
	clone.joins.Refusals = maps.Clone(t.joins.Refusals)
	clone.commands.Rejections = maps.Clone(t.commands.Rejections)
	clone.closes.ByPlayer, clone.closes.ByRoom = maps.Clone(t.closes.ByPlayer), maps.Clone(t.closes.ByRoom)
	clone.traffic = map[string]*runs.Traffic{}
	for kind, traffic := range t.traffic {
		clone.traffic[kind] = new(*traffic)
	}
	for i := range t.histograms {
		clone.histograms[i] = *t.histograms[i].Clone()
	}
	return &clone
}

func (t *tally) play() runs.Play {
	h := &t.histograms
	traffic := map[string]runs.Traffic{}
	for kind, amount := range t.traffic {
		traffic[kind] = *amount
	}
	return runs.Play{
		Joins:  t.joins,
		JoinMs: h[joinMs].Distribution(),
		JoinStageMs: runs.JoinStages{
			Connect: h[connectMs].Distribution(), TLS: h[tlsMs].Distribution(),
			Upgrade: h[upgradeMs].Distribution(), Welcome: h[welcomeMs].Distribution(),
		},
		TicksPerSecond:  h[ticksPerSecond].Pace(t.askedTicks),
		FramesPerSecond: h[framesPerSecond].Pace(0),
		FramesReceived:  t.frames,
		FrameGapMs:      h[frameGapMs].Distribution(),
		SentKBPerSecond: h[sentKBPerSecond].Burden(),
		WireKBPerSecond: h[wireKBPerSecond].Burden(),
		Commands:        t.commands,
		CommandMs:       h[commandMs].Distribution(),
		Closes:          t.closes,
		Traffic:         traffic,
		TopUploaders:    t.uploaders,
	}
}

// A room chooses these labels, so their number and length are bounded.
const (
	maxLabels      = 40
	maxLabelLength = 120
	otherLabel     = "(other)"
)

func labelIn[V any](counts map[string]V, label string) string {
	if runes := []rune(label); len(runes) > maxLabelLength {
		label = string(runes[:maxLabelLength]) + "…"
	}
	if _, known := counts[label]; !known && len(counts) >= maxLabels {
		return otherLabel
	}
	return label
}

func count(counts map[string]int64, label string) { counts[labelIn(counts, label)]++ }

func (t *tally) countTraffic(kind string, bytes int) {
	traffic := t.traffic[kind]
	if traffic == nil {
		if kind = labelIn(t.traffic, kind); t.traffic[kind] == nil {
			t.traffic[kind] = &runs.Traffic{}
		}
		traffic = t.traffic[kind]
	}
	traffic.Frames++
	traffic.Bytes += int64(bytes)
}

func (t *tally) countClose(end wsclient.End) {
	switch end.By {
	case wsclient.ByRoom:
		count(t.closes.ByRoom, strconv.Itoa(end.Code))
	case wsclient.Dropped:
		t.closes.Dropped++
	default:
		count(t.closes.ByPlayer, strconv.Itoa(end.Code))
	}
	if end.Unanswered {
		t.closes.Unanswered++
	}
}

func (t *tally) countUploader(uploader runs.Uploader) {
	if uploader.Bytes > 0 {
		t.uploaders = runs.TopUploaders(t.uploaders, []runs.Uploader{uploader})
	}
}
