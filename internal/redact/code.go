package redact

import (
	"regexp"
	"strings"
)

var (
	// literal is a string in source code, with the name that it is given or compared to, if there is one.
	literal = regexp.MustCompile(`(?:(?:([\w-]+)["']?\s*(?::|[!=]?==?)|["']([\w-]+)["']\s*,)\s*)?` +
		`("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|` + "`[^`]*`?)")
	longWord     = regexp.MustCompile(`[\w+-]{16,}`)
	userPassword = regexp.MustCompile(`(://[^\s/:@]+:)[^\s/@]+@`)
	// writtenQuery is a secret in an address. Unlike secretQuery, it leaves key=? and token=${token} alone.
	writtenQuery = regexp.MustCompile(`(?i)([?&](?:\w*` + secretWord + `\w*|key)=)([\w%.~+-]+)`)
	afterScheme  = regexp.MustCompile(`(?i)(\b(?:bearer|basic) )([\w.~+/=-]+)`)
)

// Code returns a line of source code with the secrets hidden, and any that seem to be written in its strings.
func (l *List) Code(line string) string {
	line = signedToken.ReplaceAllString(l.Known(line), Hidden)
	line = literal.ReplaceAllStringFunc(line, func(match string) string {
		groups := literal.FindStringSubmatch(match)
		name, text := groups[1]+groups[2], groups[3]
		if credentialName.MatchString(name) && len(text) >= shortestSecret+len(`""`) && !strings.Contains(text, "${") {
			return strings.TrimSuffix(match, text) + text[:1] + Hidden + text[:1]
		}
		return match
	})
	line = userPassword.ReplaceAllString(line, "${1}"+Hidden+"@")
	line = hideNamed(afterScheme, hideNamed(writtenQuery, line))
	return longWord.ReplaceAllStringFunc(line, func(word string) string {
		// A name in code has a digit or two at most.
		const fewestDigits = 3
		digits := 0
		for i := range len(word) {
			if isDigit(word[i]) {
				digits++
			}
		}
		if digits >= fewestDigits {
			return Hidden
		}
		return word
	})
}
