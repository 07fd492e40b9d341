package infer

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// form is how a message is written.
type form int

const (
	asJSON form = iota
	asWords
	asBytes
	// asRequest is a request or an upgrade, whose parts are the keys of its document.
	asRequest
)

// message is anything that a player sent or was sent, taken apart.
type message struct {
	event  tape.Event
	player *player
	at     time.Duration
	sent   bool
	form   form
	// prefix comes before the JSON. gaps has what comes before each word, and after the last.
	prefix   string
	gaps     []string
	document gjson.Result
	leaves   []leaf
	kind     kind
	// answer is that of a request.
	answer *message
}

// kind tells one sort of message from the others.
type kind struct {
	name string
	// path is the leaf that has the name. It is empty for one that is named after its first key, or in another way.
	path string
}

var (
	word      = regexp.MustCompile(`[\w.-]+`)
	firstWord = regexp.MustCompile(`^[A-Za-z_]{1,24}`)
	plainJSON = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
)

// parse reads a message. decode turns a binary one into JSON, and may be nil.
func parse(data []byte, binary, sent bool, decode decoder) *message {
	m := &message{sent: sent}
	text := string(data)
	if binary {
		decoded, ok := decode.read(data)
		if !ok {
			m.form = asBytes
			m.kind.name = fmt.Sprintf("hex:%.1x", data)
			return m
		}
		text = decoded
	}
	const longestPrefix = 64
	if start := strings.IndexAny(text, "{["); start >= 0 && start <= longestPrefix && gjson.Valid(text[start:]) {
		m.prefix = strings.TrimLeft(text[:start], " \t\r\n")
		m.takeApart(text[start:])
		m.kind = m.kindOfJSON()
		return m
	}
	m.form = asWords
	words := word.FindAllString(text, mostLeaves)
	m.gaps = word.Split(text, len(words)+1)
	if len(words) == 0 {
		m.gaps = []string{text}
	}
	items := make([]any, len(words))
	for i, w := range words {
		items[i] = w
		if plainJSON.MatchString(w) {
			items[i] = json.Number(w)
		}
	}
	m.takeApart(toJSON(items))
	m.kind.name = "text"
	if len(words) == 1 && len(text) <= 2 || firstWord.FindString(text) != "" && !looksLikeID(words[0]) {
		m.kind = kind{words[0], "0"}
	}
	return m
}

var kindKeys = strings.Fields("type t op kind event action cmd command method e msg ev")

func (m *message) kindOfJSON() kind {
	if name := firstWord.FindString(m.prefix); name != "" {
		return kind{name: name}
	}
	for _, key := range kindKeys {
		value := m.document.Get(key)
		isName := value.Type == gjson.String && len(value.Str) <= 48 && !strings.Contains(value.Str, " ") ||
			value.Type == gjson.Number && key != "t" && value.Num < 1000
		if isName && m.document.IsObject() {
			return kind{value.String(), key}
		}
	}
	if m.document.IsArray() && !strings.HasPrefix(m.prefix, "43") {
		for _, l := range m.leaves {
			if len(l.steps) == 1 && (l.isText() && !looksLikeID(l.text()) || l.path == "0" && l.isNumber()) {
				return kind{l.text(), l.path}
			}
		}
	}
	if m.prefix != "" {
		return kind{name: m.prefix[:min(2, len(m.prefix))]}
	}
	var first string
	m.document.ForEach(func(key, _ gjson.Result) bool {
		first = key.Str
		return false
	})
	return kind{name: cmp.Or(first, "json")}
}

// shape is the same for sends that differ only in their values.
func (m *message) shape() string {
	parts := []string{m.kind.name}
	if m.form == asBytes {
		return m.kind.name
	}
	for _, l := range m.leaves {
		part := l.slot()
		switch {
		case m.form == asRequest && l.steps[0] == "path":
		case l.inList():
			part = strings.Join(strings.Split(part, ".")[:l.firstList], ".")
		case m.form == asWords && m.kind.path != "" && len(parts) > 3:
			// What is typed has any number of words.
			continue
		case l.isText() && slices.Contains(kindKeys[:6], l.key()):
			part += "=" + l.text()
		}
		parts = append(parts, part)
	}
	slices.Sort(parts[1:])
	return strings.Join(slices.Compact(parts), " ")
}

// isError reports whether the room said no.
func (m *message) isError() bool {
	if m.form == asJSON {
		reason := m.document.Get("error")
		if reason.Exists() && !slices.Contains([]string{"null", "false", "0", `""`, "[]", "{}"}, reason.Raw) {
			return true
		}
	}
	return errorKind.MatchString(m.kind.name)
}

func toJSON(value any) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value) // It is given only texts, numbers and JSON that has been checked.
	return strings.TrimSpace(text.String())
}
