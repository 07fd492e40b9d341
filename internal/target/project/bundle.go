package project

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"regexp"
	"slices"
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
	p.BundleName = relative(base, main)
	if !c.NoBundle {
		p.BundleName = strings.TrimSuffix(p.BundleName, path.Ext(p.BundleName)) + ".js"
	}
	modules := &moduleSet{rules: rules, bundleName: p.BundleName, byName: map[string]workerd.Module{}}
	builtIn := &runtimeImports{nodeCompat: p.hasNodeCompat()}

	options := p.buildOptions(c, defines)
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
	bundle := workerd.Module{Name: p.BundleName}
	for _, output := range result.OutputFiles {
		switch filepath.Base(output.Path) {
		case outputName:
			bundle.Source = output.Contents
		case outputName + ".map":
			p.SourceMap = output.Contents
		}
	}
	p.worker.Modules = append([]workerd.Module{bundle}, modules.sorted()...)
	p.enableNodeModules(builtIn.features)

	var metafile struct {
		Outputs map[string]struct{ Exports []string }
	}
	if err := json.Unmarshal([]byte(result.Metafile), &metafile); err != nil {
		return fmt.Errorf("esbuild's list of exports: %w", err)
	}
	return p.checkClasses(c, metafile.Outputs[outputName].Exports)
}

// entry returns the main file, and the folder from which modules are named.
func (c *config) entry() (main, base string, err error) {
	main = c.file(c.Main)
	switch {
	case c.Main == "":
		return "", "", fmt.Errorf(`%s has no "main", so there is no Worker to run; set it, or name another config or environment`, c.path)
	case path.Ext(c.Main) == ".py":
		return "", "", c.errorAt("main", "a Python Worker cannot be metered; run it yourself and play against its address")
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

func (p *Project) buildOptions(c *config, defines map[string]string) api.BuildOptions {
	options := api.BuildOptions{
		AbsWorkingDir: c.root,
		Outfile:       filepath.Join(c.root, outputName),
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
		maps.Copy(options.Define, defines)
		return options
	}
	options.Target = api.ES2024
	options.Supported = map[string]bool{"import-source": true, "using": true}
	options.Loader = map[string]api.Loader{".js": api.LoaderJSX, ".mjs": api.LoaderJSX, ".cjs": api.LoaderJSX}
	options.KeepNames = c.KeepNames == nil || *c.KeepNames
	options.JSXFactory, options.JSXFragment = c.JSXFactory, c.JSXFragment
	options.Plugins = []api.Plugin{{Name: "alias", Setup: c.resolveAliases}}
	if c.Tsconfig != "" {
		options.Tsconfig = realPath(c.file(c.Tsconfig))
	}
	// What is measured is the Worker as deployed.
	for _, owner := range []string{"", "global.", "globalThis."} {
		options.Define[owner+"process.env.NODE_ENV"] = `"production"`
	}
	if p.hasNavigator() {
		options.Define["navigator.userAgent"] = `"Cloudflare-Workers"`
	}
	maps.Copy(options.Define, c.Define)
	maps.Copy(options.Define, defines)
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

const maxBundleErrors = 5

var unresolvedImport = regexp.MustCompile(`^Could not resolve "(.*)"`)

func (c *config) bundleError(messages []api.Message) error {
	var lines []string
	for _, message := range messages[:min(len(messages), maxBundleErrors)] {
		line := c.explain(message.Text)
		if at := message.Location; at != nil {
			line = fmt.Sprintf("%s:%d:%d: %s", at.File, at.Line, at.Column+1, line)
		}
		lines = append(lines, line)
	}
	if more := len(messages) - len(lines); more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return errors.New(strings.Join(lines, "\n"))
}

func (c *config) explain(problem string) string {
	switch {
	case strings.HasPrefix(problem, "Invalid define value"):
		// esbuild repeats the value, which may be a secret.
		return `the value of a define must be a name or JSON; text needs quotes of its own, as in '"text"'`
	case strings.HasPrefix(problem, "No loader is configured"):
		return problem + "; add a rule for such files to the config, or, if Vite builds this Worker, run npm run build first"
	}
	parts := unresolvedImport.FindStringSubmatch(problem)
	if parts == nil {
		return problem
	}
	switch name := parts[1]; {
	case slices.Contains(nodeModules, name):
		return problem + `; it is part of Node, so add "nodejs_compat" to compatibility_flags`
	case strings.HasPrefix(name, ".") || strings.Contains(name, ":"):
		return problem + "; " + c.buildAdvice()
	case !isFolder(filepath.Join(c.root, "node_modules")):
		return problem + "; run npm install in " + c.root
	}
	return problem + "; run npm install, or, if it is one of the project's own packages, build it"
}
