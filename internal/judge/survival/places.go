package survival

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

const (
	mostPaths = 500
	deepest   = 10
	// sizeOf ends the path at which a list's or a map's size is.
	sizeOf = "#"
	// anyKey stands in a path for an index, or for a key that is an id.
	anyKey = "*"
	// wordAt begins the path of a word in a message that is not JSON, of which the first mostWords are looked at.
	wordAt    = "word "
	mostWords = 32
)

// place is where in a stream's messages a value is. The empty path is all of a message that is not JSON.
type place struct {
	stream
	path string
}

// value is all that one message has at a path: every player's score, for players.*.score.
type value struct {
	text string
	// sum is meaningful if all of them are numbers.
	sum     float64
	numeric bool
	count   int
}

func (v value) isEmpty() bool { return v.text == "null" || v.text == `""` }

// isMoment reports whether it is Unix time in seconds or milliseconds, whatever its name.
func (v value) isMoment() bool {
	const earliest, latest = 1.7e9, 2.5e9
	isNow := func(seconds float64) bool { return seconds > earliest && seconds < latest }
	each := v.sum / float64(v.count)
	return v.numeric && (isNow(each) || isNow(each/1000))
}

type sample struct {
	phase Phase
	at    time.Duration
	value
}

// leaves gathers the values of one message, by path.
type leaves struct {
	byPath map[string][]gjson.Result
	// unordered has the paths that lead through a map, whose order means nothing.
	unordered map[string]bool
	byID      map[string]bool
}

// valuesIn takes a message apart. The items of a list, and of a map by id, are one value together: so ids do not
// matter, and a board has gone back only if all of it has.
func valuesIn(kind, text string, byID map[string]bool) map[string]value {
	const longestPrefix = 32
	// JSON may follow a label, as in Socket.IO's 42["state",{}].
	start := strings.IndexAny(text, "{[")
	if start < 0 || start > longestPrefix || !holdsJSON(text[start:]) {
		return wordsIn(kind, text)
	}
	found := leaves{map[string][]gjson.Result{}, map[string]bool{}, byID}
	found.walk(gjson.Parse(text[start:]), "", 0, false)
	values := make(map[string]value, len(found.byPath))
	for path, items := range found.byPath {
		joined := value{numeric: true, count: len(items)}
		texts := make([]string, len(items))
		for i, item := range items {
			texts[i] = item.Raw
			joined.sum += item.Num
			joined.numeric = joined.numeric && item.Type == gjson.Number
		}
		if found.unordered[path] {
			slices.Sort(texts)
		}
		joined.text = strings.Join(texts, ", ")
		values[path] = joined
	}
	return values
}

// wordsIn returns a message whole, and if it is text each word too, since one that varies would hide the others.
func wordsIn(kind, text string) map[string]value {
	values := map[string]value{"": {text: text, count: 1}}
	separates := func(r rune) bool { return unicode.IsSpace(r) || strings.ContainsRune("|,;:=", r) }
	words := strings.FieldsFunc(text, separates)
	if len(words) < 2 || !isText(text) {
		return values
	}
	for i, word := range words[:min(len(words), mostWords)] {
		number := gjson.Parse(word)
		isNumber := number.Type == gjson.Number && gjson.Valid(word)
		path := fmt.Sprintf("%s%d of %s", wordAt, i+1, kind)
		values[path] = value{text: word, sum: number.Num, numeric: isNumber, count: 1}
	}
	return values
}

func isText(text string) bool { return utf8.ValidString(text) && !strings.ContainsRune(text, 0) }

func isWord(path string) bool { return strings.HasPrefix(path, wordAt) }

// addKeys files each name in a path under the path that leads to it.
func addKeys(keys map[string]map[string]bool, path string) {
	names := strings.Split(path, ".")
	for i := 1; i < len(names); i++ {
		parent := strings.Join(names[:i], ".")
		if names[i] == sizeOf || names[i] == anyKey {
			continue
		}
		if keys[parent] == nil {
			keys[parent] = map[string]bool{}
		}
		keys[parent][names[i]] = true
	}
}

// mapsByID finds the maps that have no key in common in two rooms. Their keys are ids, though they may hold no digit.
func mapsByID(one, other *Transcript) map[string]bool {
	byID := map[string]bool{}
	others := other.keys()
	for path, keys := range one.keys() {
		byID[path] = len(others[path]) > 0
		for key := range keys {
			byID[path] = byID[path] && !others[path][key]
		}
	}
	return byID
}

func holdsJSON(text string) bool {
	text = strings.TrimSpace(text)
	return text != "" && (text[0] == '{' || text[0] == '[') && gjson.Valid(text)
}

func (l leaves) walk(node gjson.Result, path string, depth int, unordered bool) {
	if node.Type == gjson.String && holdsJSON(node.Str) {
		node = gjson.Parse(node.Str)
	}
	if node.Type != gjson.JSON || depth == deepest {
		l.add(path, node, unordered)
		return
	}
	size := 0
	isList := node.IsArray()
	node.ForEach(func(key, child gjson.Result) bool {
		size++
		isID := !isList && (l.byID[path] || strings.ContainsAny(key.Str, "0123456789:"))
		name := key.Str
		if isList || isID {
			name = anyKey
		}
		l.walk(child, join(path, name), depth+1, unordered || isID)
		return true
	})
	// A message's own keys differ with what it has to say.
	if depth > 0 || isList {
		l.add(join(path, sizeOf), gjson.Parse(strconv.Itoa(size)), unordered)
	}
}

func (l leaves) add(path string, leaf gjson.Result, unordered bool) {
	if l.byPath[path] != nil || len(l.byPath) < mostPaths {
		l.byPath[path] = append(l.byPath[path], leaf)
		l.unordered[path] = l.unordered[path] || unordered
	}
}

func join(path, name string) string {
	if path == "" {
		return name
	}
	return path + "." + name
}

func isSize(path string) bool { return strings.HasSuffix(path, sizeOf) }

var (
	wordInName = regexp.MustCompile(`[A-Z]+[a-z]*|[a-z]+`)
	// A counter of messages behaves just like a score, so only its name tells them apart.
	passingWords = strings.Fields("id uuid re ack seq sequence nonce token tick ticks frame t ts time timestamp now " +
		"at ms clock uptime elapsed epoch latency ping rtt")
	// These tell of the object's present life, and are meant to begin again with the next.
	diagnosticWords = strings.Fields("debug diagnostics metrics perf telemetry instance isolate boot")
	presenceWords   = strings.Fields("presence cursor cursors online connected connections typing awareness viewers " +
		"spectators peers")
)

func wordsOf(name string) []string {
	words := wordInName.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// isNamedPassing reports whether a path ends in the name of an id, a clock or a tick number, or is a diagnostic's.
func isNamedPassing(path string) bool {
	words := wordsOf(path)
	if slices.ContainsFunc(words, func(word string) bool { return slices.Contains(diagnosticWords, word) }) {
		return true
	}
	// createdAt is a time, but a bare "at" is as often a position.
	if path == "at" || strings.HasSuffix(path, ".at") {
		return false
	}
	return !isSize(path) && len(words) > 0 && slices.Contains(passingWords, words[len(words)-1])
}

// isNamedPresence reports whether a place is named as what players bring with them.
func isNamedPresence(where place) bool {
	return slices.ContainsFunc(wordsOf(where.kind+" "+where.path), func(word string) bool {
		return slices.Contains(presenceWords, word)
	})
}
