package workerd

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const (
	configFile      = "config.capnp"
	storageFolder   = "storage"
	responsesFolder = "cache"
	emptyFolder     = "empty"
)

var moduleFields = map[ModuleKind]string{
	ESModule: "esModule", CommonJS: "commonJsModule", Text: "text", Data: "data", Wasm: "wasm", JSON: "json",
}

// Files, sockets and variables go by number, so that no name of the user's
// becomes a path or an argument.
func moduleFile(index int) string       { return "module-" + strconv.Itoa(index) }
func socketName(index int) string       { return "socket-" + strconv.Itoa(index) }
func classKey(worker, index int) string { return numbered("class", worker) + "-" + strconv.Itoa(index) }
func textVariable(worker, index int) string {
	return fmt.Sprintf("ROOMSCOPE_TEXT_%d_%d", worker, index)
}

// ServiceName is what workerd calls the Worker at an index, in its output and in its inspector.
func ServiceName(worker int) string { return numbered("worker", worker) }

// numbered names something that each Worker has.
func numbered(name string, worker int) string {
	if worker == 0 {
		return name
	}
	return name + "." + strconv.Itoa(worker)
}

// writeTo fills folder with all that `workerd serve` reads.
func (c Config) writeTo(folder string) error {
	if err := os.WriteFile(filepath.Join(folder, configFile), []byte(c.capnp()), 0o600); err != nil {
		return err
	}
	for i, module := range c.allModules() {
		if err := os.WriteFile(filepath.Join(folder, moduleFile(i)), module.Source, 0o600); err != nil {
			return err
		}
	}
	for _, name := range []string{storageFolder, responsesFolder, emptyFolder} {
		if err := os.Mkdir(filepath.Join(folder, name), 0o700); err != nil {
			return err
		}
	}
	return nil
}

// environment is all that workerd gets: the user's own variables may be secrets.
func (c Config) environment() []string {
	environment := []string{"TZ=UTC", "NO_COLOR=1"}
	for _, name := range []string{"PATH", "TMPDIR", "TEMP", "SSL_CERT_FILE", "SSL_CERT_DIR"} {
		if value, ok := os.LookupEnv(name); ok {
			environment = append(environment, name+"="+value)
		}
	}
	for index, worker := range c.Workers {
		for i, name := range slices.Sorted(maps.Keys(worker.Text)) {
			environment = append(environment, textVariable(index, i)+"="+worker.Text[name])
		}
	}
	return environment
}

func (c Config) capnp() string {
	var workers []string
	for index := range c.Workers {
		workers = append(workers, c.workerService(index))
	}
	sockets := []string{fmt.Sprintf(`(name = %q, http = (), service = %s)`, socketName(0), c.front())}
	for i, entrypoint := range c.entrypoints() {
		service := designator(ServiceName(entrypoint.worker), entrypoint.name, "")
		sockets = append(sockets, fmt.Sprintf(`(name = %q, http = (), service = %s)`, socketName(i+1), service))
	}
	sockets = append(sockets, c.platformSockets()...)
	network := "allow = []"
	if c.AllowOutbound {
		network = `allow = ["public", "private"], tlsOptions = (trustBrowserCas = true)`
	}
	return fmt.Sprintf(`using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    %s,
    (name = "storage", disk = (path = %q, writable = true)),
    (name = "internet", network = (%s)),
    %s
  ],
  extensions = %s,
  sockets = %s,
);
`, strings.Join(workers, ",\n"), storageFolder, network, strings.Join(c.frontServices(), ",\n"),
		c.extensions(), list(sockets))
}

func (c Config) workerService(index int) string {
	worker := c.Workers[index]
	var flags, namespaces []string
	for _, flag := range worker.CompatibilityFlags {
		flags = append(flags, quote(flag))
	}
	for i, class := range worker.Classes() {
		namespaces = append(namespaces, fmt.Sprintf("(className = %s, uniqueKey = %q, enableSql = %t)",
			quote(class.Class), classKey(index, i), !class.KeyValue))
	}
	return fmt.Sprintf(`(name = %q, worker = (
      modules = %s,
      compatibilityDate = %s,
      compatibilityFlags = %s,
      bindings = %s,
      durableObjectNamespaces = %s,
      durableObjectStorage = (localDisk = "storage"),
      %s
    ))`, ServiceName(index), moduleList(worker.Modules, len(c.workerModules(index))), quote(worker.CompatibilityDate),
		list(flags), list(c.bindings(index)), list(namespaces), c.outboundFields())
}

func moduleList(modules []Module, firstFile int) string {
	items := make([]string, len(modules))
	for i, module := range modules {
		items[i] = fmt.Sprintf("(name = %s, %s = embed %q)", quote(module.Name), moduleFields[module.Kind], moduleFile(firstFile+i))
	}
	return list(items)
}

func (c Config) bindings(index int) []string {
	worker := c.Workers[index]
	var bindings []string
	add := func(name, field string) {
		bindings = append(bindings, fmt.Sprintf("(name = %s, %s)", quote(name), field))
	}
	for _, namespace := range worker.Namespaces {
		class := "className = " + quote(namespace.Class)
		if namespace.Worker != "" {
			class += ", serviceName = " + quote(ServiceName(c.Target(index, namespace.Worker)))
		}
		if namespace.Binding != "" {
			add(namespace.Binding, "durableObjectNamespace = ("+class+")")
		}
	}
	for i, name := range slices.Sorted(maps.Keys(worker.Text)) {
		add(name, "fromEnvironment = "+quote(textVariable(index, i)))
	}
	for _, name := range slices.Sorted(maps.Keys(worker.JSON)) {
		add(name, "json = "+quote(worker.JSON[name]))
	}
	for _, binding := range worker.Bindings {
		add(binding.Name, c.bindingField(index, binding))
	}
	return bindings
}

func list(items []string) string { return "[" + strings.Join(items, ", ") + "]" }

// quote writes a Cap'n Proto string, which has no \u escapes, byte by byte.
func quote(text string) string {
	var quoted strings.Builder
	for _, b := range []byte(text) {
		if b < ' ' || b > '~' || b == '"' || b == '\\' {
			fmt.Fprintf(&quoted, `\x%02x`, b)
		} else {
			quoted.WriteByte(b)
		}
	}
	return `"` + quoted.String() + `"`
}
