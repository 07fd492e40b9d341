package yamlfile

import (
	"encoding"
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

// Decode fills a struct or a slice by the json tags of its fields. A json.RawMessage takes any value.
//
// An empty list or section leaves its field as it was. Any other empty value is refused, since it would pass for a
// zero or a default. The exceptions are the texts of a map, and a field with the tag `empty:"ok"`.
//
// A list with the tag `under:"a,b"` may also be written as {a: LIST}. b is a key that is refused there by name.
func (d *Document) Decode(into any) error {
	return d.decode(d.root, reflect.ValueOf(into).Elem(), "the file")
}

func (d *Document) decode(n *node, into reflect.Value, name string) error {
	if n.kind == nullKind {
		return nil
	}
	if len(n.keys) == 1 && n.keys[0].bare {
		return d.unquoted(n)
	}
	switch target := into.Addr().Interface().(type) {
	case *json.RawMessage:
		var err error
		*target, err = d.appendJSON(nil, n)
		return err
	case encoding.TextUnmarshaler:
		return d.decodeScalar(n, name, func(text string) error { return target.UnmarshalText([]byte(text)) })
	}
	switch into.Kind() {
	case reflect.Pointer:
		into.Set(reflect.New(into.Type().Elem()))
		return d.decode(n, into.Elem(), name)
	case reflect.Struct, reflect.Map:
		return d.decodeKeys(n, into, name)
	case reflect.Slice:
		return d.decodeList(n, into, name)
	}
	return d.decodeScalar(n, name, func(text string) error { return setScalar(into, text) })
}

func (d *Document) unquoted(n *node) error {
	return d.errorf(n, `{%s} needs quotes around it if it is a placeholder, or else a ": value"`, n.keys[0].text)
}

func (d *Document) decodeScalar(n *node, name string, set func(text string) error) error {
	if n.kind == listKind || n.kind == mapKind {
		return d.errorf(n, "%s must be a single value, not a list or a set of keys", name)
	}
	if err := set(n.text); err != nil {
		return d.errorf(n, "%s %w", name, err)
	}
	return nil
}

var booleans = map[string]bool{"true": true, "yes": true, "on": true, "false": false, "no": false, "off": false}

func setScalar(into reflect.Value, text string) error {
	switch into.Kind() {
	case reflect.Bool:
		value, known := booleans[strings.ToLower(strings.TrimSpace(text))]
		if !known {
			return fmt.Errorf("%s is neither true nor false", quantity.Quote(text))
		}
		into.SetBool(value)
	case reflect.Int:
		value, err := quantity.Whole(text)
		into.SetInt(int64(value))
		return err
	case reflect.Float64:
		value, err := quantity.Number(text)
		into.SetFloat(value)
		return err
	default:
		into.SetString(text)
	}
	return nil
}

// decodeList takes a lone value as a list of one.
func (d *Document) decodeList(n *node, into reflect.Value, name string) error {
	items := n.values
	if n.kind != listKind {
		items = []*node{n}
	}
	into.Set(reflect.MakeSlice(into.Type(), len(items), len(items)))
	for i, item := range items {
		if item.kind == nullKind || isLost(item, into.Type().Elem()) {
			return d.errorf(item, "an entry of %s is empty", name)
		}
		if err := d.decode(item, into.Index(i), "an entry of "+name); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) decodeKeys(n *node, into reflect.Value, name string) error {
	if n.kind != mapKind {
		return d.errorf(n, "%s must be a set of keys and values", name)
	}
	if into.Kind() == reflect.Map {
		return d.decodeMap(n, into)
	}
	names, fields := fieldsOf(into.Type())
	for i, key := range n.keys {
		field, known := fields[key.text]
		if !known && (key.text != "$schema" || n != d.root) {
			return d.errorf(key, "unknown key %s; %s", quantity.Quote(key.text), suggest.Hint(key.text, names))
		}
		if !known {
			continue
		}
		if err := d.lift(n, i, field.Tag.Get("under")); err != nil {
			return err
		}
		if field.Tag.Get("empty") != "ok" && isLost(n.values[i], field.Type) {
			return d.empty(key)
		}
		if err := d.decode(n.values[i], into.FieldByIndex(field.Index), key.text); err != nil {
			return err
		}
	}
	return nil
}

// lift puts the value of {under: value} in the place of the section, which is a key's value in n.
// The places of later errors are then the same for both spellings.
func (d *Document) lift(n *node, index int, under string) error {
	section := n.values[index]
	if under == "" || section.kind != mapKind || len(section.keys) == 0 {
		return nil
	}
	// Any other set of keys is one entry of the list.
	isSection := func(key *node) bool { return slices.Contains(strings.Split(under, ","), key.text) }
	if !slices.ContainsFunc(section.keys, isSection) {
		return nil
	}
	only, _, _ := strings.Cut(under, ",")
	for _, key := range section.keys {
		if key.text != only {
			return d.errorf(key, "%s takes only %s here; %s belongs at the top of the file, or under %s",
				n.keys[index].text, only, quantity.Quote(key.text), only)
		}
	}
	n.values[index] = section.values[0]
	return nil
}

// isLost reports whether a value is empty, and would leave no trace in a field of this type.
func isLost(value *node, t reflect.Type) bool {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	switch {
	case value.kind != nullKind:
		return t.Kind() == reflect.String && value.kind == textKind && value.text == ""
	case t == reflect.TypeFor[json.RawMessage]():
		return true
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return true
	}
	return t.Kind() != reflect.Struct && t.Kind() != reflect.Map && t.Kind() != reflect.Slice
}

func (d *Document) empty(key *node) error {
	return d.errorf(key, "%s has no value; give it one, or remove the key", key.text)
}

// decodeMap decodes over any entry that the map already has.
func (d *Document) decodeMap(n *node, into reflect.Value) error {
	if into.IsNil() {
		into.Set(reflect.MakeMap(into.Type()))
	}
	for i, key := range n.keys {
		mapKey := reflect.ValueOf(key.text).Convert(into.Type().Key())
		value := reflect.New(into.Type().Elem()).Elem()
		if value.Kind() != reflect.String && isLost(n.values[i], value.Type()) {
			return d.empty(key)
		}
		if existing := into.MapIndex(mapKey); existing.IsValid() {
			value.Set(existing)
		}
		if err := d.decode(n.values[i], value, key.text); err != nil {
			return err
		}
		into.SetMapIndex(mapKey, value)
	}
	return nil
}

func fieldsOf(structure reflect.Type) (names []string, fields map[string]reflect.StructField) {
	fields = map[string]reflect.StructField{}
	for _, field := range reflect.VisibleFields(structure) {
		if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" && name != "-" {
			names = append(names, name)
			fields[name] = field
		}
	}
	return names, fields
}

// appendJSON keeps the order of keys, which a game's server may rely on.
func (d *Document) appendJSON(out []byte, n *node) ([]byte, error) {
	switch n.kind {
	case nullKind:
		return append(out, "null"...), nil
	case textKind:
		return appendText(out, n.text), nil
	case numberKind, boolKind:
		return append(out, n.json...), nil
	}
	brackets := "[]"
	if n.kind == mapKind {
		brackets = "{}"
	}
	out = append(out, brackets[0])
	for i, value := range n.values {
		if i > 0 {
			out = append(out, ',')
		}
		if n.kind == mapKind {
			if n.keys[i].bare {
				return nil, d.unquoted(&node{line: n.line, column: n.column, keys: n.keys[i:]})
			}
			out = append(appendText(out, n.keys[i].text), ':')
		}
		var err error
		if out, err = d.appendJSON(out, value); err != nil {
			return nil, err
		}
	}
	return append(out, brackets[1]), nil
}

func appendText(out []byte, text string) []byte {
	var quoted strings.Builder
	encoder := json.NewEncoder(&quoted)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text)
	return append(out, strings.TrimSuffix(quoted.String(), "\n")...)
}
