package workerd

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// ModuleKind says how a module's source is to be read.
type ModuleKind int

// The kinds of module.
const (
	ESModule ModuleKind = iota
	CommonJS
	Text
	Data
	Wasm
	JSON
)

// Module is one file of a Worker.
type Module struct {
	Name   string
	Kind   ModuleKind
	Source []byte
}

// Namespace is a Durable Object class that a Worker's main module exports.
type Namespace struct {
	// Binding is its name in env, and may be empty.
	Binding string
	Class   string
	// Worker names the Worker that exports the class, and is empty for the one that has the binding.
	Worker string
	// KeyValue selects the older storage backend in place of SQLite.
	KeyValue bool
}

// Worker is one Worker, which runs in an isolate of its own.
type Worker struct {
	// Name is what other Workers' bindings call it. A Worker that runs alone needs none.
	Name string
	// Modules holds the Worker's code. The first is the main module.
	Modules            []Module
	CompatibilityDate  string
	CompatibilityFlags []string
	Namespaces         []Namespace
	// Text holds text bindings. They pass through the environment and are never
	// written to a file, so they may be secrets.
	Text map[string]string
	// JSON holds bindings whose values are JSON text.
	JSON map[string]string
	// Bindings holds the bindings that are neither values nor namespaces.
	Bindings []Binding
	// Assets stands before the Worker, and may be nil.
	Assets *Assets
	// Entry is the export that requests to URL reach, and empty for the default one.
	Entry string
	// Entrypoints are named exports that each get a loopback socket of their own.
	Entrypoints []string
}

// Config describes some Workers and how to run them.
type Config struct {
	// Workers holds at least one. Requests to URL go to the first.
	Workers []Worker
	// Edge stands before the first Worker and its assets, and may be nil.
	Edge *Edge
	// Platform is what the Workers share: databases, queues and the like. It needs an Edge, or else must be empty.
	Platform Platform
	// AllowOutbound lets the Workers make requests, which are otherwise blocked.
	AllowOutbound bool
	Inspector     bool
	// InMemory keeps the storage off the disk, where the system has room for that. Writes then wait for no disk.
	InMemory bool
	// Clock says that each Worker has ClockModules and exports ClockEntrypoint, so that its time can be skipped.
	Clock bool
	// Output receives each line that workerd prints, one call at a time. The
	// Worker stalls if it blocks.
	Output func(line string)
}

func (c Config) validate() error {
	if len(c.Workers) == 0 {
		return errors.New("there is no Worker to run")
	}
	for _, module := range c.allModules() {
		if _, known := moduleFields[module.Kind]; !known {
			return fmt.Errorf("module %q is of unknown kind %d", module.Name, module.Kind)
		}
	}
	for _, worker := range c.Workers {
		if err := cmp.Or(worker.validate(), c.validateBindings(worker)); err != nil {
			return err
		}
	}
	return nil
}

func (w Worker) validate() error {
	if len(w.Modules) == 0 {
		return errors.New("the Worker has no modules")
	}
	if w.CompatibilityDate == "" {
		return errors.New("the Worker has no compatibility date")
	}
	for name, value := range w.Text {
		if strings.ContainsRune(value, 0) {
			return fmt.Errorf("text binding %q holds a NUL character, which cannot be passed to workerd; remove it", name)
		}
	}
	return nil
}

// workerModules returns the modules of the first count Workers.
func (c Config) workerModules(count int) []Module {
	var modules []Module
	for _, worker := range c.Workers[:count] {
		modules = append(modules, worker.Modules...)
	}
	return modules
}

// allModules is in the order of the files' numbers.
func (c Config) allModules() []Module {
	modules := c.workerModules(len(c.Workers))
	if c.Edge == nil {
		return modules
	}
	return slices.Concat(modules, c.Edge.Modules, []Module{c.Edge.Factories})
}

// Classes returns one namespace for each class that the Worker exports, which may have several bindings.
func (w Worker) Classes() []Namespace {
	var classes []Namespace
	for _, namespace := range w.Namespaces {
		seen := slices.ContainsFunc(classes, func(class Namespace) bool { return class.Class == namespace.Class })
		if !seen && namespace.Worker == "" {
			classes = append(classes, namespace)
		}
	}
	return classes
}

// ClassLabel is what a class of one of the Workers is called in results: its name, or "worker/Class" where
// two Workers have classes of that name.
func (c Config) ClassLabel(worker int, class string) string {
	for i, other := range c.Workers {
		if i != worker && slices.ContainsFunc(other.Classes(), func(n Namespace) bool { return n.Class == class }) {
			return c.Workers[worker].Name + "/" + class
		}
	}
	return class
}

// Target returns the index of the Worker that a binding of the Worker at from names, or -1 if there is none.
func (c Config) Target(from int, name string) int {
	if name == "" {
		return from
	}
	return slices.IndexFunc(c.Workers, func(worker Worker) bool { return worker.Name == name })
}

// entrypoint is a named export that has a socket.
type entrypoint struct {
	worker int
	name   string
}

// entrypoints is in the order of the sockets, which follow the first Worker's own.
func (c Config) entrypoints() []entrypoint {
	var all []entrypoint
	for i, worker := range c.Workers {
		for _, name := range worker.Entrypoints {
			all = append(all, entrypoint{i, name})
		}
	}
	return all
}

// socketCount covers the first Worker's own socket, then one for each entrypoint, and last the Platform's.
func (c Config) socketCount() int { return 1 + len(c.entrypoints()) + c.controlSockets() }
