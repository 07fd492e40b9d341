package profiles

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/google/pprof/profile"
)

// Summary is where a profile's time, or memory, went.
type Summary struct {
	// Total is in Unit, of the profile's own kind of value.
	Type  string `json:"type"`
	Unit  string `json:"unit"`
	Total int64  `json:"total"`
	// Samples is left out where the profile does not count them.
	Samples int64   `json:"samples,omitempty"`
	Seconds float64 `json:"seconds,omitempty"`
	// Functions are by their own share, the largest first.
	Functions []Function `json:"functions"`
	Kinds     []Kind     `json:"kinds"`
}

// Function is one function's own share (flat), and its share with all that it calls (cum).
type Function struct {
	Name        string  `json:"name"`
	File        string  `json:"file,omitempty"`
	Line        int64   `json:"line,omitempty"`
	Flat        int64   `json:"flat"`
	FlatPercent float64 `json:"flatPercent"`
	Cum         int64   `json:"cum"`
	CumPercent  float64 `json:"cumPercent"`
}

// Kind is the share of one kind of work.
type Kind struct {
	Name    string  `json:"name"`
	Percent float64 `json:"percent"`
}

// valueIndex picks the value that pprof itself shows.
func valueIndex(p *profile.Profile) int {
	index, _ := p.SampleIndexByName("")
	return index
}

// stackOf lists a sample's functions from the innermost, with those that were inlined.
func stackOf(sample *profile.Sample) (stack []*profile.Function) {
	for _, location := range sample.Location {
		for _, line := range location.Line {
			stack = append(stack, named(line.Function, line.Line))
		}
		if len(location.Line) == 0 {
			stack = append(stack, &profile.Function{Name: fmt.Sprintf("(unknown) %#x", location.Address)})
		}
	}
	return stack
}

func named(function *profile.Function, line int64) *profile.Function {
	if function.Name != "" {
		return function
	}
	line = cmp.Or(function.StartLine, line)
	return &profile.Function{Name: fmt.Sprintf("(anonymous) %s:%d", function.Filename, line), Filename: function.Filename, StartLine: line}
}

// Top sums up a profile. As in pprof, functions of one name are one, and recursion counts once.
func Top(p *profile.Profile) Summary {
	index := valueIndex(p)
	summary := Summary{Type: p.SampleType[index].Type, Unit: p.SampleType[index].Unit, Seconds: time.Duration(p.DurationNanos).Seconds()}
	counted := slices.IndexFunc(p.SampleType, func(t *profile.ValueType) bool { return t.Type == "samples" })
	functions := map[string]*Function{}
	kinds := map[string]int64{}
	lastSeenIn := map[string]*profile.Sample{}
	for _, sample := range p.Sample {
		value, stack := sample.Value[index], stackOf(sample)
		summary.Total += value
		if counted >= 0 {
			summary.Samples += sample.Value[counted]
		}
		kinds[kindIn(summary.Unit, stack)] += value
		for depth, frame := range stack {
			function := functions[frame.Name]
			if function == nil {
				function = &Function{Name: frame.Name, File: frame.Filename, Line: frame.StartLine}
				functions[frame.Name] = function
			} else if function.File != frame.Filename {
				function.File, function.Line = "", 0
			}
			if depth == 0 {
				function.Flat += value
			}
			if lastSeenIn[frame.Name] != sample {
				lastSeenIn[frame.Name], function.Cum = sample, function.Cum+value
			}
		}
	}
	if summary.Samples == 0 && summary.Unit == "nanoseconds" && p.Period > 0 {
		summary.Samples = summary.Total / p.Period
	}
	summary.rank(functions, kinds)
	return summary
}

func (s *Summary) rank(functions map[string]*Function, kinds map[string]int64) {
	percent := func(value int64) float64 { return math.Round(1e6*float64(value)/float64(max(1, s.Total))) / 1e4 }
	for function := range maps.Values(functions) {
		if function.Cum != 0 {
			function.FlatPercent = percent(function.Flat)
			function.CumPercent = percent(function.Cum)
			s.Functions = append(s.Functions, *function)
		}
	}
	slices.SortFunc(s.Functions, func(a, b Function) int {
		return cmp.Or(cmp.Compare(b.Flat, a.Flat), cmp.Compare(b.Cum, a.Cum), cmp.Compare(a.Name, b.Name))
	})
	for name, value := range kinds {
		s.Kinds = append(s.Kinds, Kind{name, percent(value)})
	}
	slices.SortFunc(s.Kinds, func(a, b Kind) int { return cmp.Or(cmp.Compare(b.Percent, a.Percent), cmp.Compare(a.Name, b.Name)) })
}

var (
	serialising = regexp.MustCompile(`(?i)serial|stringify|^parse$|encode|decode|toJSON|^(un)?pack|structuredClone|textFrame`)
	// Only the runtime's own functions are taken for storage: a game's get or list is just as likely a Map's.
	nativeStorage = regexp.MustCompile(`^(exec|get|put|delete|deleteAll|list|toArray|one|raw|sync|transaction|transactionSync|[gs]etAlarm|deleteAlarm)$`)
	// The Workers API goes by name, because the language's own functions, such as sort, are native too and do the game's work.
	nativeAPI = regexp.MustCompile(`^(fetch|Request|Response|Headers|URL|WebSocketPair|text|json|arrayBuffer|accept|acceptWebSocket|getWebSockets|getByName|idFromName)$`)
)

// Cents is the unit of a profile of a bill. The outermost frame of each of its stacks is a meter.
const Cents = "cents"

// kindIn is the meter of a cost, and otherwise the kind of work.
func kindIn(unit string, stack []*profile.Function) string {
	if unit == Cents && len(stack) > 0 {
		return stack[len(stack)-1].Name
	}
	return kindOf(stack)
}

// kindOf says what kind of work a sample is, by the names on its stack, the innermost first.
func kindOf(stack []*profile.Function) string {
	for depth, frame := range stack {
		native := frame.Filename == ""
		switch name := frame.Name; {
		case name == "(garbage collector)":
			return "garbage collection"
		case depth == 0 && strings.HasPrefix(name, meterMark):
			return "meter"
		case depth == 0 && native && name == "run" && len(stack) > 1 && strings.HasPrefix(stack[1].Name, meterMark):
			return "meter"
		case depth == 0 && native && nativeAPI.MatchString(name):
			return "runtime"
		case native && (name == "send" || name == "close"):
			return "sending"
		case native && nativeStorage.MatchString(name):
			return "storage"
		case !strings.HasPrefix(name, "(") && serialising.MatchString(name):
			return "serialising"
		}
	}
	if !slices.ContainsFunc(stack, isGames) {
		return "runtime"
	}
	return "game code"
}

func isGames(frame *profile.Function) bool {
	return frame.Filename != "" && !strings.HasPrefix(frame.Name, meterMark)
}

// Culprit is the game's own function that was running, or had called into the
// runtime, in most of a profile. Its percentages are both of that time.
func Culprit(p *profile.Profile) (Function, bool) {
	own := &profile.Profile{SampleType: p.SampleType, DefaultSampleType: p.DefaultSampleType}
	for _, sample := range p.Sample {
		innermost := slices.IndexFunc(sample.Location, func(location *profile.Location) bool {
			return len(location.Line) > 0 && isGames(location.Line[0].Function)
		})
		own.Sample = append(own.Sample, &profile.Sample{Value: sample.Value, Location: sample.Location[max(0, innermost):][:min(1, len(sample.Location))]})
	}
	if functions := Top(own).Functions; len(functions) > 0 {
		return functions[0], true
	}
	return Function{}, false
}
