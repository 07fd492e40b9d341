package target

import (
	"context"
	"crypto/rand"

	"github.com/roomscope/roomscope/internal/target/bench"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
	"github.com/roomscope/roomscope/runs"
)

// Bench is the bench Worker on a local workerd.
type Bench struct {
	free
	uncounted
	// Say is told of a download.
	Say func(message string)
	// Fault is one of bench.Faults, or empty.
	Fault string
}

// Describe implements Target.
func (b Bench) Describe() runs.Target { return runs.Target{Kind: "bench", Fault: b.Fault} }

// Open implements Target.
func (b Bench) Open(ctx context.Context, needs Needs) (Site, error) {
	key := rand.Text()
	modules := bench.Modules()
	worker := workerd.Worker{
		Modules:           []workerd.Module{{Name: bench.Main, Source: modules[bench.Main]}},
		CompatibilityDate: bench.CompatibilityDate,
		Text:              map[string]string{bench.KeyBinding: key, bench.FaultBinding: b.Fault},
	}
	delete(modules, bench.Main)
	for name, source := range modules {
		worker.Modules = append(worker.Modules, workerd.Module{Name: name, Source: source})
	}
	for _, namespace := range bench.Namespaces {
		worker.Namespaces = append(worker.Namespaces, workerd.Namespace{Binding: namespace.Binding, Class: namespace.Class})
	}
	config := workerd.Config{Workers: []workerd.Worker{worker}, Inspector: needs.Profile, InMemory: needs.InMemory}
	site, err := startLocal(ctx, meter.Wrap(config, meter.Settings{Attribute: needs.Attribute}), b.Say)
	if err != nil {
		return nil, err
	}
	site.url.RawQuery = "key=" + key
	return site, nil
}
