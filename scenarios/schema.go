package scenarios

import (
	"encoding"
	"encoding/json"
	"reflect"
	"strings"
)

// Schema returns the JSON Schema of a scenario file, for editors. It is made from
// the types that Read fills, so the two cannot disagree about keys.
func Schema() []byte {
	definitions := map[string]any{}
	root := objectSchema(reflect.TypeFor[Scenario](), definitions)
	root["properties"].(map[string]any)["$schema"] = map[string]any{"type": "string"}
	root["$schema"] = "http://json-schema.org/draft-07/schema#"
	root["title"] = "Roomscope scenario"
	root["definitions"] = definitions
	text, _ := json.MarshalIndent(root, "", "  ")
	return append(text, '\n')
}

func schemaOf(t reflect.Type, definitions map[string]any) map[string]any {
	either := func(types ...string) map[string]any { return map[string]any{"type": types} }
	switch {
	case t == reflect.TypeFor[json.RawMessage]():
		return map[string]any{}
	case reflect.PointerTo(t).Implements(reflect.TypeFor[encoding.TextUnmarshaler]()):
		return either("string", "number")
	}
	switch t.Kind() {
	case reflect.Pointer:
		return schemaOf(t.Elem(), definitions)
	case reflect.Slice:
		item := schemaOf(t.Elem(), definitions)
		return map[string]any{"anyOf": []any{map[string]any{"type": "array", "items": item}, item}}
	case reflect.Map:
		return map[string]any{"type": "object", "additionalProperties": schemaOf(t.Elem(), definitions)}
	case reflect.Struct:
		definitions[t.Name()] = objectSchema(t, definitions)
		return map[string]any{"allOf": []any{map[string]any{"$ref": "#/definitions/" + t.Name()}}}
	case reflect.Bool:
		return either("boolean", "string")
	}
	return either("string", "number")
}

func objectSchema(t reflect.Type, definitions map[string]any) map[string]any {
	properties := map[string]any{}
	for _, field := range reflect.VisibleFields(t) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" {
			continue
		}
		property := schemaOf(field.Type, definitions)
		if key, _, _ := strings.Cut(field.Tag.Get("under"), ","); key != "" {
			section := map[string]any{
				"type": "object", "properties": map[string]any{key: property}, "additionalProperties": false,
			}
			property = map[string]any{"anyOf": []any{section, property}}
		}
		if doc := field.Tag.Get("doc"); doc != "" {
			property["description"] = doc
		}
		if choices := field.Tag.Get("enum"); choices != "" {
			property["enum"] = strings.Split(choices, ",")
		}
		properties[name] = property
	}
	return map[string]any{"type": "object", "properties": properties, "additionalProperties": false}
}
