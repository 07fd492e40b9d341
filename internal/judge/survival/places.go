package survival

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

const (
	mostPaths = 500
	deepest   = 10
	// sizeOf ends the path at which a list's or a map's size is.
	sizeOf = "#"
	// anyKey stands in a path for an index, or for a key that is an id.
	anyKey = "*"
)

// place is where in a stream's messages a value is. The path of a message that is not JSON is empty.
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
}

// valuesIn takes a message apart. The items of a list, and of a map by id, are one value together: so ids do not
// matter, and a board has gone back only if all of it has.
func valuesIn(text string) map[string]value {
	if !holdsJSON(text) {
		return map[string]value{"": {text: text, count: 1}}
	}
	found := leaves{map[string][]gjson.Result{}, map[string]bool{}}
	found.walk(gjson.Parse(text), "", 0, false)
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
		isID := !isList && strings.ContainsAny(key.Str, "0123456789:")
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
	presenceWords = strings.Fields("presence cursor cursors online connected connections typing awareness viewers " +
		"spectators peers")
)

func wordsOf(name string) []string {
	words := wordInName.FindAllString(name, -1)
	for i, word := range words {
		words[i] = strings.ToLower(word)
	}
	return words
}

// isNamedPassing reports whether a path ends in the name of an id, a clock or a tick number.
func isNamedPassing(path string) bool {
	words := wordsOf(path)
	return !isSize(path) && len(words) > 0 && slices.Contains(passingWords, words[len(words)-1])
}

// isNamedPresence reports whether a place is named as what players bring with them.
func isNamedPresence(where place) bool {
	return slices.ContainsFunc(wordsOf(where.kind+" "+where.path), func(word string) bool {
		return slices.Contains(presenceWords, word)
	})
}
