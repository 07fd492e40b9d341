package project

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/input/textfile"
)

// config is a wrangler config as one of its environments sees it.
type config struct {
	settings
	source
	// keys holds every key, for the bindings that settings does not know.
	keys map[string]any
	env  string
	text []byte
}

// inherited lists the keys in use that an environment takes from the top level.
// Variables, defines and bindings are not among them.
var inherited = []string{
	"main", "compatibility_date", "compatibility_flags", "build", "no_bundle", "find_additional_modules", "base_dir",
	"tsconfig", "jsx_factory", "jsx_fragment", "keep_names", "rules", "alias", "migrations", "exports", "assets",
	"pages_build_output_dir",
	"triggers", "observability", "logpush", "limits",
}

func (p *Project) readConfig(from source, env string) (*config, error) {
	chosenBy := "--env "
	if env == "" {
		env, chosenBy = os.Getenv("CLOUDFLARE_ENV"), "CLOUDFLARE_ENV="
	}
	c := &config{source: from, env: env}
	var err error
	if c.text, err = decodeFile(from.path, &c.keys, &c.settings); err != nil {
		return nil, err
	}
	switch {
	case from.redirected || c.TargetEnvironment != "":
		if env != "" && env != c.TargetEnvironment {
			return nil, fmt.Errorf("%s was not built for the environment %q; build again with CLOUDFLARE_ENV=%[2]s", from.path, env)
		}
		c.env = c.TargetEnvironment
		p.warn("this runs the last build (%s); build again after a change to the code", from.path)
	case env == "":
	case len(c.Env) == 0:
		p.warn("%s has no environments, so %s%s only chooses the files of variables", from.path, chosenBy, env)
	default:
		if err := p.enterEnvironment(c, chosenBy); err != nil {
			return nil, err
		}
	}
	c.adoptPagesBuild()
	return c, nil
}

func (p *Project) enterEnvironment(c *config, chosenBy string) error {
	environments, _ := c.keys["env"].(map[string]any)
	own, found := environments[c.env].(map[string]any)
	if !found {
		return fmt.Errorf("%s has no environment for %s%s; %s",
			c.path, chosenBy, c.env, suggest.Hint(c.env, slices.Sorted(maps.Keys(c.Env))))
	}
	keys := map[string]any{}
	if c.Name != "" {
		keys["name"] = c.Name + "-" + c.env
	}
	for _, key := range inherited {
		keys[key] = c.keys[key]
	}
	maps.Copy(keys, own)
	for _, key := range []string{
		"vars", "define", "durable_objects", "kv_namespaces", "ratelimits", "services",
		"d1_databases", "r2_buckets", "queues",
	} {
		if c.keys[key] != nil && own[key] == nil {
			p.warn("the environment %s has no %s, and does not inherit those of the top level", c.env, key)
		}
	}
	flat, err := json.Marshal(keys)
	if err == nil {
		c.keys, c.settings = keys, settings{}
		err = json.Unmarshal(flat, &c.settings)
	}
	if err != nil {
		return fmt.Errorf("%s: environment %s: %w", c.path, c.env, err)
	}
	return nil
}

// adoptPagesBuild runs a Pages project as the Worker that its build leaves, with the other files as its assets.
func (c *config) adoptPagesBuild() {
	if c.PagesBuild == "" || c.Main != "" {
		return
	}
	c.Main = path.Join(c.PagesBuild, "_worker.js")
	if isFolder(c.file(c.Main)) {
		c.Main = path.Join(c.Main, "index.js")
	}
	c.Assets = &assets{Directory: c.PagesBuild, Binding: "ASSETS", RunWorkerFirst: true}
}

// file resolves a path that the config gives.
func (c *config) file(path string) string { return resolve(filepath.Dir(c.path), path) }

// errorAt places an error at the line where a word, be it key or value, first stands.
func (c *config) errorAt(word, format string, args ...any) error {
	place := c.path
	starts := []int{0}
	if own, _ := c.find(c.env, 0); c.env != "" {
		starts = []int{own, 0}
	}
	for _, start := range starts {
		if offset, found := c.find(word, start); found {
			line, _ := textfile.Position(c.text, offset)
			place = fmt.Sprintf("%s:%d", c.path, line)
			break
		}
	}
	return fmt.Errorf("%s: %s", place, fmt.Sprintf(format, args...))
}

func (c *config) find(word string, start int) (offset int, found bool) {
	pattern := regexp.MustCompile(`(?m)^(?:[^#\n]*?["'\s.\[{])??` + regexp.QuoteMeta(word) + `["'\s.\]=]`)
	if match := pattern.FindIndex(c.text[start:]); match != nil {
		return start + match[1] - 1, true
	}
	return 0, false
}

// buildAdvice says what to run, since Roomscope runs no build itself.
func (c *config) buildAdvice() string {
	if command := strings.TrimSpace(c.Build.Command); command != "" {
		return "run the project's build first: " + command
	}
	return "if a build makes it, run that first (often npm run build)"
}
