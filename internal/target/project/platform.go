package project

import (
	"cmp"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

type bucket struct {
	Binding string
	Name    string `json:"bucket_name" toml:"bucket_name"`
}

type dataset struct{ Binding string }

// addPlatform binds what Cloudflare's simulators play, and notes the events that they send.
func (p *Project) addPlatform(c *config) error {
	for _, namespace := range c.KVNamespaces {
		if namespace.Binding == "" {
			return c.errorAt("kv_namespaces", "each of kv_namespaces needs a binding")
		}
		p.simulate(workerd.Binding{Name: namespace.Binding, Kind: workerd.KV, ID: namespace.ID})
		p.noteStandIn("KV %s (empty)", namespace.Binding)
	}
	for _, bucket := range c.Buckets {
		if bucket.Binding == "" {
			return c.errorAt("r2_buckets", "each of r2_buckets needs a binding")
		}
		p.simulate(workerd.Binding{Name: bucket.Binding, Kind: workerd.R2, ID: bucket.Name})
		p.noteStandIn("R2 %s (empty)", bucket.Binding)
	}
	for _, dataset := range c.Datasets {
		if dataset.Binding == "" {
			return c.errorAt("analytics_engine_datasets", "each of analytics_engine_datasets needs a binding")
		}
		p.simulate(workerd.Binding{Name: dataset.Binding, Kind: workerd.AnalyticsEngine})
		p.noteStandIn("Analytics Engine %s (keeps nothing)", dataset.Binding)
	}
	p.addCrons(c)
	return cmp.Or(p.addDatabases(c), p.addProducers(c), p.addConsumers(c))
}

// simulate binds a simulator. A binding whose config gives no ID goes by its name, as in wrangler.
func (p *Project) simulate(binding workerd.Binding) {
	binding.ID = cmp.Or(binding.ID, binding.Name)
	p.platform().Use(binding.Kind)
	p.worker.Bindings = append(p.worker.Bindings, binding)
}

func (p *Project) platform() *workerd.Platform { return &p.config.Platform }
