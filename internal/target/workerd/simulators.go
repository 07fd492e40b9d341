package workerd

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
)

const (
	miniflareVersion = "5.20261208.1"
	simulatorsFolder = "simulators"

	sharedFile = "shared/index.worker.js"
	zodFile    = "shared/zod.worker.js"
	entryFile  = "shared/object-entry.worker.js"
)

// simulator is one of miniflare's. A binding calls an entry Worker, which passes the call to the Durable Object of
// that ID. The plugins in miniflare's dist/src/index.js are the model for their configuration.
type simulator struct {
	name string
	// entry and object are the files of the two Workers, and class is what the second exports. A sink has none.
	entry, object, class string
	// field is the kind of binding in workerd's schema, unless a module wraps the binding.
	field string
	// wrapper is the file of that module, unless workerd has it built in.
	wrapper string
}

var simulators = map[BindingKind]simulator{
	D1: {name: "d1", entry: "d1/entry.worker.js", object: "d1/database.worker.js", class: "D1DatabaseObject"},
	KV: {name: "kv", entry: entryFile, object: "kv/namespace.worker.js", class: "KVNamespaceObject", field: "kvNamespace"},
	R2: {name: "r2", entry: entryFile, object: "r2/bucket.worker.js", class: "R2BucketObject", field: "r2Bucket"},
	Queue: {
		name: "queues", entry: entryFile, object: "queues/broker.worker.js", class: "QueueBrokerObject", field: "queue",
	},
	RateLimit: {
		name: "ratelimit", entry: entryFile, object: "ratelimit/ratelimit-object.worker.js", class: "RateLimiterObject",
		wrapper: "ratelimit/ratelimit.worker.js",
	},
	AnalyticsEngine: {name: "analytics-engine", wrapper: "analytics-engine/analytics-engine.worker.js"},
}

func (s simulator) entryService() string  { return "platform:" + s.name + ":entry" }
func (s simulator) objectService() string { return "platform:" + s.name }
func (s simulator) wrapperModule() string { return "miniflare-internal:" + s.name }

// store names both its disk service and the folder that this serves.
func (s simulator) store() string { return "store-" + s.name }

func miniflare() npmPackage {
	files := []string{sharedFile, zodFile}
	for _, s := range simulators {
		files = append(files, s.entry, s.object, s.wrapper)
	}
	slices.Sort(files)
	return npmPackage{
		name:      "miniflare",
		version:   miniflareVersion,
		integrity: "sha512-sw2IubEPKq5wjnFbSUUsb3kFv2VBaAKf52rzM9FZbAR1Le0euWVSAIfb1BIcpsE42kShKYl6zmsrpI5uDkELOQ==",
		title:     "miniflare",
		size:      "3 MB",
		folder:    "miniflare-" + miniflareVersion,
		root:      "package/dist/src/workers/",
		files:     slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" }),
		mode:      0o644,
	}
}

func simulatorModule(name, file string) string {
	return fmt.Sprintf("name = %q, esModule = embed %q", name, simulatorsFolder+"/"+file)
}

func (p *Platform) extensionModules() []string {
	if len(p.kinds) == 0 {
		return nil
	}
	modules := []string{
		"(" + simulatorModule("miniflare:shared", sharedFile) + ")",
		"(" + simulatorModule("miniflare:zod", zodFile) + ")",
	}
	for _, kind := range p.kinds {
		if s := simulators[kind]; s.wrapper != "" {
			modules = append(modules, "("+simulatorModule(s.wrapperModule(), s.wrapper)+", internal = true)")
		}
	}
	return modules
}

func (c Config) simulatorServices(kind BindingKind) []string {
	s := simulators[kind]
	if s.object == "" {
		return nil
	}
	bindings := []string{fmt.Sprintf(`(name = "MINIFLARE_BLOBS", service = %q)`, s.store())}
	if kind == Queue {
		bindings = c.brokerBindings()
	}
	entry := fmt.Sprintf(`(name = %q, worker = (modules = [(%s)],
      compatibilityDate = "2023-07-24", compatibilityFlags = ["enhanced_error_serialization"],
      bindings = [(name = "MINIFLARE_OBJECT", durableObjectNamespace = (className = %q, serviceName = %q))]))`,
		s.entryService(), simulatorModule("entry.js", s.entry), s.class, s.objectService())
	// A queue's messages are in memory only, so its object must stay there.
	object := fmt.Sprintf(`(name = %q, worker = (modules = %s, compatibilityDate = "2023-07-24",
      compatibilityFlags = ["nodejs_compat", "experimental", "service_binding_extra_handlers", %q],
      durableObjectNamespaces = [(className = %q, uniqueKey = %[4]q, enableSql = true, preventEviction = %t)],
      durableObjectStorage = (localDisk = %q), bindings = %s))`,
		s.objectService(), s.objectModules(), ClockFlag, s.class, kind == Queue, s.store(), list(bindings))
	disk := fmt.Sprintf("(name = %q, disk = (path = %[1]q, writable = true))", s.store())
	return []string{entry, object, disk}
}

func (c Config) brokerBindings() []string {
	producers := map[string]any{}
	for queue, seconds := range c.Platform.DeliveryDelays {
		producers[queue] = map[string]any{"queueName": queue, "deliveryDelay": seconds, "workerName": ""}
	}
	consumers := map[string]Consumer{}
	var workers []string
	for _, consumer := range c.Platform.Consumers {
		consumers[consumer.Queue] = consumer
		workers = append(workers, consumer.Worker)
	}
	return append(c.workerBindings("MINIFLARE_WORKER_", workers),
		fmt.Sprintf(`(name = "MINIFLARE_OBJECT", durableObjectNamespace = (className = %q))`, simulators[Queue].class),
		fmt.Sprintf(`(name = "MINIFLARE_LOOPBACK", service = %q)`, controlService),
		jsonBinding("MINIFLARE_QUEUE_PRODUCERS", producers),
		jsonBinding("MINIFLARE_QUEUE_CONSUMERS", consumers))
}

// simulatedField is the part of a binding that says what is behind it.
func simulatedField(binding Binding) string {
	s := simulators[binding.Kind]
	entry := designator(s.entryService(), "", jsonText(map[string]string{"MINIFLARE_NAMESPACE": binding.ID}))
	if s.field != "" {
		return s.field + " = " + entry
	}
	var inner []string
	if s.entry != "" {
		inner = append(inner, `(name = "fetcher", service = `+entry+")")
	}
	var props map[string]any
	_ = json.Unmarshal([]byte(cmp.Or(binding.Props, "{}")), &props) // Props is JSON.
	for name, value := range props {
		inner = append(inner, jsonBinding(name, value))
	}
	module := s.wrapperModule()
	if binding.Kind == D1 {
		module = "cloudflare-internal:d1-api"
	}
	return fmt.Sprintf("wrapped = (moduleName = %q, innerBindings = %s)", module, list(inner))
}

func jsonBinding(name string, value any) string {
	return fmt.Sprintf("(name = %s, json = %s)", quote(name), quote(jsonText(value)))
}

func jsonText(value any) string {
	text, _ := json.Marshal(value) // Only plain data is passed.
	return string(text)
}
