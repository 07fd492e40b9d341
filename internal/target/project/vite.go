package project

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// viteConfigs are the files that show a project to be built by Vite.
var viteConfigs = []string{
	"vite.config.ts", "vite.config.js", "vite.config.mts", "vite.config.mjs", "vite.config.cts", "vite.config.cjs",
}

// viteDev is what games read to skip their checks in development.
const viteDev = "import.meta.env.DEV"

// viteDefines returns import.meta.env as `vite build` defines it, or nothing where Vite would not build this code.
func (p *Project) viteDefines(c *config) (map[string]string, error) {
	found := slices.Concat(existing(filepath.Dir(c.path), viteConfigs), existing(c.root, viteConfigs))
	if c.NoBundle || len(found) == 0 {
		return nil, nil
	}
	variables := map[string]string{}
	names := []string{".env", ".env.local", ".env.production", ".env.production.local"}
	for _, path := range existing(filepath.Dir(found[0]), names) {
		if err := p.readDotenv(path, variables); err != nil {
			return nil, err
		}
	}
	variables = expandAll(variables)
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		variables[name] = value
	}
	env := map[string]any{"MODE": "production", "DEV": false, "PROD": true, "SSR": true, "BASE_URL": "/"}
	for name, value := range variables {
		if viteVariable.MatchString(name) {
			env[name] = value
		}
	}
	// Each member has a define of its own as well, so that a branch for development is dropped.
	defines := map[string]string{"import.meta.env": toJSON(env)}
	for name, value := range env {
		defines["import.meta.env."+name] = toJSON(value)
	}
	return defines, nil
}

var viteVariable = regexp.MustCompile(`^VITE_\w*$`)
