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
		made.roles[i] = role{replay: made.lateJoins(made.players[i])}
	}
	made.findWayIn()
	wayIn, hasHost := made.botWayIn()
	declarations := ""
	if strings.Contains(wayIn, "process.env.") {
		declarations = "declare const process: { env: Record<string, string> };\n\n"
	}
	text := strings.NewReplacer("DECLARATIONS\n", declarations, "WAY_IN\n", wayIn, "JOINED", made.botJoined(),
		"RECORDED", strings.Join(recorded, "\n")).Replace(botFrame)

	p := &page{}
	made.writeHead(p, name)
	p.key("bot", node{sort: textNode, text: file}, "")
	if hasHost {
		p.key("hostFirst", raw("true"), "the guests begin once the host is in")
	}
	if made.decoder != "" {
		p.key("encoding", raw(string(made.decoder)), "")
	}
	made.writeMatch(p)
	return made.draft(text), Draft{Text: p.String()}
}

// lateJoins returns the steps by which a player made or joined a room after its socket had been greeted.
func (r *reading) lateJoins(p *player) (steps []node) {
	times := countShapes(p.talk)
	for _, m := range p.sends() {
		if pingKind.MatchString(m.kind.name) {
			continue
		}
		if m.form > asWords || !isJoining(m) || times[m.shape()] > 1 {
			break
		}
		steps = append(steps, r.stepOf(m, r.asWritten(m)))
	}
	return steps
}

// botWayIn reports too whether the first seat gets in by another way than the rest.
func (r *reading) botWayIn() (code string, hasHost bool) {
	if len(r.roomSetup) > 0 {
		code = "  // One player makes the room, and all are given its values.\n" +
			"  const room = await player.shared(\"room\", async () => {\n" +
			r.botSteps(r.roomSetup, "    ") + "    return { ...values };\n  });\n" +
			"  Object.assign(values, room);\n"
	}
	host, guest := r.players[0], r.players[len(r.players)-1]
	hosts, guests := r.botEntry(host, "    "), r.botEntry(guest, "    ")
	if hosts == guests {
		return code + r.botEntry(host, "  "), false
	}
	return code + "  if (player.seat === 0) {\n" + hosts + "  } else {\n" + guests + "  }\n", true
}

func (r *reading) botEntry(p *player, indent string) string {
	own := r.roles[p.seat]
	if own.path == "" {
		return r.botSteps(own.setup, indent)
	}
	var lines []string
	unheard := filter(r.usedOf(p, nil), func(v *variable) bool { return v.isFromSocket() && !v.from.event.Binary })
	hear := func(isWanted func(*variable) bool) {
		for _, v := range filter(unheard, isWanted) {
			lines = append(lines, "await look((data) => "+botTest(v.from)+");")
			if v.from.prefix != "" && !strings.HasPrefix(v.place, "regex:") {
				lines = append(lines, "body = body.slice(body.search(/[[{]/));")
			}
			lines = append(lines, "values."+v.name+" = "+botCapture(v.place)+";")
		}
		unheard = slices.DeleteFunc(unheard, isWanted)
	}
	lines = append(lines, "await connect("+r.botConnection(own)+");")
	for i, step := range slices.Concat(own.onOpen, own.replay) {
		hear(func(v *variable) bool { return mentions(step.flow(), v.name) })
		var recorded *message
		if i < len(p.opening) {
			recorded = p.opening[i]
		}
		lines = append(lines, r.botSend(step, recorded))
	}
	hear(func(v *variable) bool { return v.ofRoom })
	var before string
	invites := slices.ContainsFunc(r.variables[p], func(v *variable) bool { return v.ofRoom && v.isFromSocket() })
	if invites && p.seat == 0 {
		lines = append(lines, `await player.shared("invitation", () => ({ ...values }));`)
	} else if invites {
		before = indent + `Object.assign(values, { ...(await player.shared("invitation", () => ({}))), ...values });` + "\n"
	}
	return before + r.botSteps(own.setup, indent) + indent + strings.Join(lines, "\n"+indent) + "\n"
}

// botConnection is the arguments of connect.
func (r *reading) botConnection(own role) string {
	arguments := scriptPath(own.path)
	if cookie := r.cookieHeader(); cookie.sort != absent {
		return arguments + ", " + script(node{}.with("protocols", r.subprotocols).with("headers", cookie)) + " as never"
	}
	if r.subprotocols.sort != absent {
		return arguments + ", " + script(r.subprotocols)
	}
	return arguments
}

// botSend is the line that takes a step. recorded is its message, and may be nil.
func (r *reading) botSend(step node, recorded *message) string {
	send := step.get("send")
	hasOnlyNames := recorded != nil && !botsOwn.MatchString(strings.ReplaceAll(send.flow(), "{player}", ""))
	switch {
	case send.sort == absent, r.decoder != "" && hasOnlyNames && recorded.event.Binary:
		bytes := strings.ReplaceAll(fmt.Sprintf("%d", recorded.event.Data), " ", ", ")
		return "socket.send(new Uint8Array(" + bytes + ")); // as recorded"
	case send.sort == textNode:
		return "socket.send(" + script(send) + ");"
	case r.decoder != "":
		return fmt.Sprintf("// Send this with your own %s library: %s", r.decoder, script(send))
	case step.get("prefix").sort != absent:
		return "socket.send(" + script(step.get("prefix")) + " + JSON.stringify(" + script(send) + "));"
	}
	return "socket.send(JSON.stringify(" + script(send) + "));"
}

// botsOwn is a placeholder in a value that has been written as YAML.
var botsOwn = regexp.MustCompile(`\{\w+( [\w ]+)?\}`)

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
		init = init.with("headers", headers)
		code += indent + "await call(" + scriptPath(step.items[0].text) + ", " + script(init) + ");\n"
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
		if test := botTest(m); !slices.Contains(tests, test) {
			tests = append(tests, test)
		}
	}
	if tests == nil {
		return ""
	}
	return "  await next((data) => " + strings.Join(tests, " || ") + ");\n"
}

// botTest is true of the messages of a kind, which it calls data.
func botTest(m *message) string {
	if m.event.Binary || m.kind.name == "text" || m.kind.name == "json" {
		return "true"
	}
	return "String(data).includes(" + toJSON(m.kind.name) + ")"
}
