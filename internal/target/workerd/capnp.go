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
func moduleFile(index int) string   { return "module-" + strconv.Itoa(index) }
func classKey(index int) string     { return "class-" + strconv.Itoa(index) }
func socketName(index int) string   { return "socket-" + strconv.Itoa(index) }
func textVariable(index int) string { return "ROOMSCOPE_TEXT_" + strconv.Itoa(index) }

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
	for i, name := range slices.Sorted(maps.Keys(c.Text)) {
		environment = append(environment, textVariable(i)+"="+c.Text[name])
	}
	return environment
}

func (c Config) capnp() string {
	var flags, namespaces []string
	for _, flag := range c.CompatibilityFlags {
		flags = append(flags, quote(flag))
	}
	for i, class := range c.classes() {
		namespaces = append(namespaces, fmt.Sprintf("(className = %s, uniqueKey = %q, enableSql = %t)", quote(class.Class), classKey(i), !class.KeyValue))
	}
	sockets := []string{fmt.Sprintf(`(name = %q, http = (), service = %s)`, socketName(0), c.front())}
	for i, entrypoint := range c.Entrypoints {
		sockets = append(sockets, fmt.Sprintf(`(name = %q, http = (), service = (name = "worker", entrypoint = %s))`, socketName(i+1), quote(entrypoint)))
	}
	network := "allow = []"
	if c.AllowOutbound {
		network = `allow = ["public", "private"], tlsOptions = (trustBrowserCas = true)`
	}
	return fmt.Sprintf(`using Workerd = import "/workerd/workerd.capnp";
const config :Workerd.Config = (
  services = [
    (name = "worker", worker = (
      modules = %s,
      compatibilityDate = %s,
      compatibilityFlags = %s,
      bindings = %s,
      durableObjectNamespaces = %s,
      durableObjectStorage = (localDisk = "storage"),
      %s
    )),
    (name = "storage", disk = (path = %q, writable = true)),
    (name = "internet", network = (%s)),
    %s
  ],
  extensions = %s,
  sockets = %s,
);
`, moduleList(c.Modules, 0), quote(c.CompatibilityDate), list(flags), list(c.bindings()), list(namespaces), c.outboundFields(),
		storageFolder, network, strings.Join(c.frontServices(), ",\n"), c.extensions(), list(sockets))
}

func moduleList(modules []Module, firstFile int) string {
	items := make([]string, len(modules))
	for i, module := range modules {
		items[i] = fmt.Sprintf("(name = %s, %s = embed %q)", quote(module.Name), moduleFields[module.Kind], moduleFile(firstFile+i))
	}
	return list(items)
}

func (c Config) bindings() []string {
	var bindings []string
	for _, namespace := range c.Namespaces {
		if namespace.Binding != "" {
			bindings = append(bindings, fmt.Sprintf("(name = %s, durableObjectNamespace = (className = %s))", quote(namespace.Binding), quote(namespace.Class)))
		}
	}
	for i, name := range slices.Sorted(maps.Keys(c.Text)) {
		bindings = append(bindings, fmt.Sprintf("(name = %s, fromEnvironment = %q)", quote(name), textVariable(i)))
	}
	for _, name := range slices.Sorted(maps.Keys(c.JSON)) {
		bindings = append(bindings, fmt.Sprintf("(name = %s, json = %s)", quote(name), quote(c.JSON[name])))
	}
	for _, binding := range c.Bindings {
		bindings = append(bindings, fmt.Sprintf("(name = %s, %s)", quote(binding.Name), c.bindingField(binding)))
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
