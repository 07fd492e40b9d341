package workerd

import (
	"cmp"
	"fmt"
)

// Edge is a second Worker that plays the part of Cloudflare's network. It has an
// isolate of its own, so the Worker cannot see it. It also turns on the Cache API.
type Edge struct {
	// Modules holds its code. The first one's default export gets every request
	// to URL, and passes it on through the binding NEXT.
	Modules           []Module
	CompatibilityDate string
	// Blocked is the export that gets the Worker's requests unless AllowOutbound is set.
	Blocked string
	// Factories is an ES module that imports nothing and makes the bindings of
	// kind Made, inside the Worker's isolate. Its name has the form "scheme:name".
	Factories Module
}

// Assets is a folder of files that are served as Cloudflare serves them.
type Assets struct {
	// Folder is an absolute path, or empty for no files. It is only read.
	Folder string
	// Settings is JSON text, as `config` of AssetsService in workerd's schema.
	Settings string
}

// BindingKind says what is behind a binding.
type BindingKind int

// The kinds of binding.
const (
	// Service is a service binding to an export of one of the Workers.
	Service BindingKind = iota
	// AssetFiles fetches the files of Worker.Assets.
	AssetFiles
	// Made is the object that an export of Edge.Factories returns, given {props}.
	Made
	// The rest are served by Config.Platform, which must have been told to Use them.
	D1
	KV
	R2
	Queue
	RateLimit
	AnalyticsEngine
)

// Binding is a name in env with a service or an object behind it.
type Binding struct {
	Name string
	Kind BindingKind
	// Worker names the Worker behind a Service, and is empty for the one that has the binding.
	Worker string
	// Export is empty for the default one.
	Export string
	// Props is JSON text for the export, and may be empty.
	Props string
	// ID names what a binding to the Platform reaches. Bindings of one kind and ID share it, in whichever Worker.
	ID string
}

func (c Config) validateBindings(worker Worker) error {
	for _, binding := range worker.Bindings {
		served := map[BindingKind]bool{
			Service: c.Target(0, binding.Worker) >= 0, AssetFiles: worker.Assets != nil, Made: c.Edge != nil,
		}
		if !served[binding.Kind] && !c.Platform.uses(binding.Kind) {
			return fmt.Errorf("binding %q is of kind %d, which nothing in the config serves", binding.Name, binding.Kind)
		}
	}
	return nil
}

func (c Config) bindingField(worker int, binding Binding) string {
	if c.Platform.uses(binding.Kind) {
		return simulatedField(binding)
	}
	switch binding.Kind {
	case AssetFiles:
		return "service = " + designator(numbered("assets", worker), "AssetWorker", "")
	case Made:
		return fmt.Sprintf(`wrapped = (moduleName = %s, entrypoint = %s, innerBindings = [(name = "props", json = %s)])`,
			quote(c.Edge.Factories.Name), quote(cmp.Or(binding.Export, "default")), quote(cmp.Or(binding.Props, "{}")))
	}
	return "service = " + designator(ServiceName(c.Target(worker, binding.Worker)), binding.Export, binding.Props)
}

func designator(service, export, props string) string {
	fields := "name = " + quote(service)
	if export != "" && export != "default" {
		fields += ", entrypoint = " + quote(export)
	}
	if props != "" {
		fields += ", props = (json = " + quote(props) + ")"
	}
	return "(" + fields + ")"
}

// front is the service that a request to URL meets first.
func (c Config) front() string {
	if c.Edge != nil {
		return designator("edge", "", "")
	}
	return c.behindEdge()
}

func (c Config) behindEdge() string {
	if c.Workers[0].Assets != nil {
		return designator("assets", "", "")
	}
	return designator(ServiceName(0), c.Workers[0].Entry, "")
}

func (c Config) frontServices() []string {
	services := c.platformServices()
	if c.Edge != nil {
		services = append(services,
			fmt.Sprintf(`(name = "edge", worker = (modules = %s, compatibilityDate = %s, bindings = [(name = "NEXT", service = %s)]))`,
				moduleList(c.Edge.Modules, len(c.workerModules(len(c.Workers)))), quote(c.Edge.CompatibilityDate), c.behindEdge()),
			fmt.Sprintf(`(name = "cache", cache = (path = %q))`, responsesFolder))
	}
	for i, worker := range c.Workers {
		if assets := worker.Assets; assets != nil {
			services = append(services, fmt.Sprintf(`(name = %q, assets = (path = %s, config = %s, userWorker = %s))`,
				numbered("assets", i), quote(cmp.Or(assets.Folder, emptyFolder)), quote(cmp.Or(assets.Settings, "{}")),
				designator(ServiceName(i), worker.Entry, "")))
		}
	}
	return services
}

func (c Config) outboundFields() string {
	if c.Edge == nil {
		return ""
	}
	fields := `cacheApiOutbound = "cache",`
	if !c.AllowOutbound && c.Edge.Blocked != "" {
		fields += " globalOutbound = " + designator("edge", c.Edge.Blocked, "") + ","
	}
	return fields
}

func (c Config) extensions() string {
	modules := c.Platform.extensionModules()
	if c.Edge != nil {
		modules = append(modules, fmt.Sprintf("(name = %s, internal = true, esModule = embed %q)",
			quote(c.Edge.Factories.Name), moduleFile(len(c.allModules())-1)))
	}
	return "[(modules = " + list(modules) + ")]"
}
