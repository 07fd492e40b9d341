package project

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// addCode bundles the Worker. Code that is already built goes through esbuild
// too, untransformed, so that its chunks make one module with one source map.
func (p *Project) addCode(c *config, defines map[string]string) error {
	main, base, err := c.entry()
	if err != nil {
		return err
	}
	rules, err := c.moduleRules()
	if err != nil {
		return err
	}
	name := relative(base, main)
	if !c.NoBundle {
		name = strings.TrimSuffix(name, path.Ext(name)) + ".js"
	}
	modules := &moduleSet{rules: rules, bundleName: name, byName: map[string]workerd.Module{}}
	builtIn := &runtimeImports{nodeCompat: p.hasNodeCompat()}

	options := p.buildOptions(c, main)
	vite, err := p.viteDefines(c)
	if err != nil {
		return err
	}
	maps.Copy(options.Define, vite)
	if !c.NoBundle {
		maps.Copy(options.Define, c.Define)
	}
	maps.Copy(options.Define, defines)
	options.EntryPoints = []string{main}
	options.Plugins = append(options.Plugins,
		api.Plugin{Name: "rules", Setup: modules.collectImports}, api.Plugin{Name: "runtime", Setup: builtIn.setUp})
	result := api.Build(options)
	if len(result.Errors) > 0 {
		return c.bundleError(result.Errors)
	}
	if findsModules := cmp.Or(c.FindAdditionalModules, &c.NoBundle); *findsModules {
		if err := modules.addMatchingFiles(base); err != nil {
			return err
		}
	}
	bundle, err := newBundle(p.moduleFolder()+name, result)
	if err != nil {
		return err
	}
	p.worker.Modules = []workerd.Module{{Name: bundle.Name, Source: bundle.source}}
	for _, module := range modules.sorted() {
		module.Name = p.moduleFolder() + module.Name
		p.worker.Modules = append(p.worker.Modules, module)
	}
	if options.Define[viteDev] == "false" && defines[viteDev] == "" && bytes.Contains(bundle.SourceMap, []byte(viteDev)) {
		p.warn("%s is false, as when deployed; if that turns on a check such as a captcha, "+
			"pass it with a mock, or skip it with --define %[1]s=true", viteDev)
	}
	bundle.nodeCompat = builtIn.nodeCompat
	p.Bundles = append(p.Bundles, bundle)
	p.enableNodeModules(builtIn.features)
	return p.checkClasses(c, bundle.exports)
}

func newBundle(name string, result api.BuildResult) (*Bundle, error) {
	var metafile struct {
		Outputs map[string]struct{ Exports []string }
	}
	if err := json.Unmarshal([]byte(result.Metafile), &metafile); err != nil {
		return nil, fmt.Errorf("esbuild's list of exports: %w", err)
	}
	bundle := &Bundle{Name: name, exports: metafile.Outputs[outputName].Exports}
	for _, output := range result.OutputFiles {
		switch filepath.Base(output.Path) {
		case outputName:
			bundle.source = output.Contents
		case outputName + ".map":
			bundle.SourceMap = output.Contents
		}
	}
	return bundle, nil
}

const noPython = "a Python Worker cannot be metered; run it yourself and play against its address"

// entry returns the main file, and the folder from which modules are named.
func (c *config) entry() (main, base string, err error) {
	main = c.file(c.Main)
	switch {
	case c.Main == "":
		return "", "", fmt.Errorf(`%s has no "main", so there is no Worker to run; set it, or name another config or environment`, c.path)
	case path.Ext(c.Main) == ".py":
		return "", "", c.errorAt("main", noPython)
	case !isFile(main):
		return "", "", c.errorAt("main", "main is %s, which is not there; %s", c.Main, c.buildAdvice())
	}
	main = realPath(main)
	base = realPath(c.file(c.BaseDir))
	if c.BaseDir == "" || !filepath.IsLocal(relative(base, main)) {
		base = filepath.Dir(main)
	}
	return main, base, nil
}

// outputName is never written. In the project's folder, it makes the map's sources relative to that.
const outputName = "roomscope-bundle.js"

func (p *Project) buildOptions(c *config, main string) api.BuildOptions {
	options := api.BuildOptions{
		AbsWorkingDir: c.shownFrom,
		Outfile:       filepath.Join(c.shownFrom, outputName),
		Bundle:        true,
		Format:        api.FormatESModule,
		Conditions:    []string{"workerd", "worker", "browser"},
		Sourcemap:     api.SourceMapExternal,
		Metafile:      true,
		LogLevel:      api.LogLevelSilent,
		Define:        map[string]string{},
	}
	if c.NoBundle {
		options.TreeShaking = api.TreeShakingFalse
		options.IgnoreAnnotations = true
		options.TsconfigRaw = "{}"
		options.Plugins = []api.Plugin{{Name: "maps", Setup: linkHiddenMaps}}
		// Left alone, esbuild would call this a development build.
		options.Define["process.env.NODE_ENV"] = "process.env.NODE_ENV"
		return options
	}
	options.Target = api.ES2024
	options.Supported = map[string]bool{"import-source": true, "using": true}
	options.Loader = map[string]api.Loader{".js": api.LoaderJSX, ".mjs": api.LoaderJSX, ".cjs": api.LoaderJSX}
	options.KeepNames = c.KeepNames == nil || *c.KeepNames
	options.JSXFactory, options.JSXFragment = c.JSXFactory, c.JSXFragment
	options.Plugins = []api.Plugin{{Name: "alias", Setup: c.resolveAliases}}
	options.Tsconfig = c.tsconfigFor(main)
	// What is measured is the Worker as deployed.
	for _, owner := range []string{"", "global.", "globalThis."} {
		options.Define[owner+"process.env.NODE_ENV"] = `"production"`
	}
	if p.hasNavigator() {
		options.Define["navigator.userAgent"] = `"Cloudflare-Workers"`
	}
	return options
}

// resolveAliases matches whole names only, where esbuild's own aliases match subpaths too.
func (c *config) resolveAliases(build api.PluginBuild) {
	folder := realPath(filepath.Dir(c.path))
	for name, target := range c.Alias {
		build.OnResolve(api.OnResolveOptions{Filter: "^" + regexp.QuoteMeta(name) + "$"}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
			if args.PluginData == (ownLookup{}) {
				return api.OnResolveResult{}, nil
			}
			found := build.Resolve(target, api.ResolveOptions{ResolveDir: folder, Kind: args.Kind, PluginData: ownLookup{}})
			return api.OnResolveResult{Path: found.Path, Namespace: found.Namespace, External: found.External, Errors: found.Errors}, nil
		})
	}
}

// linkHiddenMaps finds the source map that a build left beside a file without naming it there.
func linkHiddenMaps(build api.PluginBuild) {
	build.OnLoad(api.OnLoadOptions{Filter: `\.[cm]?js$`, Namespace: "file"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		if !isFile(args.Path + ".map") {
			return api.OnLoadResult{}, nil
		}
		code, err := textfile.ReadRaw(args.Path, maxWorkerBytes)
		contents := string(code) + "\n//# sourceMappingURL=" + filepath.Base(args.Path) + ".map\n"
		return api.OnLoadResult{Contents: &contents}, err
	})
}
