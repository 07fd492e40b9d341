// Package redact keeps secrets out of text that is printed or saved.
package redact

import (
	"cmp"
	"encoding/json"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	hidden = "[secret]"
	// A shorter value is a setting, and hiding it would only garble other text.
	shortestSecret = 4
)

// Credentials that a game hands out are not known in advance, so they are told by their names.
const secretWord = `(?:token|secret|password|passwd|session|ticket|cookie|authorization|api_?key|credential)`

var (
	secretName  = regexp.MustCompile(`(?i)` + secretWord)
	secretField = regexp.MustCompile(`(?i)("\w*` + secretWord + `\w*"\s*:\s*")(?:[^"\\]|\\.)*`)
	secretQuery = regexp.MustCompile(`(?i)(\b(?:\w*` + secretWord + `\w*|key)=)[^&\s"';]+`)
	signedToken = regexp.MustCompile(`\b(?:v1|eyJ[\w-]+)\.[\w-]{8,}\.[\w-]{16,}`)
)

// LooksSecret reports whether a name is that of a credential.
func LooksSecret(name string) bool { return secretName.MatchString(name) }

// List is a set of secrets. The zero value is empty, and it is safe for concurrent use.
type List struct {
	mutex   sync.RWMutex
	secrets []string
}

// Add hides values from now on, also as they are spelt in a URL or in JSON.
func (l *List) Add(values ...string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, value := range values {
		if len(value) >= shortestSecret {
			quoted, _ := json.Marshal(value)
			l.secrets = append(l.secrets, value, url.QueryEscape(value), url.PathEscape(value), string(quoted[1:len(quoted)-1]))
		}
	}
	// Longest first, so that a secret that holds another is hidden whole.
	slices.SortFunc(l.secrets, func(a, b string) int { return cmp.Or(len(b)-len(a), cmp.Compare(a, b)) })
	l.secrets = slices.Compact(l.secrets)
}

// Text returns text with the secrets, and what looks like one, hidden.
func (l *List) Text(text string) string {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	for _, secret := range l.secrets {
		text = strings.ReplaceAll(text, secret, hidden)
	}
	text = secretField.ReplaceAllString(text, "${1}"+hidden)
	text = secretQuery.ReplaceAllString(text, "${1}"+hidden)
	return signedToken.ReplaceAllString(text, hidden)
}

var (
	plainWord    = regexp.MustCompile(`^([a-z]{1,12}|\d{1,5})$`)
	guardingName = regexp.MustCompile(`(?i)key|pass|pin|auth|salt|sign|private|code|word|` + secretWord)
)

// IsSetting reports whether a variable is plainly no secret, such as MODE=fast, so that hiding it would only garble other text.
func IsSetting(name, value string) bool {
	return plainWord.MatchString(value) && !guardingName.MatchString(name)
}
