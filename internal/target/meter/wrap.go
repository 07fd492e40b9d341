// Package meter counts what an unchanged Worker and its Durable Objects use on
// a local workerd, as Cloudflare would bill it. A wrapper module does the
// counting inside the runtime, and is read without a request to any object.
package meter

import (
	"cmp"
	"embed"
	"encoding/json"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// ModulePrefix begins the name of every module that Wrap adds, so that a
// profile can tell the meter's work from the Worker's.
const ModulePrefix = "roomscope-meter"

const (
	drainEntrypoint = "roomscopeMeterDrain"
	// Only requests from outside are billed, so they get an export of their own.
	// Those that come through a service binding reach the default one.
	billedEntrypoint = "roomscopeMeterBilled"
	// identityModule loads before the rest of the meter, which keeps hold of the console.
	identityModule = ModulePrefix + "-identity.js"
)

//go:embed wrapper/*.js
var wrapper embed.FS

// A Worker's module with the name of a built-in one takes its place.
var (
	//go:embed node/timers.js
	nodeTimers []byte
	//go:embed node/promises.js
	nodeTimerPromises []byte
)

// Wrap returns config with the meter around each Worker's main module, which must
// be an ES module, and around every class that it exports. config is not changed.
// settings go by the Worker's index, and one that has none has no logs and no mocks.
func Wrap(config workerd.Config, settings ...Settings) workerd.Config {
	wrapped := config
	wrapped.Workers = nil
	wrapped.Clock = true
	for index := range config.Workers {
		wrapped.Workers = append(wrapped.Workers, wrapWorker(config, index))
	}
	for index, own := range settings {
		modules := wrapped.Workers[index].Modules
		if at := slices.IndexFunc(modules, func(m workerd.Module) bool { return m.Name == settingsModule }); at >= 0 {
			modules[at] = own.module()
		}
	}
	return wrapped
}

func wrapWorker(config workerd.Config, index int) workerd.Worker {
	worker := config.Workers[index]
	if len(worker.Modules) == 0 {
		return worker // workerd.Start says what is wrong with it.
	}
	entry := workerd.Module{Name: ModulePrefix + ".js", Source: entrySource(config, index)}
	worker.Modules = slices.Concat([]workerd.Module{entry}, worker.Modules, wrapperModules())
	if len(config.Workers) > 1 {
		identity := fmt.Appendf(nil, `import { identify } from "./%s/several.js"; identify(%d, %s);`,
			ModulePrefix, index, jsString(worker.Name))
		worker.Modules = append(worker.Modules, workerd.Module{Name: identityModule, Source: identity})
	}
	worker.Entrypoints = slices.Concat(worker.Entrypoints, []string{drainEntrypoint})
	if index == 0 {
		worker.Entry = billedEntrypoint
	}
	otherFlags := slices.DeleteFunc(slices.Clone(worker.CompatibilityFlags), func(flag string) bool {
		needed := strings.TrimPrefix(flag, "no_")
		return needed == "nodejs_als" || needed == workerd.ClockFlag
	})
	worker.CompatibilityFlags = append(otherFlags, "nodejs_als")
	if worker.CompatibilityDate < workerd.ClockFlagDate {
		worker.CompatibilityFlags = append(worker.CompatibilityFlags, workerd.ClockFlag)
	}
	return worker
}

func wrapperModules() []workerd.Module {
	// Reading embedded files cannot fail.
	names, _ := fs.Glob(wrapper, "wrapper/*.js")
	modules := make([]workerd.Module, len(names))
	for i, name := range names {
		source, _ := wrapper.ReadFile(name)
		modules[i] = workerd.Module{Name: ModulePrefix + "/" + path.Base(name), Source: source}
	}
	for _, module := range workerd.ClockModules() {
		module.Name = ModulePrefix + "/" + module.Name
		modules = append(modules, module)
	}
	return append(modules,
		workerd.Module{Name: "node:timers", Source: nodeTimers},
		workerd.Module{Name: "node:timers/promises", Source: nodeTimerPromises})
}

// entrySource re-exports the main module. A name that the entry module exports
// itself takes the place of the one from `export *`.
func entrySource(config workerd.Config, index int) []byte {
	worker := config.Workers[index]
	var source strings.Builder
	if len(config.Workers) > 1 {
		fmt.Fprintf(&source, "import %s;\n", jsString("./"+identityModule))
	}
	fmt.Fprintf(&source, `import { clock, drain, logEntrypoints, meterClass, meterWorker, watchWorker } from "./%s/index.js";
import * as main from %[2]s;
export * from %[2]s;
export { drain as %s };
export const %s = meterWorker(main[%s]);
export default watchWorker(main.default);
`, ModulePrefix, jsString("./"+worker.Modules[0].Name), drainEntrypoint, billedEntrypoint,
		jsString(cmp.Or(worker.Entry, "default")))

	fmt.Fprintf(&source, "export { clock as %s };\n", workerd.ClockEntrypoint)
	source.WriteString("logEntrypoints(main);\n")
	for i, namespace := range worker.Classes() {
		backend := "sqlite"
		if namespace.KeyValue {
			backend = "key-value"
		}
		fmt.Fprintf(&source, "const class%[1]d = meterClass(%[4]s, main[%[2]s], %[3]q);\nexport { class%[1]d as %[2]s };\n",
			i, jsString(namespace.Class), backend, jsString(config.ClassLabel(index, namespace.Class)))
	}
	for i, name := range boundEntrypoints(config, index) {
		fmt.Fprintf(&source, "const entrypoint%[1]d = watchWorker(main[%[2]s]);\nexport { entrypoint%[1]d as %[2]s };\n",
			i, jsString(name))
	}
	return []byte(source.String())
}

// boundEntrypoints lists the named exports of a Worker that service bindings reach.
func boundEntrypoints(config workerd.Config, index int) []string {
	var names []string
	for from, worker := range config.Workers {
		for _, binding := range worker.Bindings {
			named := binding.Export != "" && binding.Export != "default"
			if binding.Kind == workerd.Service && named && config.Target(from, binding.Worker) == index {
				names = append(names, binding.Export)
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func jsString(text string) []byte {
	quoted, _ := json.Marshal(text) // A string always encodes.
	return quoted
}
