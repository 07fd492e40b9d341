// Package redact keeps secrets out of text that is printed or saved.
//
// A secret is known by where it came from: the environment, a scenario's headers and set-up, a cookie or a capture.
// Names and shapes are only a second line of defence, for what a game sends and no player keeps.
package redact

import (
	"regexp"
	"strings"
	"sync"
)

// Hidden stands for a secret that has no name.
const Hidden = "[secret]"

// A shorter value is a setting, and hiding it would only garble other text.
const shortestSecret = 4

// List is a set of secrets. The zero value is empty, and it is safe for concurrent use.
type List struct {
	mutex sync.RWMutex
	index index
	// retired holds what players no longer keep, the oldest first.
	retired []*secret
}

// Add hides values for good, with each line of them and any token in them, however they are spelt.
func (l *List) Add(values ...string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, value := range values {
		parts := append(tokensIn(value), value)
		for line := range strings.Lines(value) {
			parts = append(parts, strings.TrimSpace(line))
		}
		for _, part := range parts {
			for _, text := range append(textSpellings(part), binarySpellings(part)...) {
				l.index.add(text, Hidden)
			}
		}
	}
}

// Known returns text with the secrets hidden. It is for code, where key=? only looks like one.
func (l *List) Known(text string) string {
	l.mutex.RLock()
	defer l.mutex.RUnlock()
	return l.index.hide(text)
}

// Text returns text with the secrets, and what looks like one, hidden.
func (l *List) Text(text string) string {
	text = l.Known(text)
	text = hideNamed(secretField, text)
	text = hideNamed(secretProperty, text)
	text = hideNamed(secretQuery, text)
	return signedToken.ReplaceAllString(text, Hidden)
}

var (
	secretField = regexp.MustCompile(`(?i)("\w*` + secretWord + `\w*"\s*:\s*")((?:[^"\\]|\\.)*)`)
	// secretProperty is a field as JavaScript's console prints it.
	secretProperty = regexp.MustCompile(`(?i)(\b\w*` + secretWord + `\w*'?(?:: | => )')((?:[^'\\]|\\.)*)`)
	secretQuery    = regexp.MustCompile(`(?i)(\b(?:\w*` + secretWord + `\w*|key)=)([^&\s"';]+)`)
	signedToken    = regexp.MustCompile(`\b(?:v1|eyJ[\w-]+)\.[\w-]{8,}\.[\w-]{16,}`)
	// shownByName is a value that is hidden already, or a placeholder.
	shownByName = regexp.MustCompile(`^(Bearer )?(\{[\w-]+\}|\[secret:[\w-]+\])\W*$`)
)

// hideNamed hides the values that a pattern finds. Its first group is the name, and its second the value.
func hideNamed(pattern *regexp.Regexp, text string) string {
	return pattern.ReplaceAllStringFunc(text, func(match string) string {
		groups := pattern.FindStringSubmatch(match)
		if shownByName.MatchString(groups[2]) {
			return match
		}
		return groups[1] + Hidden
	})
}
