package swarm

import (
	"maps"
	"strconv"
	"strings"

	"github.com/roomscope/roomscope/internal/swarm/wsclient"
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
	matchMs
	relayMs
	ticksPerSecond
	framesPerSecond
	sentKBPerSecond
	wireKBPerSecond
	histogramCount
)

// tally is what one group's players on one loop have seen.
type tally struct {
	joins       runs.Joins
	commands    runs.Commands
	closes      runs.Closes
	relay       runs.Relay
	redact      func(string) string
	hasBots     bool
	botFaults   map[string]int64
	frames      int64
	askedTicks  float64
	askedFrames float64
	traffic     map[string]*runs.Traffic
	uploaders   []runs.Uploader
	histograms  [histogramCount]runs.Histogram
	// copies holds the last copy of each histogram, which clone reuses if nothing has been recorded since.
	copies [histogramCount]runs.Histogram
}

func newTally(redact func(string) string) *tally {
	return &tally{
		redact: redact, botFaults: map[string]int64{},
		joins:    runs.Joins{Refusals: map[string]int64{}},
		commands: runs.Commands{Rejections: map[string]int64{}, Errors: map[string]int64{}},
		closes: runs.Closes{
			ByPlayer: map[string]int64{}, ByRoom: map[string]int64{},
			CutOff: map[string]int64{}, SentAway: map[string]int64{},
		},
		traffic: map[string]*runs.Traffic{},
	}
}

func (t *tally) clone() *tally {
	clone := *t
	clone.joins.Refusals = maps.Clone(t.joins.Refusals)
	clone.commands.Rejections = maps.Clone(t.commands.Rejections)
	clone.closes.ByPlayer, clone.closes.ByRoom = maps.Clone(t.closes.ByPlayer), maps.Clone(t.closes.ByRoom)
	clone.commands.Errors = maps.Clone(t.commands.Errors)
	clone.closes.CutOff = maps.Clone(t.closes.CutOff)
	clone.closes.SentAway = maps.Clone(t.closes.SentAway)
	clone.botFaults = maps.Clone(t.botFaults)
	clone.traffic = map[string]*runs.Traffic{}
	for kind, traffic := range t.traffic {
		clone.traffic[kind] = new(*traffic)
	}
	for i := range t.histograms {
		if t.copies[i].Count() != t.histograms[i].Count() {
			t.copies[i] = *t.histograms[i].Clone()
		}
	}
	clone.histograms = t.copies
	return &clone
}

func (t *tally) play() runs.Play {
	h := &t.histograms
	traffic := map[string]runs.Traffic{}
	for kind, amount := range t.traffic {
		traffic[kind] = *amount
	}
	var relay *runs.Relay
	if t.relay != (runs.Relay{}) {
		relay = new(t.relay)
		relay.Missing = relay.Expected - relay.Delivered
		relay.DelayMs = h[relayMs].Distribution()
	}
	return runs.Play{
		Bots: t.hasBots, BotFaults: t.botFaults,
		Relay: relay, MatchMs: h[matchMs].Distribution(),
		Joins:  t.joins,
		JoinMs: h[joinMs].Distribution(),
		JoinStageMs: runs.JoinStages{
			Connect: h[connectMs].Distribution(), TLS: h[tlsMs].Distribution(),
			Upgrade: h[upgradeMs].Distribution(), Welcome: h[welcomeMs].Distribution(),
		},
		TicksPerSecond:  h[ticksPerSecond].Pace(t.askedTicks),
		FramesPerSecond: h[framesPerSecond].Pace(t.askedFrames),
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

func labelIn[V any](counts map[string]V, label string, longest int) string {
	if runes := []rune(label); len(runes) > longest {
		label = string(runes[:longest]) + "…"
	}
	if _, known := counts[label]; !known && len(counts) >= maxLabels {
		return otherLabel
	}
	return label
}

func (t *tally) count(counts map[string]int64, label string) {
	t.countUpTo(maxLabelLength, counts, label)
}

func (t *tally) countUpTo(longest int, counts map[string]int64, label string) {
	if _, known := counts[label]; !known {
		label = labelIn(counts, t.redact(label), longest)
	}
	counts[label]++
}

func (t *tally) countTraffic(kind string, bytes int) {
	traffic := t.traffic[kind]
	if traffic == nil {
		if len(t.traffic) >= maxLabels {
			kind = otherLabel
		} else {
			// The kind may share the bytes of its message.
			kind = labelIn(t.traffic, t.redact(strings.Clone(kind)), maxLabelLength)
		}
		if t.traffic[kind] == nil {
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
		t.count(t.closes.ByRoom, strconv.Itoa(end.Code))
	case wsclient.Dropped:
		t.closes.Dropped++
	default:
		t.count(t.closes.ByPlayer, strconv.Itoa(end.Code))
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
