package project

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// bindingKinds names the keys whose bindings have no stand-in. A key that is
// not here is still found, and goes by its own name.
var bindingKinds = map[string]string{
	"ai": "AI", "browser": "Browser", "dispatch_namespaces": "dispatch namespace", "hyperdrive": "Hyperdrive",
	"images": "Images", "mtls_certificates": "mTLS certificate", "pipelines": "Pipeline",
	"secrets_store_secrets": "Secrets Store", "send_email": "Email", "vectorize": "Vectorize",
	"worker_loaders": "Worker Loader", "workflows": "Workflow",
}

// notSearched lists the keys that are read elsewhere, or that hold no binding of this environment.
var notSearched = []string{
	"alias", "assets", "define", "env", "kv_namespaces", "previews", "services", "unsafe", "vars", "version_metadata",
	"analytics_engine_datasets", "d1_databases", "queues", "r2_buckets",
}

func (p *Project) addBindings(c *config) error {
	if err := cmp.Or(p.addPlatform(c), p.addAssets(c), p.addRateLimits(c)); err != nil {
		return err
	}
	if name := c.VersionMetadata.Binding; name != "" {
		p.worker.JSON[name] = toJSON(map[string]any{
			"id": "00000000-0000-4000-8000-000000000000", "tag": "", "timestamp": time.Now().UTC().Format(time.RFC3339),
		})
		p.noteStandIn("version metadata %s (made up)", name)
	}
	for _, service := range c.Services {
		if p.runs(service.Service) {
			p.bind(service.Binding, workerd.Service, service.Entrypoint, service.Props)
			p.worker.Bindings[len(p.worker.Bindings)-1].Worker = service.Service
		} else {
			p.addAbsent(c, "service", service.Binding, service.Service)
		}
	}
	for _, key := range slices.Sorted(maps.Keys(c.keys)) {
		if !slices.Contains(notSearched, key) {
			for _, name := range bindingNames(key, c.keys[key]) {
				p.addUnavailable(cmp.Or(bindingKinds[key], key), name)
			}
		}
	}
	return nil
}

func bindingNames(key string, value any) []string {
	var names []string
	switch value := value.(type) {
	case []any:
		for _, item := range value {
			names = append(names, bindingNames(key, item)...)
		}
	case map[string]any:
		field := "binding"
		if key == "send_email" {
			field = "name"
		}
		if name, ok := value[field].(string); ok {
			return []string{name}
		}
	}
	return names
}

func (p *Project) addRateLimits(c *config) error {
	limits := c.RateLimits
	for _, binding := range c.Unsafe.Bindings {
		if binding.Type == "ratelimit" {
			limits = append(limits, rateLimit{Name: binding.Name, NamespaceID: binding.NamespaceID, Simple: binding.Simple})
		} else {
			p.addUnavailable(binding.Type, binding.Name)
		}
	}
	for _, limit := range limits {
		if limit.Name == "" || limit.Simple.Limit < 0 || !slices.Contains([]int{10, 60}, limit.Simple.Period) {
			return c.errorAt(cmp.Or(limit.Name, "ratelimits"),
				"a rate limit needs a name, simple.limit and simple.period, which is 10 or 60")
		}
		namespace := limit.Name
		if limit.NamespaceID != nil {
			namespace = fmt.Sprint(limit.NamespaceID)
		}
		props := toJSON(map[string]int{"limit": limit.Simple.Limit, "period": limit.Simple.Period})
		p.simulate(workerd.Binding{Name: limit.Name, Kind: workerd.RateLimit, ID: namespace, Props: props})
		p.noteStandIn("rate limit %s (%d in %d s)", limit.Name, limit.Simple.Limit, limit.Simple.Period)
	}
	return nil
}

func (p *Project) addUnavailable(kind, name string) {
	label := kind + " " + name
	p.bind(name, workerd.Made, "unavailable", map[string]any{"label": label})
	p.Unavailable = append(p.Unavailable, label)
}

func (p *Project) bind(name string, kind workerd.BindingKind, export string, props map[string]any) {
	binding := workerd.Binding{Name: name, Kind: kind, Export: export}
	if props != nil {
		binding.Props = toJSON(props)
	}
	p.worker.Bindings = append(p.worker.Bindings, binding)
}

func (p *Project) noteStandIn(format string, args ...any) {
	p.StandIns = append(p.StandIns, fmt.Sprintf(format, args...))
}

// toJSON gives null for TOML's nan and inf, as JavaScript does.
func toJSON(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		return "null"
	}
	return string(text)
}
