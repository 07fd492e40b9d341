package project

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/input/textfile"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

// assetRuleFiles maps workerd's settings to the files in the folder that hold them.
var assetRuleFiles = map[string]string{"headers": "_headers", "redirects": "_redirects", "ignore": ".assetsignore"}

func (p *Project) addAssets(c *config) error {
	if c.Assets == nil {
		return nil
	}
	routing, err := c.assetRouting()
	if err != nil {
		return err
	}
	served, contents := &workerd.Assets{}, "no files: the folder is absent"
	if folder := c.file(c.Assets.Directory); c.Assets.Directory != "" && isFolder(folder) {
		served.Folder, contents = realPath(folder), "from "+c.Assets.Directory
		for setting, name := range assetRuleFiles {
			if path := filepath.Join(folder, name); isFile(path) {
				text, err := textfile.Read(path, maxFileBytes)
				if err != nil {
					return err
				}
				routing[setting] = string(text)
			}
		}
	}
	served.Settings = toJSON(routing)
	p.worker.Assets = served
	if c.Assets.Binding != "" {
		p.bind(c.Assets.Binding, workerd.AssetFiles, "", nil)
	}
	p.noteStandIn("%s (%s)", strings.TrimSpace("assets "+c.Assets.Binding), contents)
	return nil
}

func (c *config) assetRouting() (map[string]any, error) {
	routing := map[string]any{
		"base_path": c.Assets.BasePath, "html_handling": c.Assets.HTMLHandling,
		"not_found_handling": c.Assets.NotFoundHandling, "run_worker_first": c.Assets.RunWorkerFirst,
	}
	maps.DeleteFunc(routing, func(_ string, value any) bool { return value == nil || value == "" })
	for key, choices := range map[string][]string{
		"html_handling":      {"auto-trailing-slash", "force-trailing-slash", "drop-trailing-slash", "none"},
		"not_found_handling": {"single-page-application", "404-page", "none"},
	} {
		if choice, set := routing[key].(string); set && !slices.Contains(choices, choice) {
			return nil, c.errorAt(key, "unknown %s; %s", key, suggest.Hint(choice, choices))
		}
	}
	switch c.Assets.RunWorkerFirst.(type) {
	case nil, bool, []any:
		return routing, nil
	}
	return nil, c.errorAt("run_worker_first", "run_worker_first must be true, false or a list of paths")
}
