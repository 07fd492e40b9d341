package project

import (
	"cmp"
	"regexp"
	"strings"

	"github.com/roomscope/roomscope/internal/input/textfile"
)

// The grammar is that of Node's dotenv, which wrangler uses. Go's libraries
// expand a $ in any value, which would silently change a secret in .dev.vars.
var (
	assignment = regexp.MustCompile(`^[\t\pZ]*(?:export[\t ]+)?([\w.-]+)(?:[\t\pZ]*=|:[\t ])[\t\pZ]*` +
		`(?:("(?:\\"|[^"])*"|'(?:\\'|[^'])*'|` + "`[^`]*`" + `)[\t\pZ]*|([^#\n]*))(?:#.*)?(?:\n|$)`)
	reference = regexp.MustCompile(`\\\$|\$\{(\w+)(?::?-([^}]*))?\}|\$([A-Za-z_]\w*)`)
	lineEnds  = strings.NewReplacer(`\n`, "\n", `\r`, "\r")
)

// readDotenv adds a file's assignments to values. Like wrangler it skips other lines, but it says so.
func (p *Project) readDotenv(path string, values map[string]string) error {
	data, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return err
	}
	warned := false
	for rest := string(data); rest != ""; {
		if parts := assignment.FindStringSubmatch(rest); parts != nil {
			values[parts[1]] = unquote(parts[2]) + strings.TrimSpace(parts[3])
			rest = rest[len(parts[0]):]
			continue
		}
		line, after, _ := strings.Cut(rest, "\n")
		line = strings.TrimSpace(line)
		if line != "" && line[0] != '#' && !warned {
			number, _ := textfile.Position(data, len(data)-len(rest))
			p.warn("%s:%d: this line is not NAME=value; it and any like it are skipped", path, number)
			warned = true
		}
		rest = after
	}
	return nil
}

func unquote(quoted string) string {
	if quoted == "" {
		return ""
	}
	inner := quoted[1 : len(quoted)-1]
	if quoted[0] == '"' {
		return lineEnds.Replace(inner)
	}
	return inner
}

// expandAll fills in the $NAME and ${NAME:-default} that .env files may hold.
func expandAll(values map[string]string) map[string]string {
	expanded := map[string]string{}
	budget := maxFileBytes // References to references could otherwise double without end.
	var expand func(name string) string
	expand = func(name string) string {
		if _, begun := expanded[name]; !begun && values[name] != "" {
			expanded[name] = "" // A cycle ends here.
			expanded[name] = reference.ReplaceAllStringFunc(values[name], func(match string) string {
				if match == `\$` {
					return "$"
				}
				parts := reference.FindStringSubmatch(match)
				value := cmp.Or(expand(parts[1]+parts[3]), parts[2])
				budget -= len(value)
				if budget < 0 {
					return match
				}
				return value
			})
		}
		return expanded[name]
	}
	for name := range values {
		expanded[name] = expand(name)
	}
	return expanded
}
