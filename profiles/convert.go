package profiles

import (
	"fmt"
	"strings"
	"time"

	"github.com/go-sourcemap/sourcemap"
	"github.com/google/pprof/profile"
)

const (
	// meterFiles begins the name of each module of Roomscope's own, and meterMark the name of each of their functions.
	meterFiles = "roomscope-meter"
	meterMark  = "[meter] "
)

// MapSources points the frames of a bundle at the files and lines that it was made from.
// Names stay as V8 gave them: the name nearest in a source map is often a neighbour's.
func (v *V8) MapSources(bundle string, sourceMap []byte) error {
	consumer, err := sourcemap.Parse("", sourceMap)
	if err != nil {
		return fmt.Errorf("source map: %w", err)
	}
	for _, node := range v.order {
		frame := &node.CallFrame
		if frame.URL != bundle && !strings.HasSuffix(frame.URL, "/"+bundle) {
			continue
		}
		if file, _, line, column, found := consumer.Source(frame.LineNumber+1, frame.ColumnNumber); found && file != "" {
			frame.URL, frame.LineNumber, frame.ColumnNumber = file, line-1, column
		}
	}
	return nil
}

// Profile converts to pprof, without idle time.
func (v *V8) Profile() *profile.Profile {
	return v.convert(v.length, func(node *v8Node) int64 { return node.HitCount })
}

// Between is Profile for the samples taken between two times from the start.
func (v *V8) Between(from, to time.Duration) *profile.Profile {
	counts := map[int]int64{}
	for i, at := range v.at {
		if at >= from && at < to {
			counts[v.samples[i]]++
		}
	}
	return v.convert(to-from, func(node *v8Node) int64 { return counts[node.ID] })
}

func (v *V8) convert(length time.Duration, count func(*v8Node) int64) *profile.Profile {
	cpu := &profile.ValueType{Type: "cpu", Unit: "nanoseconds"}
	p := &profile.Profile{
		SampleType: []*profile.ValueType{{Type: "samples", Unit: "count"}, cpu}, PeriodType: cpu, Period: int64(v.interval), DurationNanos: int64(length),
		// Marked as symbolised, so that pprof looks for no binary.
		Mapping: []*profile.Mapping{{ID: 1, HasFunctions: true, HasFilenames: true, HasLineNumbers: true, HasInlineFrames: true}},
	}
	if v.heap {
		p.SampleType = []*profile.ValueType{{Type: "space", Unit: "bytes"}}
		p.PeriodType = &profile.ValueType{Type: "space", Unit: "bytes"}
		p.Period = 1
	}
	locations := map[callFrame]*profile.Location{}
	for _, node := range v.order {
		hits := count(node)
		if hits <= 0 || !isWork(node) {
			continue
		}
		sample := &profile.Sample{Value: []int64{hits, hits * p.Period}[:len(p.SampleType)]}
		for frame := node; frame != nil && isWork(frame); frame = frame.parent {
			if locations[frame.CallFrame] == nil {
				locations[frame.CallFrame] = addLocation(p, frame.CallFrame)
			}
			sample.Location = append(sample.Location, locations[frame.CallFrame])
		}
		p.Sample = append(p.Sample, sample)
	}
	return p
}

func addLocation(p *profile.Profile, frame callFrame) *profile.Location {
	id, line := uint64(len(p.Location)+1), int64(max(0, frame.LineNumber+1))
	if frame.URL == "" {
		line = 0
	}
	function := &profile.Function{ID: id, Name: nameOf(frame), Filename: frame.URL, StartLine: line}
	location := &profile.Location{ID: id, Mapping: p.Mapping[0], Line: []profile.Line{{Function: function, Line: line}}}
	p.Function, p.Location = append(p.Function, function), append(p.Location, location)
	return location
}

func nameOf(frame callFrame) string {
	name := frame.FunctionName
	switch {
	case name == "" && frame.URL == "":
		name = "(native)"
	case name == "":
		name = fmt.Sprintf("(anonymous) %s:%d:%d", frame.URL, frame.LineNumber+1, frame.ColumnNumber+1)
	}
	if strings.Contains(frame.URL, meterFiles) {
		return meterMark + name
	}
	return name
}
