// Package project turns a wrangler project into a Worker that workerd can run
// under the meter. It follows wrangler's rules without running wrangler, writes
// nothing into the project, and runs none of the project's commands.
package project

import (
	"fmt"
	"path/filepath"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// Options says which project to load, as wrangler's flags would.
type Options struct {
	// Dir is the project's folder. If empty it is that of Config, or else the working one.
	Dir string
	// Config names a config file, from Dir or else from the working folder. It may be empty.
	Config string
	// Env names an environment of the config, and may be empty.
	Env string
	// Vars and Defines take the place of the project's own of the same name.
	Vars, Defines map[string]string
	AllowOutbound bool
}

// Project is a Worker that is bundled and ready to start.
type Project struct {
	Name string
	// StandIns lists the bindings that are played locally, such as "KV SESSIONS (empty)".
	StandIns []string
	// Unavailable lists the bindings that throw when used, such as "AI MODEL".
	Unavailable []string
	Warnings    []string
	// Vars holds the text variables and secrets as the Worker sees them.
	Vars map[string]string
	// Secrets holds the values that did not come from the config, longest first, for redaction.
	Secrets []string
	// BundleName is the bundle's module name, as it shows in profiles and stacks.
	BundleName string
	// SourceMap is the bundle's. Its sources are relative to Options.Dir.
	SourceMap []byte

	// migrated holds, by D1 database, the names of the migrations that it gets.
	migrated map[string][]string

	config workerd.Config
	// worker is the one of config.Workers that is being loaded.
	worker *workerd.Worker
}

// Load reads and bundles a project. It starts no process.
func Load(options Options) (*Project, error) {
	source, err := locate(options)
	if err != nil {
		return nil, err
	}
	p := &Project{config: workerd.Config{AllowOutbound: options.AllowOutbound, Edge: edge()}}
	p.config.Workers = []workerd.Worker{{JSON: map[string]string{}}}
	p.worker = &p.config.Workers[0]
	chosen, err := p.readConfig(source, options.Env)
	if err != nil {
		return nil, err
	}
	p.Name = chosen.Name
	if p.Name == "" {
		p.Name = filepath.Base(source.root)
	}
	for _, step := range []func(*config) error{
		p.setCompatibility,
		p.addClasses,
		p.addBindings,
		func(c *config) error { return p.addVariables(c, options.Vars) },
		func(c *config) error { return p.addCode(c, options.Defines) },
	} {
		if err := step(chosen); err != nil {
			return nil, err
		}
	}
	return p, nil
}

// Config is ready for workerd.Start and then meter.Watch: the meter is already
// in it. The caller may set Output and Inspector, and must change nothing else.
func (p *Project) Config() workerd.Config { return meter.Wrap(p.config) }

func (p *Project) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
