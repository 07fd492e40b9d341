package infer

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// placeIn returns where a capture finds a value in what was heard in answer to m, and the key there.
func placeIn(m, heard *message, value string, onlyIfID bool) (place, key string) {
	isID := looksLikeID(value)
	if heard.form == asJSON {
		for _, l := range heard.leaves {
			fits := isID || !onlyIfID && (issuedKey.MatchString(l.key()) || shortCode.MatchString(value))
			if l.text() == value && !l.isSize && l.path != heard.kind.path && fits && (place == "" || !l.inList()) {
				place, key = cmp.Or(l.path, "."), l.key()
				if !l.inList() {
					return place, key
				}
			}
		}
	}
	body := string(heard.event.Answer)
	if m.form != asRequest {
		body = string(m.event.Data)
	}
	const shortestPart = 4
	if place != "" || len(value) < shortestPart || m.event.Binary {
		return place, key
	}
	if strings.TrimSpace(body) == value {
		return ".", ""
	}
	if place, key = placeInHeaders(m, value); place != "" {
		return place, key
	}
	inLink := strings.Contains(body, "/"+value) && heard.document.Exists()
	if isID || inLink || shortCode.MatchString(value) && !m.event.Page {
		return patternFor(body, value), ""
	}
	return "", ""
}

func placeInHeaders(m *message, value string) (place, key string) {
	isID := looksLikeID(value)
	for _, name := range slices.Sorted(maps.Keys(m.event.AnswerHeader)) {
		header := m.event.AnswerHeader.Get(name)
		if header == value && isID {
			return "header:" + name, strings.TrimPrefix(name, "X-")
		}
		if pattern := patternFor(header, value); pattern != "" && (name == "Location" || isID) {
			return "header:" + name + " " + pattern, ""
		}
	}
	return "", ""
}

var lastWords = regexp.MustCompile(`[A-Za-z_]{0,24}[^A-Za-z0-9_{}]{1,6}$`)

// patternFor returns a capture that finds a value in a text by what stands before it, or "".
func patternFor(within, value string) string {
	letters := `([\w-]+)`
	if strings.Trim(word.ReplaceAllString(value, ""), " ") != "" || strings.Contains(value, ".") {
		letters = `([\w.+/=~-]+)`
	}
	for at := 0; ; at += len(value) {
		next := strings.Index(within[at:], value)
		if next < 0 {
			return ""
		}
		at += next
		before := lastWords.FindString(within[max(0, at-32):at])
		for _, pattern := range []string{regexp.QuoteMeta(before) + letters, letters + "$"} {
			expression, err := regexp.Compile(pattern)
			if err != nil {
				continue
			}
			if found := expression.FindStringSubmatch(within); found != nil && found[1] == value {
				return "regex:" + pattern
			}
		}
	}
}
