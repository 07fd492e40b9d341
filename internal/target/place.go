package target

import (
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/go-sourcemap/sourcemap"
)

// PlaceOf implements Site.
func (s *localSite) PlaceOf(code string) string {
	bundle := string(s.bundleSource)
	if code == "" || strings.Count(bundle, code) != 1 {
		return ""
	}
	consumer, err := sourcemap.Parse("", s.sourceMap)
	if err != nil {
		return ""
	}
	before, _, _ := strings.Cut(bundle, code)
	column := len(utf16.Encode([]rune(before[strings.LastIndex(before, "\n")+1:])))
	file, _, line, _, found := consumer.Source(strings.Count(before, "\n")+1, column)
	if !found || file == "" {
		return ""
	}
	return fmt.Sprintf("%s:%d", file, line)
}
