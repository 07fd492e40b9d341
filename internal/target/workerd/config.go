package workerd

import (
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

// Namespace is a Durable Object class that the main module exports.
type Namespace struct {
	// Binding is its name in env, and may be empty.
	Binding string
	Class   string
	// KeyValue selects the older storage backend in place of SQLite.
	KeyValue bool
}

// Config describes a Worker and how to run it.
type Config struct {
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
	// Edge and Assets stand before the Worker, in that order. Either may be nil.
	Edge   *Edge
	Assets *Assets
	// Entry is the export that requests to URL reach, and empty for the default one.
	Entry string
	// Entrypoints are named exports that each get a loopback socket of their own.
	Entrypoints []string
	// AllowOutbound lets the Worker make requests, which are otherwise blocked.
	AllowOutbound bool
	Inspector     bool
	// Output receives each line that workerd prints, one call at a time. The
	// Worker stalls if it blocks.
	Output func(line string)
}

func (c Config) validate() error {
	if len(c.Modules) == 0 {
		return errors.New("the Worker has no modules")
	}
	if c.CompatibilityDate == "" {
		return errors.New("the Worker has no compatibility date")
	}
	for _, module := range c.allModules() {
		if _, known := moduleFields[module.Kind]; !known {
			return fmt.Errorf("module %q is of unknown kind %d", module.Name, module.Kind)
		}
	}
	for name, value := range c.Text {
		if strings.ContainsRune(value, 0) {
			return fmt.Errorf("text binding %q holds a NUL character, which cannot be passed to workerd; remove it", name)
		}
	}
	return c.validateBindings()
}

// allModules is in the order of the files' numbers.
func (c Config) allModules() []Module {
	if c.Edge == nil {
		return c.Modules
	}
	return slices.Concat(c.Modules, c.Edge.Modules, []Module{c.Edge.Factories})
}

// classes returns one namespace for each class, which may have several bindings.
func (c Config) classes() []Namespace {
	var classes []Namespace
	for _, namespace := range c.Namespaces {
		if !slices.ContainsFunc(classes, func(seen Namespace) bool { return seen.Class == namespace.Class }) {
			classes = append(classes, namespace)
		}
	}
	return classes
}

// socketCount covers the Worker's own socket, then one for each entrypoint.
func (c Config) socketCount() int { return 1 + len(c.Entrypoints) }
