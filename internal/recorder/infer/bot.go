package infer

import (
	_ "embed"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

//go:embed bot.ts.txt
var botFrame string

// Bot writes a bot that gets in as the recorded players did, and the scenario that has it play. The bot is in a file
// with a name. Only the bot's draft has an Env.
func (r *Recording) Bot(way WayIn, name, file string) (bot, scenario Draft) {
	made := r.read(Choice{WayIn: way})
	made.findMoves()
	var recorded []string
	for i, own := range made.roles {
		for _, step := range slices.Concat(own.rules, own.actions, own.replay[:min(len(own.replay), 3)]) {
			if line := "  //   " + step.without("reply").flow(); !slices.Contains(recorded, line) {
				recorded = append(recorded, line)
			}
		}
		// What only the moves use need not be captured.
		made.roles[i] = role{}
	}
	made.findWayIn()
	text := strings.NewReplacer("WAY_IN\n", made.botWayIn(), "JOINED", made.botJoined(),
		"RECORDED", strings.Join(recorded, "\n")).Replace(botFrame)

	p := &page{}
	made.writeHead(p, name)
	p.key("bot", node{sort: textNode, text: file}, "")
	if made.decoder != "" {
		p.key("encoding", raw(string(made.decoder)), "")
	}
	made.writeMatch(p)
	return made.draft(text), Draft{Text: p.String()}
}

func (r *reading) botWayIn() string {
	var code strings.Builder
	if len(r.roomSetup) > 0 {
		code.WriteString("  // One player makes the room, and all are given its values.\n")
		code.WriteString("  const room = await player.shared(\"room\", async () => {\n")
		code.WriteString(r.botSteps(r.roomSetup, "    ") + "    return { ...values };\n  });\n")
		code.WriteString("  Object.assign(values, room);\n")
	}
	host, guest := r.roles[0], r.roles[len(r.roles)-1]
	if hosts, guests := r.botEntry(host, "    "), r.botEntry(guest, "    "); hosts != guests {
		code.WriteString("  if (player.seat === 0) {\n" + hosts + "  } else {\n" + guests + "  }\n")
	} else {
		code.WriteString(r.botEntry(host, "  "))
	}
	return code.String()
}

func (r *reading) botEntry(own role, indent string) string {
	code := r.botSteps(own.setup, indent)
	if own.path == "" {
		return code
	}
	arguments := script(text(own.path))
	if cookie := r.cookieHeader(); cookie.sort != absent {
		arguments += ", " + script(node{}.with("protocols", r.subprotocols).with("headers", cookie)) + " as never"
	} else if r.subprotocols.sort != absent {
		arguments += ", " + script(r.subprotocols)
	}
	code += indent + "await connect(" + arguments + ");\n"
	for _, step := range own.onOpen {
		send := step.get("send")
		switch {
		case send.sort == absent:
			code += fmt.Sprintf("%ssocket.send(Buffer.from(%q, \"hex\"));\n", indent, step.get("sendHex").text)
		case send.sort == textNode:
			code += indent + "socket.send(" + script(send) + ");\n"
		case r.decoder != "":
			code += fmt.Sprintf("%s// Send as %s: %s\n", indent, r.decoder, script(send))
		case step.get("prefix").sort != absent:
			code += indent + "socket.send(" + script(step.get("prefix")) + " + JSON.stringify(" + script(send) + "));\n"
		default:
			code += indent + "socket.send(JSON.stringify(" + script(send) + "));\n"
		}
	}
	return code
}

func (r *reading) botSteps(steps []node, indent string) (code string) {
	for _, step := range steps {
		sets := step.get("set")
		for i, name := range sets.keys {
			code += indent + "values." + name + " = " + script(sets.items[i]) + ";\n"
		}
		if sets.sort != absent {
			continue
		}
		headers := r.cookieHeader().merged(step.get("headers"))
		init := node{}.with("method", text(strings.ToUpper(step.keys[0])))
		switch {
		case step.get("json").sort != absent:
			headers = headers.with("content-type", text("application/json"))
			init = init.with("body", raw("JSON.stringify("+script(step.get("json"))+")"))
		case step.get("form").sort != absent:
			init = init.with("body", raw("new URLSearchParams("+script(step.get("form"))+")"))
		default:
			init = init.with("body", step.get("body"))
		}
		code += indent + "await call(" + script(step.items[0]) + ", " + script(init.with("headers", headers)) + ");\n"
		captures := step.get("capture")
		for i, name := range captures.keys {
			code += indent + "values." + name + " = " + botCapture(captures.items[i].text) + ";\n"
		}
	}
	return code
}

func botCapture(place string) string {
	within := "body"
	header, pattern, _ := strings.Cut(place, "regex:")
	if name, is := strings.CutPrefix(header, "header:"); is {
		within = "headers.get(" + toJSON(strings.TrimSpace(name)) + ")"
	}
	switch {
	case pattern != "":
		return "new RegExp(" + toJSON(pattern) + ").exec(" + within + " ?? \"\")?.[1]"
	case within != "body":
		return within
	case place == ".":
		return "body.trim().replace(/^\"|\"$/g, \"\")"
	}
	code := "JSON.parse(body)"
	for step := range strings.SplitSeq(place, ".") {
		if identifier.MatchString(step) {
			code += "." + step
		} else {
			code += "[" + toJSON(strings.ReplaceAll(step, `\`, "")) + "]"
		}
	}
	return code
}

// botJoined is the test of the message that lets a player in.
func (r *reading) botJoined() string {
	var tests []string
	for _, m := range r.joined {
		test := "String(data).includes(" + toJSON(m.kind.name) + ")"
		if m.event.Binary || m.kind.name == "text" || m.kind.name == "json" {
			test = "true"
		}
		if !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	if tests == nil {
		return ""
	}
	return "  await next((data) => " + strings.Join(tests, " || ") + ");\n"
}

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
		return scriptText(n.text)
	}
	return n.text
}

var scriptPlaceholder = regexp.MustCompile(`\{\{|\{(\w+)(?: ([\w ]+))?\}`)

// scriptText joins the parts of a text, each of which is quoted, so that nothing recorded can become code.
func scriptText(value string) string {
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
			parts = append(parts, scriptValue(found[i][1], found[i][2]))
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
