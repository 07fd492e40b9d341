package runs

import (
	"maps"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/estimator"
)

// unmetered has the kinds of binding whose use is in no bill even when they work locally, as a mocked one does.
// Each is the start of a label in Target, with the name of its product.
var unmetered = []struct{ kind, product string }{
	{"AI", "Workers AI"},
	{"Analytics Engine", "Analytics Engine"},
	{"Browser", "Browser Rendering"},
	{"container", "Containers"},
	{"dispatch namespace", "Workers for Platforms"},
	{"Email", "Email"},
	{"Hyperdrive", "the database behind Hyperdrive"},
	{"Images", "Images"},
	{"Pipeline", "Pipelines"},
	{"Vectorize", "Vectorize"},
	{"Worker Loader", "Dynamic Workers"},
	{"Workflow", "Workflows"},
}

func productOf(label string) string {
	for _, known := range unmetered {
		if strings.HasPrefix(label, known.kind+" ") {
			return known.product
		}
	}
	return ""
}

func appendNew(names []string, name string) []string {
	if name == "" || slices.Contains(names, name) {
		return names
	}
	return append(names, name)
}

// notPriced names the project's bindings and settings whose use the meter does not count.
func (t Target) notPriced() (names []string) {
	for _, label := range slices.Concat(t.Unavailable, t.StandIns) {
		names = appendNew(names, productOf(label))
	}
	for _, label := range t.Unavailable {
		if productOf(label) == "" {
			names = appendNew(names, label)
		}
	}
	for _, label := range t.StandIns {
		if binding, mocked := strings.CutSuffix(label, " (mocked)"); mocked && productOf(label) == "" {
			names = appendNew(names, binding)
		}
		// This is the first release's stand-in, which counted nothing.
		if strings.HasPrefix(label, "KV ") && strings.HasSuffix(label, "(empty, in memory)") {
			names = appendNew(names, "Workers KV")
		}
	}
	return append(names, t.Unmetered...)
}

// hostsCalled names the outside APIs whose calls were mocked or blocked. A mocked binding is among the target's.
func (w *Worker) hostsCalled() (names []string) {
	if w == nil {
		return nil
	}
	for _, calls := range []map[string]int64{w.Mocked, w.Blocked} {
		for _, address := range slices.Sorted(maps.Keys(calls)) {
			if calls[address] > 0 && strings.ContainsAny(address, ":*") {
				names = appendNew(names, callsTo(address))
			}
		}
	}
	return names
}

// unanswered lists the origins that were blocked and the bindings that threw.
func (w *Worker) unanswered() []string {
	if w == nil {
		return nil
	}
	return slices.Concat(slices.Sorted(maps.Keys(w.Blocked)), slices.Sorted(maps.Keys(w.Unavailable)))
}

// callsTo names an outside API by the host in an address, or in a pattern for one.
func callsTo(address string) string {
	if _, rest, found := strings.Cut(address, "://"); found {
		address = rest
	}
	if end := strings.IndexAny(address, "/?#"); end >= 0 {
		address = address[:end]
	}
	host := address[strings.LastIndex(address, "@")+1:]
	if strings.Trim(host, "*") == "" {
		return "calls to outside APIs"
	}
	return "calls to " + strings.TrimSuffix(host, "*")
}

// NotPriced names what the project uses that is not in the costs of one of the run's results.
func (r *Run) NotPriced(result Result) []string {
	names := slices.Concat(r.Target.notPriced(), result.Worker.hostsCalled(), r.notCounted(result))
	if r.Target.Kind == "project" && result.predates(estimator.MeterLogs) {
		names = append(names, "any logs, which this run did not count")
	}
	switch {
	case result.PerMatch != nil:
		return slices.Concat(names, result.unpricedCrons(), result.PerMatch.NotPriced())
	case result.Usage != nil:
		return append(names, result.Usage.NotPriced()...)
	}
	return names
}

// predates reports whether the result's bill was made before there was such a meter.
func (r Result) predates(meter estimator.Meter) bool {
	isMeter := func(line estimator.Line) bool { return line.Meter == meter }
	return r.Estimate != nil && !slices.ContainsFunc(r.Estimate.Lines, isMeter)
}
