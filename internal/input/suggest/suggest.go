// Package suggest helps with a misspelt name.
package suggest

import (
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// Hint returns `did you mean "x"?` for the known name nearest to name, or else lists the names.
func Hint(name string, known []string) string {
	const mostListed = 30
	simplify := strings.NewReplacer("-", "", "_", "", " ", "")
	typed := strings.ToLower(simplify.Replace(name[:min(len(name), 100)]))
	nearest, least := "", max(2, len(typed)/3)+1
	for _, candidate := range known {
		distance := levenshtein.ComputeDistance(typed, strings.ToLower(simplify.Replace(candidate)))
		if distance < least && distance < len(typed) {
			nearest, least = candidate, distance
		}
	}
	switch {
	case nearest != "":
		return fmt.Sprintf("did you mean %q?", nearest)
	case len(known) == 0:
		return "there are none to choose from"
	case len(known) > mostListed:
		return "choose from " + strings.Join(slices.Concat(known[:mostListed], []string{"…"}), ", ")
	}
	return "choose from " + strings.Join(known, ", ")
}
