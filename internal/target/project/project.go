// Package project turns a wrangler project into Workers that workerd can run
// under the meter. It follows wrangler's rules without running wrangler, writes
// nothing into the project, and runs none of the project's commands.
package project

import (
	"fmt"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// Options says which project to load, as wrangler's flags would.
type Options struct {
	// Dir is the project's folder. If empty it is that of Config, or else the working one.
	Dir string
	// Config names a config file, from Dir or else from the working folder. It may be empty.
	Config string
	// OtherConfigs names, in the same way, the configs of Workers that run behind the first.
	OtherConfigs []string
	// Env names an environment of the configs. If empty it is that of CLOUDFLARE_ENV, if any.
	Env string
	// Vars and Defines take the place of the project's own of the same name, in every Worker.
	Vars, Defines map[string]string
	AllowOutbound bool
}

// Project is one or more Workers that are bundled and ready to start.
type Project struct {
	// Name is the first Worker's.
	Name string
	// StandIns lists the bindings that are played locally, such as "KV SESSIONS (empty)".
	StandIns []string
	// Unavailable lists the bindings that throw when used, such as "AI MODEL".
	Unavailable []string
	// Unmetered names what the configs switch on that has a price and no meter, such as "traces".
	Unmetered []string
	// Absent has the Worker that each of those is bound to, where it lacks only a config.
	Absent   map[string]string
	Warnings []string
	// Vars holds the text variables and secrets as the Workers see them. Of two with one name it has the first.
	Vars map[string]string
	// Secrets holds the values that did not come from the config, longest first, for redaction.
	Secrets []string
	// CPULimit is the most that Cloudflare allows one event, in any of the Workers.
	CPULimit time.Duration
	// Bundles holds each Worker's code.
	Bundles []*Bundle

	// migrated holds, by D1 database, the names of the migrations that it gets.
	migrated map[string][]string

	// configs, metering, Bundles and config.Workers are in the same order.
	configs  []*config
	metering []meter.Settings
	config   workerd.Config
	// worker is the one of config.Workers that is being loaded.
	worker *workerd.Worker
}

// Load reads and bundles a project. It starts no process.
func Load(options Options) (*Project, error) {
	p := &Project{config: workerd.Config{AllowOutbound: options.AllowOutbound, Edge: edge()}}
	p.Vars = map[string]string{}
	p.Absent = map[string]string{}
	// A binding may name any of the Workers, so all are read before one is loaded.
	if err := p.readConfigs(options); err != nil {
		return nil, err
	}
	p.Name = p.config.Workers[0].Name
	for i, c := range p.configs {
		p.worker = &p.config.Workers[i]
		if err := p.loadWorker(c, options); err != nil {
			return nil, err
		}
	}
	if err := p.linkWorkers(); err != nil {
		return nil, err
	}
	return p, nil
}

func (p *Project) loadWorker(c *config, options Options) error {
	for _, step := range []func(*config) error{
		p.setCompatibility,
		p.addClasses,
		p.addBindings,
		p.addLogs,
		p.addCPULimit,
		func(c *config) error { return p.addVariables(c, options.Vars) },
		func(c *config) error { return p.addCode(c, options.Defines) },
	} {
		if err := step(c); err != nil {
			return err
		}
	}
	return nil
}

// Variables yields the text variables and secrets of every Worker.
func (p *Project) Variables(yield func(name, value string) bool) {
	for _, worker := range p.config.Workers {
		for name, value := range worker.Text {
			if !yield(name, value) {
				return
			}
		}
	}
}

// Config is ready for workerd.Start and then meter.Watch: the meter is already
// in it. The caller may set Output and Inspector, and must change nothing else.
func (p *Project) Config() workerd.Config { return meter.Wrap(p.config, p.metering...) }

// AttributingConfig is Config with a meter that keeps entries.
func (p *Project) AttributingConfig() workerd.Config {
	metering := slices.Clone(p.metering)
	for i := range metering {
		metering[i].Attribute = true
	}
	return meter.Wrap(p.config, metering...)
}

func (p *Project) warn(format string, args ...any) {
	p.Warnings = append(p.Warnings, fmt.Sprintf(format, args...))
}
