package script

import (
	"fmt"
	"regexp"
	"strings"
)

// plainWords leaves out digits and long words, so that a reason is the same for all players and holds no token.
const plainWords = `(?:[A-Za-z']{1,14}(?:[,:]? |[_-])){1,12}[A-Za-z]{1,14}[.!]?`

var (
	wholeReason = regexp.MustCompile(`^(` + plainWords + `)$`)
	// fieldReason also looks into JSON that is itself in a JSON text, as validators write it.
	fieldReason = regexp.MustCompile(`"(?:message|error|reason)\\?": ?\\?"(` + plainWords + `)\\?"`)
)

// refusal is the error for a request that failed, with the game's own reason if that is a few plain words.
func refusal(status int, body []byte) error {
	const longestRead = 2048
	text := strings.TrimSpace(string(body[:min(len(body), longestRead)]))
	for _, reason := range []*regexp.Regexp{wholeReason, fieldReason} {
		if found := reason.FindStringSubmatch(text); found != nil {
			return fmt.Errorf("HTTP %d, %q", status, strings.TrimSuffix(found[1], "."))
		}
	}
	return fmt.Errorf("HTTP %d", status)
}
