package project

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/suggest"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

var ruleKinds = map[string]workerd.ModuleKind{
	"ESModule": workerd.ESModule, "CommonJS": workerd.CommonJS,
	"Text": workerd.Text, "Data": workerd.Data, "CompiledWasm": workerd.Wasm,
}

var defaultRules = []rule{
	{Type: "Text", Globs: []string{"**/*.txt", "**/*.html", "**/*.sql"}},
	{Type: "Data", Globs: []string{"**/*.bin"}},
	{Type: "CompiledWasm", Globs: []string{"**/*.wasm", "**/*.wasm?module"}},
}

// moduleRule makes the files that match a glob into modules of one kind.
type moduleRule struct {
	kind workerd.ModuleKind
	// imports matches an import as it is written, and files a path from the base folder.
	imports, files *regexp.Regexp
}

func (r moduleRule) isCode() bool { return r.kind == workerd.ESModule || r.kind == workerd.CommonJS }

// moduleRules returns the rules in force, first match first. A rule without
// fallthrough hides the later ones of its type, the default included.
func (c *config) moduleRules() ([]moduleRule, error) {
	var rules []moduleRule
	closed := map[string]bool{}
	for _, rule := range slices.Concat(c.Rules, defaultRules) {
		kind, known := ruleKinds[rule.Type]
		if !known {
			return nil, c.errorAt("rules", "a rule of type %q cannot be run; %s", rule.Type, suggest.Hint(rule.Type, slices.Sorted(maps.Keys(ruleKinds))))
		}
		if closed[rule.Type] {
			continue
		}
		closed[rule.Type] = !rule.Fallthrough
		for _, glob := range rule.Globs {
			quoted := regexp.QuoteMeta(glob)
			rules = append(rules, moduleRule{
				kind:    kind,
				imports: regexp.MustCompile("^" + importWildcards.Replace(quoted) + "$"),
				files:   regexp.MustCompile("^" + fileWildcards.Replace(quoted) + "$"),
			})
		}
	}
	return rules, nil
}

// wrangler lets a single star cross folders in an import, and not in a file's path.
var (
	importWildcards = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*`, `.*`)
	fileWildcards   = strings.NewReplacer(`\*\*/`, `(?:.*/)?`, `\*\*`, `.*`, `\*`, `[^/]*`)
)
