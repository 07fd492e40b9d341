package yamlfile

import (
	"bytes"
	"unicode/utf8"

	"github.com/tailscale/hujson"
)

// parseJSON reports whether text is JSON. It has a parser of its own because
// YAML's knows neither // comments nor tabs for indentation.
func (d *Document) parseJSON(text []byte) (bool, error) {
	root, err := hujson.Parse(append(text[:len(text):len(text)], '\n'))
	if err != nil {
		return false, nil //nolint:nilerr // it is then read as YAML
	}
	d.root, err = d.fromJSON(root, &cursor{text: text, line: 1, column: 1}, 0)
	return true, err
}

// cursor turns ascending offsets into lines and columns in one pass.
type cursor struct {
	text                 []byte
	offset, line, column int
}

func (c *cursor) advanceTo(offset int) (line, column int) {
	passed := c.text[c.offset:offset]
	if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
		c.line = c.line + bytes.Count(passed, []byte("\n"))
		c.column = 1
		passed = passed[last+1:]
	}
	c.offset = offset
	c.column = c.column + utf8.RuneCount(passed)
	return c.line, c.column
}

func (d *Document) fromJSON(value hujson.Value, at *cursor, depth int) (*node, error) {
	n := &node{}
	n.line, n.column = at.advanceTo(value.StartOffset)
	if err := d.admit(n, depth); err != nil {
		return nil, err
	}
	add := func(to *[]*node, child hujson.Value) error {
		converted, err := d.fromJSON(child, at, depth+1)
		*to = append(*to, converted)
		return err
	}
	switch value := value.Value.(type) {
	case *hujson.Object:
		n.kind = mapKind
		for _, member := range value.Members {
			if err := add(&n.keys, member.Name); err != nil {
				return nil, err
			}
			if err := add(&n.values, member.Value); err != nil {
				return nil, err
			}
		}
		return n, d.checkKeys(n)
	case *hujson.Array:
		n.kind = listKind
		for _, element := range value.Elements {
			if err := add(&n.values, element); err != nil {
				return nil, err
			}
		}
	case hujson.Literal:
		switch value.Kind() {
		case '"':
			n.kind = textKind
		case '0':
			n.kind = numberKind
		case 't', 'f':
			n.kind = boolKind
		}
		n.text, n.json = value.String(), string(value)
	}
	return n, nil
}
