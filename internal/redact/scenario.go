package redact

import (
	"cmp"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

var (
	publicHeader = regexp.MustCompile(`(?i)^(accept.*|content-.*|cache-control|host|origin|referer|user-agent|` +
		`cf-connecting-ip|cf-ipcountry|x-forwarded-.*|x-real-ip|x-requested-with|sec-fetch-.*)$`)
	placeholder = regexp.MustCompile(`\{[A-Za-z_][^{}"]*\}`)
	// prose is such as "Test table", "ABCD", "bot-" or "12". A few words joined by dashes may be a password.
	prose       = regexp.MustCompile(`^\W*(([A-Z]?[a-z]{1,12}([_-][a-z]{1,12})?|[A-Z]{1,8}|\d{1,5})(,? |[_.:/-]?$))*$`)
	jsonLiteral = regexp.MustCompile(`"(?:[^"\\]|\\.)*":?|[\d.]+`)
)

// Literals returns the secrets that are written into a scenario, which is given as JSON. In headers and set-up
// bodies, that is all but plain words. Elsewhere in what players send, it is what is named or shaped like one.
func Literals(scenario []byte) (secrets []string) {
	walk(gjson.ParseBytes(scenario), nil, func(keys []string, text string) {
		secrets = append(secrets, literalsAt(keys, text)...)
	})
	return slices.DeleteFunc(distinct(secrets...), func(secret string) bool { return len(secret) < shortestSecret })
}

func literalsAt(keys []string, text string) []string {
	name := keys[len(keys)-1]
	under := func(names ...string) bool {
		return slices.ContainsFunc(keys, func(key string) bool { return slices.Contains(names, key) })
	}
	switch {
	case under("json", "form", "body") && under("setup"):
		return inFields(name, text, unlessProse)
	case under("json", "form", "body", "send", "set"):
		return inFields(name, text, ifNamed)
	case under("capture"):
		return nil
	case under("headers"):
		return inHeader(name, text)
	case under("subprotocols"):
		const longestName = 24
		return slices.DeleteFunc(literalParts(text), func(part string) bool { return len(part) <= longestName })
	case slices.Contains([]string{"path", "get", "post", "put", "patch", "delete"}, name):
		_, query, _ := strings.Cut(text, "?")
		return inPairs(query, "&", ifNamedOrShaped)
	}
	return nil
}

// A rule reports whether a literal with a name is a secret.
type rule func(name, literal string) bool

func ifNamed(name, _ string) bool { return credentialName.MatchString(name) }

func ifNamedOrShaped(name, literal string) bool {
	return ifNamed(name, literal) || name == "key" || couldBeToken(literal)
}

func unlessProse(name, literal string) bool {
	if roomName.MatchString(name) || name == "code" && !couldBeToken(literal) {
		return false
	}
	return ifNamed(name, literal) || strings.HasSuffix(strings.ToLower(name), "key") || !prose.MatchString(literal)
}

func inHeader(name, text string) []string {
	switch {
	case publicHeader.MatchString(name):
		return nil
	case strings.EqualFold(name, "Cookie"):
		return inPairs(text, ";", func(name, value string) bool { return !IsSetting(name, value) })
	}
	isSecret := func(name, value string) bool { return guardingName.MatchString(name) || unlessProse(name, value) }
	return append(inValue(name, authScheme.ReplaceAllString(text, ""), isSecret), basicPassword(text))
}

// basicPassword is the password in the value of an Authorization header, or "".
func basicPassword(value string) string {
	request := http.Request{Header: http.Header{"Authorization": {value}}}
	_, password, _ := request.BasicAuth()
	return password
}

// inFields looks into a text that is itself JSON or a form, so that its keys are kept.
func inFields(name, text string, isSecret rule) (secrets []string) {
	switch {
	case strings.IndexAny(text, "{[") == 0 && gjson.Valid(text):
		walk(gjson.Parse(text), nil, func(keys []string, leaf string) {
			secrets = append(secrets, inValue(keys[len(keys)-1], leaf, isSecret)...)
		})
		return secrets
	case name == "body" && strings.Contains(strings.TrimRight(text, "="), "="):
		return inPairs(text, "&", isSecret)
	}
	return inValue(name, text, isSecret)
}

func inPairs(text, separator string, isSecret rule) (secrets []string) {
	for pair := range strings.SplitSeq(text, separator) {
		name, value, _ := strings.Cut(strings.TrimSpace(pair), "=")
		for _, secret := range inValue(name, value, isSecret) {
			decoded, _ := url.QueryUnescape(secret)
			secrets = append(secrets, secret, cmp.Or(decoded, secret))
		}
	}
	return secrets
}

func inValue(name, text string, isSecret rule) []string {
	return slices.DeleteFunc(literalParts(text), func(part string) bool { return !isSecret(name, part) })
}

// literalParts returns what lies between the placeholders of a text.
func literalParts(text string) []string {
	parts := placeholder.Split(text, -1)
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
	}
	return parts
}

// WithoutLiterals returns compact JSON with the secrets hidden in its values. The same JSON and secrets always give
// the same result, so the shards of one scenario still agree. Nothing is kept by which a guess could be checked.
func WithoutLiterals(document []byte, secrets []string) json.RawMessage {
	var known index
	for _, secret := range secrets {
		for _, text := range textSpellings(secret) {
			known.add(text, Hidden)
		}
	}
	return jsonLiteral.ReplaceAllFunc(document, func(literal []byte) []byte {
		value := gjson.ParseBytes(literal)
		isKey := literal[len(literal)-1] == ':'
		if value.Type == gjson.Number && slices.Contains(secrets, value.Raw) {
			return gjson.AppendJSONString(nil, Hidden)
		}
		if hidden := known.hide(value.Str); hidden != value.Str && !isKey {
			return gjson.AppendJSONString(nil, hidden)
		}
		return literal
	})
}
