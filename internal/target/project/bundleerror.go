package project

import (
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
