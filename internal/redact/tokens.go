package redact

import (
	"net/url"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"
)

const secretWord = `(?:token|secret|password|passwd|session|ticket|cookie|authorization|api_?key|credential)`

var (
	// credentialName is that of a value which is a secret whatever it looks like.
	credentialName = regexp.MustCompile(
		`(?i)` + secretWord + `|api-key|passcode|passphrase|^(pass|pwd?|pin|otp|jwt|auth)$`)
	guardingName = regexp.MustCompile(`(?i)key|pass|pin|auth|salt|sign|private|code|word|` + secretWord)
	// roomName is that of a value which says which room, and so where a finding is.
	roomName  = regexp.MustCompile(`(?i)^(room|table|lobby|match|game)[_-]?(id|code|name)?$`)
	plainWord = regexp.MustCompile(`^([a-z]{1,12}|\d{1,5})$`)
	// wording is such as waiting_for_host, waitingForHost, GAME_OVER or a number.
	wording = regexp.MustCompile(
		`^([A-Z]?[a-z]{1,12}(([A-Z]|[_.:-])[a-z]{2,12}){0,3}|[A-Z]{1,12}(_[A-Z]{2,12}){0,3}|-?\d{1,13}(\.\d+)?)$`)
	authScheme = regexp.MustCompile(`(?i)^(bearer|basic|token|bot|apikey) +`)
)

// IsSetting reports whether a variable is plainly no secret, such as MODE=fast, so that hiding it would only garble
// other text.
func IsSetting(name, value string) bool {
	return plainWord.MatchString(value) && !guardingName.MatchString(name)
}

// couldBeToken is false for a value that is as short as a room's code, or that is made of words.
func couldBeToken(value string) bool {
	const shortestToken = 10
	return len(value) >= shortestToken && !wording.MatchString(value)
}

// tokensIn returns the parts of a value that could be tokens. The value may be JSON, an address or any text.
func tokensIn(value string) (tokens []string) {
	separators := `,;"`
	switch {
	case strings.IndexAny(value, "{[") == 0 && gjson.Valid(value):
		walk(gjson.Parse(value), nil, func(keys []string, leaf string) {
			tokens = append(tokens, secretsIn(keys[len(keys)-1], leaf)...)
		})
		return tokens
	case strings.HasPrefix(value, "/") || strings.Contains(value, "://"):
		separators = "/?&=#"
		if address, err := url.Parse(value); err == nil {
			value = address.RequestURI() + "#" + address.EscapedFragment()
			if password, given := address.User.Password(); given {
				tokens = append(tokens, password)
			}
		}
	}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune(separators, r) }
	for part := range strings.FieldsFuncSeq(value, separates) {
		if couldBeToken(part) {
			tokens = append(tokens, part)
		}
	}
	return tokens
}

// secretsIn is tokensIn for a value with a name, which may say that all of it is secret.
func secretsIn(name, value string) []string {
	secrets := tokensIn(value)
	if credentialName.MatchString(name) && !slices.Contains([]string{"true", "false", "null"}, value) {
		secrets = append(secrets, authScheme.ReplaceAllString(value, ""))
	}
	return distinct(secrets...)
}

// walk visits each string and number of a JSON object or list, with the keys that lead to it.
// An item of a list has the key "".
func walk(value gjson.Result, keys []string, visit func(keys []string, leaf string)) {
	const deepest = 40
	switch {
	case value.Type == gjson.String || value.Type == gjson.Number:
		visit(keys, value.String())
	case value.Type == gjson.JSON && len(keys) < deepest:
		value.ForEach(func(key, item gjson.Result) bool {
			walk(item, append(keys, key.Str), visit)
			return true
		})
	}
}
