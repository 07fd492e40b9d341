// Package bot runs players that are written in JavaScript or TypeScript.
//
// One Node process serves each of the swarm's loops. It runs the bots' code and nothing else: their sockets, requests
// and timers are the swarm's, so they are measured, disturbed and sped up as any player's are.
package bot

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/evanw/esbuild/pkg/api"
	"github.com/go-sourcemap/sourcemap"

	"github.com/roomscope/roomscope/internal/target/project"
)

// MaxBundleBytes bounds a bot with all that it imports. Each player has a copy of its own.
const MaxBundleBytes = 8 << 20

// Bundle is a bot and all that it imports, as the body of one function. It is sent to agents as JSON.
type Bundle struct {
	// Name is the bot's file, as the scenario writes it.
	Name      string
	Source    string
	SourceMap json.RawMessage
	// Own is the text of the user's files, as against those of packages.
	Own string

	parsing sync.Once
	places  *sourcemap.Consumer
}

// nodeModules are Node's own, when they are imported without "node:".
const nodeModules = `assert|async_hooks|buffer|child_process|crypto|dgram|dns|events|fs|http|http2|https|module|net|` +
	`os|path|perf_hooks|process|querystring|stream|string_decoder|timers|tls|tty|url|util|worker_threads|zlib`

// pageAssets are imported by clients, and mean nothing to a bot.
var pageAssets = strings.Fields(".css .scss .svg .png .jpg .jpeg .gif .webp .mp3 .ogg .wav .woff .woff2")

// Build bundles the bot with a name in a folder, as for a browser.
func Build(folder, name string) (*Bundle, error) {
	folder, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	file := name
	if !filepath.IsAbs(file) {
		file = filepath.Join(folder, name)
	}
	if info, err := os.Stat(file); err != nil || info.IsDir() {
		return nil, fmt.Errorf("there is no file %s; a bot's path starts from the scenario's folder, and "+
			"roomscope init --bot writes one", file)
	}
	result := api.Build(buildOptions(folder, file))
	if len(result.Errors) > 0 {
		return nil, buildError(name, folder, result.Errors)
	}
	bundle := &Bundle{Name: name}
	for _, output := range result.OutputFiles {
		if strings.HasSuffix(output.Path, ".js") {
			bundle.Source = string(output.Contents)
		} else if strings.HasSuffix(output.Path, ".js.map") {
			bundle.SourceMap = output.Contents
		}
	}
	if len(bundle.Source) > MaxBundleBytes {
		return nil, fmt.Errorf("%s and its imports come to over %d MB; import the game's rules and protocol, "+
			"and not its whole client", name, MaxBundleBytes>>20)
	}
	return bundle, bundle.takeOwnSources()
}

const entryName = "roomscope:entry"

func buildOptions(folder, file string) api.BuildOptions {
	path, _ := json.Marshal(file) // A text always can be.
	options := api.BuildOptions{
		Stdin: &api.StdinOptions{
			Contents: fmt.Sprintf("import play from %s; __roomscope.play = play;", path), ResolveDir: folder,
			Sourcefile: entryName,
		},
		AbsWorkingDir: folder,
		Outfile:       filepath.Join(folder, "bot-bundle.js"),
		Bundle:        true,
		Format:        api.FormatESModule,
		// So that a library takes the global WebSocket and fetch, and not Node's sockets.
		Platform:  api.PlatformBrowser,
		Target:    api.ES2022,
		Supported: map[string]bool{"import-meta": false},
		Tsconfig:  project.ClientTSConfig(file),
		Sourcemap: api.SourceMapExternal,
		LogLevel:  api.LogLevelSilent,
		Loader:    map[string]api.Loader{},
		Define: map[string]string{
			"process.env.NODE_ENV": `"production"`,
			"import.meta.env":      `{"MODE":"production","DEV":false,"PROD":true,"SSR":false,"BASE_URL":"/"}`,
		},
		Plugins: []api.Plugin{{Name: "node", Setup: linkNodeModules}, {Name: "text", Setup: readAsSaved}},
	}
	for _, extension := range pageAssets {
		options.Loader[extension] = api.LoaderEmpty
	}
	return options
}

// linkNodeModules leaves Node's modules to the host, since a function's body cannot import.
func linkNodeModules(build api.PluginBuild) {
	filter := `^(node:.*|(` + nodeModules + `)(/(promises|strict|web|posix))?)$`
	build.OnResolve(api.OnResolveOptions{Filter: filter}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: strings.TrimPrefix(args.Path, "node:"), Namespace: "node"}, nil
	})
	build.OnLoad(api.OnLoadOptions{Filter: ".*", Namespace: "node"}, func(args api.OnLoadArgs) (api.OnLoadResult, error) {
		contents := fmt.Sprintf("module.exports = __roomscope.require(%q);", args.Path)
		return api.OnLoadResult{Contents: &contents}, nil
	})
}

func buildError(name, folder string, messages []api.Message) error {
	isOfEntry := func(message api.Message) bool {
		return message.Location != nil && strings.HasSuffix(message.Location.File, entryName) &&
			strings.HasPrefix(message.Text, "No matching export")
	}
	if slices.ContainsFunc(messages, isOfEntry) {
		return errors.New(name + " has no default export; write: export default async function play(player) {…}")
	}
	return project.ClientBundleError(folder, messages)
}

// takeOwnSources moves the sources out of the map, and keeps only the user's.
func (b *Bundle) takeOwnSources() (err error) {
	var parts struct {
		Version        int      `json:"version"`
		Sources        []string `json:"sources"`
		SourcesContent []string `json:"sourcesContent,omitempty"`
		Mappings       string   `json:"mappings"`
	}
	if err := json.Unmarshal(b.SourceMap, &parts); err != nil {
		return fmt.Errorf("esbuild's source map: %w", err)
	}
	for i, content := range parts.SourcesContent {
		if isOwn(parts.Sources[i]) {
			b.Own += content + "\n"
		}
	}
	parts.SourcesContent = nil
	b.SourceMap, err = json.Marshal(parts)
	return err
}

func isOwn(file string) bool {
	return !strings.Contains(file, "node_modules/") && !strings.Contains(file, ":")
}

// Uses reports whether the user's own code has any of some words, such as the members of a player.
func (b *Bundle) Uses(words ...string) bool {
	return regexp.MustCompile(`\b(` + strings.Join(words, "|") + `)\b`).MatchString(comment.ReplaceAllString(b.Own, ""))
}

var (
	comment      = regexp.MustCompile(`(?m)(^|\s)//.*$|(?s:/\*\*.*?\*/)`)
	variableName = regexp.MustCompile(`process\.env(?:\.|\[["'])(\w+)|\{([\w\s,]+)\}\s*=\s*process\.env\b`)
)

// Variables lists the environment variables that the user's code names. A bot is given no others.
func (b *Bundle) Variables() (names []string) {
	for _, found := range variableName.FindAllStringSubmatch(b.Own, -1) {
		names = append(names, strings.Fields(strings.ReplaceAll(found[1]+found[2], ",", " "))...)
	}
	return names
}

// stackPlace is a line and a column of a bundle, which the host names by its number.
var stackPlace = regexp.MustCompile(`roomscope-bot-(\d+):(\d+):(\d+)`)

// placeIn returns the first file and line of a stack that is the user's, or else a package's, or "".
func placeIn(stack string, bundles []*Bundle) (place string) {
	for _, found := range stackPlace.FindAllStringSubmatch(stack, -1) {
		number, _ := strconv.Atoi(found[1]) // One that is too large has no place.
		row, _ := strconv.Atoi(found[2])
		column, _ := strconv.Atoi(found[3])
		if number >= len(bundles) {
			continue
		}
		file, line := bundles[number].lineAt(row, column-1)
		if file != "" && isOwn(file) {
			return fmt.Sprintf("%s:%d", file, line)
		}
		if place == "" && strings.Contains(file, "node_modules/") {
			place = fmt.Sprintf("%s:%d", file[strings.LastIndex(file, "node_modules/"):], line)
		}
	}
	return place
}

func (b *Bundle) lineAt(row, column int) (file string, line int) {
	b.parsing.Do(func() { b.places, _ = sourcemap.Parse("", b.SourceMap) })
	if b.places != nil {
		file, _, line, _, _ = b.places.Source(row, column)
	}
	return file, line
}
