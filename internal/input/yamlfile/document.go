// Package yamlfile reads the YAML and JSON files that users write. It is strict
// about keys, lenient about how values are spelt, and gives the place of each error.
package yamlfile

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/roomscope/roomscope/internal/input/textfile"
)

// Limits on a document.
const (
	MaxBytes = 256 << 10
	MaxDepth = 32
	// MaxValues counts each use of an alias as all that it stands for.
	MaxValues = 50_000
	// MaxTextBytes bounds all keys and values together, and counts aliases in the same way.
	MaxTextBytes = 4 << 20
)

type kind int

const (
	nullKind kind = iota
	textKind
	numberKind
	boolKind
	listKind
	mapKind
)

type node struct {
	kind kind
	// text is a scalar as it was written, without quotes.
	text string
	// json is a number or a boolean in JSON's spelling.
	json         string
	keys, values []*node
	// bare marks the key of {name}, which is nearly always a placeholder without its quotes.
	bare         bool
	line, column int
}

// Document is a parsed file.
type Document struct {
	name string
	root *node
	// values and textBytes count what has been read, for the limits.
	values, textBytes int
}

// Load reads and parses a file.
func Load(path string) (*Document, error) {
	data, err := textfile.ReadRaw(path, MaxBytes)
	if err != nil {
		return nil, err
	}
	return Parse(path, data)
}

// Parse parses YAML, or JSON with or without comments. name begins each error.
func Parse(name string, data []byte) (*Document, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d KiB", name, MaxBytes>>10)
	}
	text, err := textfile.Clean(name, data)
	if err != nil {
		return nil, err
	}
	document := &Document{name: name}
	isJSON, err := document.parseJSON(text)
	if !isJSON {
		err = document.parseYAML(bytes.TrimRight(text, " \t\n\x1a"))
	}
	if err != nil {
		return nil, err
	}
	if document.root == nil || document.root.kind == nullKind {
		return nil, fmt.Errorf("%s is empty", name)
	}
	return document, nil
}

// ErrorAt places an error at a value, such as "actions.0.rate", or as near to it as the file goes.
func (d *Document) ErrorAt(path string, err error) error {
	at, _ := d.find(path)
	return d.errorf(at, "%w", err)
}

// Has reports whether the file has a key, such as "groups.0.seats", even with an empty value.
func (d *Document) Has(path string) bool {
	_, found := d.find(path)
	return found
}

// find returns the value at a path, or else the nearest one above it.
func (d *Document) find(path string) (at *node, found bool) {
	at = d.root
	// A key may itself hold dots, so a step that is not found is joined to the next.
	var key string
	for step := range strings.SplitSeq(path, ".") {
		if next := at.child(key + step); next != nil {
			at, key = next, ""
		} else {
			key += step + "."
		}
	}
	return at, key == ""
}

func (n *node) child(step string) *node {
	for i, value := range n.values {
		if n.kind == mapKind && n.keys[i].text == step || n.kind == listKind && strconv.Itoa(i) == step {
			return value
		}
	}
	// A lone value is a list of one.
	if step == "0" && n.kind != listKind {
		return n
	}
	return nil
}

func (d *Document) errorf(at *node, format string, args ...any) error {
	return fmt.Errorf("%s:%d:%d: %w", d.name, at.line, at.column, fmt.Errorf(format, args...))
}

// admit counts a new value, and refuses it if the document then has too many or is too deep.
func (d *Document) admit(at *node, depth int) error {
	d.values++
	if d.values > MaxValues {
		return d.errorf(at, "more than the limit of %d values", MaxValues)
	}
	if depth > MaxDepth {
		return d.tooDeep(at)
	}
	return nil
}

// admitText counts a key's or a value's text, which an alias can repeat far beyond the size of the file.
func (d *Document) admitText(at *node) error {
	d.textBytes += len(at.text)
	if d.textBytes > MaxTextBytes {
		return d.errorf(at, "with its aliases written out, the file has more than the limit of %d MiB of text; "+
			"repeat this less often", MaxTextBytes>>20)
	}
	return nil
}

func (d *Document) tooDeep(at *node) error {
	return d.errorf(at, "nested deeper than the limit of %d levels", MaxDepth)
}

func (d *Document) checkKeys(mapping *node) error {
	seen := map[string]*node{}
	for _, key := range mapping.keys {
		if first := seen[key.text]; first != nil {
			return d.errorf(key, "key %q is already on line %d", key.text, first.line)
		}
		seen[key.text] = key
	}
	return nil
}
