package infer

import (
	"encoding/hex"
	"net/url"
	"regexp"
	"strings"
)

// stepOf returns the keys of the step that sends a message, given its document as it has been filled in.
func (r *reading) stepOf(m *message, filled node) node {
	switch m.form {
	case asRequest:
		step := node{}.with(strings.ToLower(m.event.Method), text(addressOf(filled)))
		for _, key := range []string{"headers", "json", "form", "body"} {
			step = step.with(key, filled.get(key))
		}
		return step
	case asWords:
		var joined strings.Builder
		for i, item := range filled.items {
			joined.WriteString(escaped(m.gaps[i]) + item.text)
		}
		return node{}.with("send", text(joined.String()+escaped(m.gaps[len(m.gaps)-1])))
	}
	step := node{}
	if m.prefix != "" {
		step = step.with("prefix", text(numberedPrefix.ReplaceAllString(m.prefix, "${1}{id}")))
	}
	return step.with("send", filled)
}

// numberedPrefix is Socket.IO's for a send that asks for an acknowledgement.
var numberedPrefix = regexp.MustCompile(`^(42(?:/\w+,)?)\d+$`)

var placeholder = regexp.MustCompile(`\{[^{}]*\}`)

var braceOrPlaceholder = regexp.MustCompile(`\{\{|\{[^{}"][^{}]*\}`)

// addressOf writes the path and query of a request's document.
func addressOf(filled node) string {
	// Placeholders are escaped when they are filled in.
	around := func(value string, escape func(string) string) string {
		var parts []string
		found := braceOrPlaceholder.FindAllString(value, -1)
		for i, plain := range braceOrPlaceholder.Split(value, -1) {
			parts = append(parts, escape(plain))
			if i < len(found) && found[i] == "{{" {
				parts = append(parts, escape("{"))
			} else if i < len(found) {
				parts = append(parts, found[i])
			}
		}
		return strings.Join(parts, "")
	}
	var address strings.Builder
	for _, segment := range filled.get("path").items {
		address.WriteString("/" + around(segment.text, url.PathEscape))
	}
	query := filled.get("query")
	separator := "?"
	for i, name := range query.keys {
		value := around(query.items[i].text, url.QueryEscape)
		address.WriteString(separator + around(name, url.QueryEscape) + "=" + value)
		separator = "&"
	}
	return address.String()
}

// asWritten is the document of something that was sent on the way in, with only its variables replaced.
func (r *reading) asWritten(m *message) node {
	return m.build(func(l leaf) node { return r.fillLeaf(m, l) }, func(key string) string { return r.fillText(m, key) })
}

func hexOf(m *message) string { return hex.EncodeToString(m.event.Data) }
