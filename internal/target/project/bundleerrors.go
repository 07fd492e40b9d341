package project

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"
)

const maxBundleErrors = 5

var unresolvedImport = regexp.MustCompile(`^Could not resolve "(.*)"`)

// ClientBundleError words esbuild's errors for code that is not the Worker's, which was bundled from a folder.
func ClientBundleError(folder string, messages []api.Message) error {
	return listErrors(messages, func(message api.Message) string {
		parts := unresolvedImport.FindStringSubmatch(message.Text)
		if parts == nil || message.Location == nil || strings.HasPrefix(parts[1], ".") || strings.Contains(parts[1], ":") {
			return message.Text
		}
		advice := packageAdvice(filepath.Dir(resolve(folder, message.Location.File)), parts[1])
		return message.Text + "; " + strings.TrimSuffix(advice, orWranglerAlias)
	})
}

func (c *config) bundleError(messages []api.Message) error { return listErrors(messages, c.explain) }

func listErrors(messages []api.Message, explain func(api.Message) string) error {
	var lines []string
	for _, message := range messages[:min(len(messages), maxBundleErrors)] {
		line := explain(message)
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

func (c *config) explain(message api.Message) string {
	problem := message.Text
	switch {
	case strings.HasPrefix(problem, "Invalid define value"):
		// esbuild repeats the value, which may be a secret.
		return `the value of a define must be a name or JSON; text needs quotes of its own, as in '"text"'`
	case strings.HasPrefix(problem, "No matching export"):
		return problem + "; export it there, or correct the import"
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
		return problem + "; correct the path or, " + c.buildAdvice()
	case message.Location == nil:
		return problem
	default:
		importer := resolve(c.shownFrom, message.Location.File)
		return problem + "; " + packageAdvice(filepath.Dir(importer), name)
	}
}

var packageName = regexp.MustCompile(`^(@[^/]*/)?[^/]*`)

// packageAdvice says why a file in a folder cannot import from a package. Only one that is listed and absent is
// cured by npm install.
func packageAdvice(folder, imported string) string {
	name := packageName.FindString(imported)
	if _, installed := nearest(folder, filepath.Join("node_modules", name)); installed {
		return name + " is installed but has no such file; correct the import, or build that package if it is your own"
	}
	for above := range upwards(folder) {
		var lists struct{ Dependencies, DevDependencies, PeerDependencies map[string]string }
		if _, err := decodeFile(filepath.Join(above, "package.json"), &lists); err != nil {
			continue
		}
		if cmp.Or(lists.Dependencies[name], lists.DevDependencies[name], lists.PeerDependencies[name]) != "" {
			project, _, _ := strings.Cut(above, string(filepath.Separator)+"node_modules")
			return "run npm install in " + project
		}
	}
	return `no package.json lists it; add it there or, if it is a path alias, to "paths" in tsconfig.json` +
		orWranglerAlias
}

const orWranglerAlias = ` or "alias" in the wrangler config`
