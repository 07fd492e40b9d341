package project

import (
	"cmp"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/roomscope/roomscope/internal/target/workerd"
)

// addVariables sets the config's variables, then the secrets over them, then the overrides.
func (p *Project) addVariables(c *config, overrides map[string]string) error {
	secrets, err := p.readSecrets(c)
	if err != nil {
		return err
	}
	if c.Secrets != nil {
		p.keepRequired(c, secrets, overrides)
	}
	// A project's .env may name a binding for the sake of other tools.
	maps.DeleteFunc(secrets, func(name, _ string) bool { return p.isBound(name) })
	maps.Copy(secrets, overrides)

	p.worker.Text = map[string]string{}
	for name, value := range c.Vars {
		if text, isText := value.(string); isText {
			p.worker.Text[name] = text
		} else {
			p.worker.JSON[name] = toJSON(value)
		}
	}
	for name, value := range secrets {
		delete(p.worker.JSON, name)
		p.worker.Text[name] = value
		if value != "" {
			p.Secrets = append(p.Secrets, value)
		}
	}
	for name, value := range p.worker.Text {
		if p.isBound(name) {
			return c.errorAt(name, "%s is both a variable and a binding; rename one", name)
		}
		if _, known := p.Vars[name]; !known {
			p.Vars[name] = value
		}
	}
	slices.SortFunc(p.Secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	p.Secrets = slices.Compact(p.Secrets)
	return nil
}

func (p *Project) isBound(name string) bool {
	return slices.ContainsFunc(p.worker.Bindings, func(b workerd.Binding) bool { return b.Name == name }) ||
		slices.ContainsFunc(p.worker.Namespaces, func(n workerd.Namespace) bool { return n.Binding == name })
}

// readSecrets takes one .dev.vars file, or else merges the .env files.
func (p *Project) readSecrets(c *config) (map[string]string, error) {
	folders := []string{filepath.Dir(c.path)}
	if c.redirected {
		// The build has a copy, which may be older.
		folders = []string{c.root, folders[0]}
	}
	devVars, dotEnv := []string{".dev.vars"}, []string{".env", ".env.local"}
	if c.env != "" {
		devVars = []string{".dev.vars." + c.env, ".dev.vars"}
		dotEnv = append(dotEnv, ".env."+c.env, ".env."+c.env+".local")
	}
	secrets := map[string]string{}
	for _, folder := range folders {
		if paths := existing(folder, devVars); len(paths) > 0 {
			return secrets, p.readDotenv(paths[0], secrets)
		}
		if paths := existing(folder, dotEnv); len(paths) > 0 {
			for _, path := range paths {
				if err := p.readDotenv(path, secrets); err != nil {
					return nil, err
				}
			}
			return expandAll(secrets), nil
		}
	}
	if examples := existing(folders[0], []string{".dev.vars.example", ".dev.vars.sample", ".env.example"}); len(examples) > 0 {
		p.warn("there is %s but no .dev.vars; if the Worker needs secrets, make one or pass --var", examples[0])
	}
	return secrets, nil
}

func existing(folder string, names []string) []string {
	var paths []string
	for _, name := range names {
		if path := filepath.Join(folder, name); isFile(path) {
			paths = append(paths, path)
		}
	}
	return paths
}

// keepRequired applies `secrets.required`, with which a Worker gets only the
// secrets that it lists, and may get them from the process's environment.
func (p *Project) keepRequired(c *config, secrets, overrides map[string]string) {
	maps.DeleteFunc(secrets, func(name, _ string) bool {
		_, isVariable := c.Vars[name]
		return !isVariable && !slices.Contains(c.Secrets.Required, name)
	})
	for _, name := range c.Secrets.Required {
		if value := cmp.Or(overrides[name], secrets[name], os.Getenv(name)); value != "" {
			secrets[name] = value
		} else {
			p.warn("the required secret %s has no value; put it in .dev.vars or pass --var", name)
		}
	}
}
