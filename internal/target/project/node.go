package project

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
)

// nodeModules lists Node's built-in modules that may be imported without "node:".
var nodeModules = strings.Fields(`_http_agent _http_client _http_common _http_incoming _http_outgoing _http_server
	_stream_duplex _stream_passthrough _stream_readable _stream_transform _stream_wrap _stream_writable _tls_common _tls_wrap
	assert assert/strict async_hooks buffer child_process cluster console constants crypto dgram diagnostics_channel dns
	dns/promises domain events fs fs/promises http http2 https inspector inspector/promises module net os path path/posix
	path/win32 perf_hooks process punycode querystring readline readline/promises repl stream stream/consumers
	stream/promises stream/web string_decoder sys timers timers/promises tls trace_events tty url util util/types v8 vm
	wasi worker_threads zlib`)

// laterModules lists those that workerd has only from some compatibility date or with a flag.
var laterModules = strings.Fields(`child_process cluster console dgram domain fs http2 inspector os perf_hooks punycode
	readline repl sqlite stream_wrap trace_events tty v8 vm wasi worker_threads`)

// featuresFor returns the features, each with an enable_ and a disable_ flag, that a module needs.
func featuresFor(module string) []string {
	name, _, _ := strings.Cut(strings.TrimPrefix(module, "_"), "/")
	switch {
	case slices.Contains(laterModules, name):
		return []string{"nodejs_" + name + "_module"}
	case name == "http_server":
		return []string{"nodejs_http_modules", "nodejs_http_server_modules"}
	case strings.HasPrefix(name, "http"):
		return []string{"nodejs_http_modules"}
	}
	return nil
}

// runtimeImports leaves to workerd the modules that it has built in.
type runtimeImports struct {
	nodeCompat bool

	mu       sync.Mutex
	features []string
}

const requiredNamespace = "required"

func (r *runtimeImports) setUp(build api.PluginBuild) {
	filter := `^(node|cloudflare|workerd):`
	if r.nodeCompat {
		filter += `|^(` + strings.Join(nodeModules, "|") + `)$`
	}
	build.OnResolve(api.OnResolveOptions{Filter: filter}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		module := args.Path
		if !strings.Contains(module, ":") {
			module = "node:" + module
		}
		name, isNode := strings.CutPrefix(module, "node:")
		if isNode && r.nodeCompat {
			r.mu.Lock()
			r.features = append(r.features, featuresFor(name)...)
			r.mu.Unlock()
		}
		// Without the flag a require() throws where it stands, as code that probes for Node expects.
		if args.Kind == api.ResolveJSRequireCall && (r.nodeCompat || !isNode) {
			return api.OnResolveResult{Path: module, Namespace: requiredNamespace}, nil
		}
		return api.OnResolveResult{Path: module, External: true}, nil
	})
	// An ES module has no require(), so each one becomes an import.
	build.OnLoad(api.OnLoadOptions{Filter: ".", Namespace: requiredNamespace}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		contents := fmt.Sprintf(`import * as all from %s; module.exports = all.default ?? all;`, toJSON(args.Path))
		return api.OnLoadResult{Contents: &contents}, nil
	})
}

// enableNodeModules turns on workerd's own modules where wrangler would bundle a polyfill.
func (p *Project) enableNodeModules(features []string) {
	for _, feature := range slices.Sorted(slices.Values(features)) {
		if !p.hasFlag("enable_"+feature) && !p.hasFlag("disable_"+feature) {
			p.worker.CompatibilityFlags = append(p.worker.CompatibilityFlags, "enable_"+feature)
		}
	}
}
