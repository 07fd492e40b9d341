package project

import (
	"cmp"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// readConfigs reads every Worker's config, and gives each a place in the runtime's.
func (p *Project) readConfigs(options Options) error {
	sources, err := p.locateAll(options)
	if err != nil {
		return err
	}
	for _, from := range sources {
		c, err := p.readConfig(from, options.Env)
		if err != nil {
			return err
		}
		name := cmp.Or(c.Name, filepath.Base(c.root))
		if twin := p.config.Target(0, name); twin >= 0 {
			return fmt.Errorf(`%s and %s are both the Worker %s; give each config once, with a "name" of its own`,
				p.configs[twin].path, c.path, name)
		}
		p.configs = append(p.configs, c)
		p.config.Workers = append(p.config.Workers, workerd.Worker{Name: name, JSON: map[string]string{}})
	}
	return nil
}

// runs reports whether the Worker that a binding names is one of those given.
func (p *Project) runs(name string) bool { return name != "" && p.config.Target(0, name) >= 0 }

// addAbsent binds a name of a Worker that was not given, and says how to give it.
func (p *Project) addAbsent(c *config, kind, binding, worker string) {
	p.addUnavailable(kind, binding)
	cure := "add a --config for it"
	if path, found := c.findWorker(worker); found {
		cure = "add --config " + path
	}
	if len(p.configs) == 1 {
		cure += " after --config " + c.path
	}
	p.Absent[binding] = worker
	p.warn("%s is bound to the Worker %s, which is not run; %s", binding, worker, cure)
}

// findWorker looks for the config of a Worker below this config's folder, and then below the one above.
func (c *config) findWorker(name string) (path string, found bool) {
	folder := filepath.Dir(c.path)
	for _, path := range slices.Concat(configsBelow(folder, 2), configsBelow(filepath.Join(folder, ".."), 1)) {
		var other settings
		if _, err := decodeFile(path, &other); err != nil {
			continue
		}
		if own, has := other.Env[c.env]; has {
			other.Name = cmp.Or(own.Name, other.Name+"-"+c.env)
		}
		if other.Name == name {
			return path, true
		}
	}
	return "", false
}

var notInFolderName = regexp.MustCompile(`[^\w-]`)

// moduleFolder begins the names of the present Worker's modules, so that a stack tells whose code it is in.
func (p *Project) moduleFolder() string {
	if len(p.Bundles) == 0 {
		return ""
	}
	return notInFolderName.ReplaceAllString(p.worker.Name, "_") + "/"
}

// linkWorkers checks that every class and entrypoint that a binding names is exported by its Worker.
func (p *Project) linkWorkers() error {
	for from, c := range p.configs {
		for _, namespace := range p.config.Workers[from].Namespaces {
			if namespace.Worker == "" {
				continue
			}
			to := p.config.Target(from, namespace.Worker)
			if !slices.Contains(p.Bundles[to].exports, namespace.Class) {
				return p.notExported(c, to, "Durable Object class", namespace.Class)
			}
			isClass := func(class workerd.Namespace) bool { return class.Class == namespace.Class }
			if !slices.ContainsFunc(p.config.Workers[to].Classes(), isClass) {
				return c.errorAt(namespace.Class, "the Worker %s has no class %s; add it to the migrations of %s",
					namespace.Worker, namespace.Class, p.configs[to].path)
			}
		}
		for _, binding := range p.config.Workers[from].Bindings {
			if binding.Kind != workerd.Service || binding.Export == "" {
				continue
			}
			if to := p.config.Target(from, binding.Worker); !slices.Contains(p.Bundles[to].exports, binding.Export) {
				return p.notExported(c, to, "entrypoint", binding.Export)
			}
		}
	}
	if len(p.WorkersWithClasses()) == 0 {
		p.warn("%s declares no Durable Object class, so there are no rooms to meter", p.configs[0].path)
	}
	return nil
}

// WorkersWithClasses returns the indexes of the Workers that export Durable Object classes.
func (p *Project) WorkersWithClasses() []int {
	var indexes []int
	for i, worker := range p.config.Workers {
		if len(worker.Classes()) > 0 {
			indexes = append(indexes, i)
		}
	}
	return indexes
}

// notExported is the error for a config that names what the Worker at an index does not export.
func (p *Project) notExported(c *config, worker int, what, name string) error {
	named := slices.DeleteFunc(slices.Clone(p.Bundles[worker].exports), func(e string) bool { return e == "default" })
	advice := "export it from there"
	if len(named) > 0 {
		advice = suggest.Hint(name, named)
	}
	main := p.configs[worker].Main
	if p.configs[worker] != c {
		main = p.configs[worker].file(main)
	}
	return c.errorAt(name, "%s does not export the %s %s; %s", main, what, name, advice)
}
