package infer

import (
	"fmt"
	"regexp"
	"strings"
)

var identifier = regexp.MustCompile(`^[A-Za-z_$][\w$]*$`)

// script writes a value as JavaScript.
func script(n node) string {
	var parts []string
	for i, item := range n.items {
		switch {
		case n.sort == listNode:
			parts = append(parts, script(item))
		case identifier.MatchString(n.keys[i]):
			parts = append(parts, n.keys[i]+": "+script(item))
		case scriptPlaceholder.MatchString(n.keys[i]):
			parts = append(parts, "["+script(text(n.keys[i]))+"]: "+script(item))
		default:
			parts = append(parts, toJSON(n.keys[i])+": "+script(item))
		}
	}
	switch n.sort {
	case listNode:
		return "[" + strings.Join(parts, ", ") + "]"
	case mapNode:
		return "{ " + strings.Join(parts, ", ") + " }"
	case textNode:
		return scriptText(n.text, "%s")
	}
	return n.text
}

var scriptPlaceholder = regexp.MustCompile(`\{\{|\{(\w+)(?: ([\w ]+))?\}`)

func scriptPath(path string) string { return scriptText(path, "encodeURIComponent(%s)") }

// scriptText joins the parts of a text, each of which is quoted, so that nothing recorded can become code.
// wrap is the format in which the code of a placeholder goes.
func scriptText(value, wrap string) string {
	var parts []string
	var plain strings.Builder
	flush := func() {
		if plain.Len() > 0 {
			parts = append(parts, toJSON(plain.String()))
			plain.Reset()
		}
	}
	found := scriptPlaceholder.FindAllStringSubmatch(value, -1)
	for i, between := range scriptPlaceholder.Split(value, -1) {
		plain.WriteString(between)
		if i < len(found) && found[i][0] == "{{" {
			plain.WriteString("{")
		} else if i < len(found) {
			flush()
			parts = append(parts, fmt.Sprintf(wrap, scriptValue(found[i][1], found[i][2])))
		}
	}
	flush()
	if parts == nil {
		return `""`
	}
	return strings.Join(parts, " + ")
}

func scriptValue(name, argument string) string {
	switch name {
	case "player":
		return "player.id"
	case "room", "seat":
		return "player." + name
	case "uuid":
		return "crypto.randomUUID()"
	case "time", "id":
		return "Date.now()"
	case "env":
		return "process.env." + argument
	case "int":
		return "Number(\"1\" + random(\"0123456789\", " + fmt.Sprint(strings.Index(argument, " ")-1) + "))"
	case "hex":
		return `random("0123456789abcdef", ` + argument + ")"
	case "digits":
		return `random("0123456789", ` + argument + ")"
	case "letters":
		return `random("ABCDEFGHIJKLMNOPQRSTUVWXYZ", ` + argument + ")"
	}
	return "values." + name
}
