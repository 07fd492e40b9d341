package project

import (
	"maps"
	"slices"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// backend is where a Durable Object class keeps its storage, which sets its prices.
type backend int

const (
	unstated backend = iota
	sqlite
	keyValue
)

func (p *Project) addClasses(c *config) error {
	backends, err := c.declaredClasses()
	if err != nil {
		return err
	}
	bound := map[string]bool{}
	for _, binding := range c.DurableObjects.Bindings {
		switch {
		case binding.Name == "" || binding.ClassName == "":
			return c.errorAt("durable_objects", "each of durable_objects.bindings needs a name and a class_name")
		case binding.ScriptName != "" && !p.runs(binding.ScriptName):
			p.addAbsent(c, "Durable Object", binding.Name, binding.ScriptName)
		case binding.ScriptName != "" && binding.ScriptName != p.worker.Name:
			p.worker.Namespaces = append(p.worker.Namespaces,
				workerd.Namespace{Binding: binding.Name, Class: binding.ClassName, Worker: binding.ScriptName})
		default:
			class := binding.ClassName
			bound[class] = true
			if _, declared := backends[class]; !declared {
				backends[class] = unstated
			}
			p.worker.Namespaces = append(p.worker.Namespaces,
				workerd.Namespace{Binding: binding.Name, Class: class, KeyValue: backends[class] == keyValue})
		}
	}
	for _, class := range slices.Sorted(maps.Keys(backends)) {
		if backends[class] == unstated {
			p.warn("no migration or export says what storage the class %s has, so it is run and priced with SQLite", class)
		}
		if !bound[class] {
			p.worker.Namespaces = append(p.worker.Namespaces, workerd.Namespace{Class: class, KeyValue: backends[class] == keyValue})
		}
	}
	return nil
}

// declaredClasses returns the classes that live once every migration has run.
func (c *config) declaredClasses() (map[string]backend, error) {
	backends := map[string]backend{}
	for _, step := range c.Migrations {
		step.apply(backends)
	}
	for class, export := range c.Exports {
		if export.Type != "durable-object" || slices.Contains([]string{"deleted", "renamed", "transferred"}, export.State) {
			continue
		}
		switch export.Storage {
		case "sqlite":
			backends[class] = sqlite
		case "legacy-kv":
			backends[class] = keyValue
		default:
			return nil, c.errorAt("exports", `the export %s needs "storage", either "sqlite" or "legacy-kv"`, class)
		}
	}
	return backends, nil
}

func (m migration) apply(backends map[string]backend) {
	for _, class := range m.DeletedClasses {
		delete(backends, class)
	}
	for _, rename := range m.RenamedClasses {
		storage := backends[rename.From]
		delete(backends, rename.From)
		backends[rename.To] = storage
	}
	for _, transfer := range m.TransferredClasses {
		backends[transfer.To] = unstated
	}
	for _, class := range m.NewClasses {
		backends[class] = keyValue
	}
	for _, class := range m.NewSQLiteClasses {
		backends[class] = sqlite
	}
}

// checkClasses drops a class that only an old migration still names.
func (p *Project) checkClasses(c *config, exports []string) error {
	var kept []workerd.Namespace
	for _, namespace := range p.worker.Namespaces {
		switch {
		case namespace.Worker != "" || slices.Contains(exports, namespace.Class):
			kept = append(kept, namespace)
		case namespace.Binding == "":
			p.warn("%s does not export the class %s, which is left out", c.Main, namespace.Class)
		default:
			return p.notExported(c, len(p.Bundles)-1, "Durable Object class", namespace.Class)
		}
	}
	p.worker.Namespaces = kept
	return nil
}
