package infer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// UsualDuration is that of a scenario whose matches are short, or have no end.
const UsualDuration = 30 * time.Second

// page is a YAML file that is being written.
type page struct {
	strings.Builder
	// uses counts the lists that have each step, and anchors names those that have been written.
	uses    map[string]int
	anchors map[string]string
}

func (p *page) line(indent int, text, comment string) {
	if comment != "" {
		text += " # " + comment
	}
	p.WriteString(strings.Repeat("  ", indent) + text + "\n")
}

func (p *page) key(name string, value node, comment string) {
	if value.sort != absent {
		p.line(0, name+": "+value.flow(), comment)
	}
}

func (p *page) gap() {
	if !strings.HasSuffix(p.String(), "\n\n") {
		p.WriteString("\n")
	}
}

// steps writes a list. A step that another list has too is written once.
func (p *page) steps(indent int, name string, steps []node, comment string) {
	const shortestShared = 60
	if len(steps) == 0 {
		p.line(indent, name+": []", "")
		return
	}
	p.line(indent, name+":", comment)
	for _, step := range steps {
		flow := step.flow()
		if anchor := p.anchors[flow]; anchor != "" {
			p.line(indent+1, "- *"+anchor, "")
			continue
		}
		if name == "replay" || name == "inOrder" {
			p.line(indent+1, "- "+flow, step.comment)
			continue
		}
		bullet := "- "
		if p.uses[flow] > 1 && len(flow) >= shortestShared {
			p.anchors[flow] = fmt.Sprint("step", len(p.anchors)+1)
			p.line(indent+1, "- &"+p.anchors[flow], "")
			bullet = "  "
		}
		for i, key := range step.keys {
			if key == "inOrder" {
				p.steps(indent+2, key, step.items[i].items, "")
				continue
			}
			p.line(indent+1, bullet+key+": "+step.items[i].flow(), step.comment)
			bullet = "  "
			step.comment = ""
		}
	}
}

// section is one of a role's lists.
type section struct {
	name, comment string
	of            func(*role) *[]node
}

var sections = []section{
	{"onOpen", "as soon as the socket is open", func(r *role) *[]node { return &r.onOpen }},
	{"rules", "answers to what the room says", func(r *role) *[]node { return &r.rules }},
	{"actions", "at a rate, for each player", func(r *role) *[]node { return &r.actions }},
	{"replay", "as recorded: once each, in this order", func(r *role) *[]node { return &r.replay }},
}

func same(a, b []node) bool { return list(a...).flow() == list(b...).flow() }

// write lays the scenario out. The last guest's way of playing is at the top, and the others' in groups.
func (r *reading) write(name string) string {
	p := &page{uses: map[string]int{}, anchors: map[string]string{}}
	reply := r.hoist("reply", true)
	prefix := r.hoist("prefix", false)
	usual := r.roles[len(r.roles)-1]
	r.countUses(p, usual)
	r.writeHead(p, name)
	p.gap()
	if r.decoder != "" {
		p.key("encoding", text(string(r.decoder)), "")
	}
	p.key("prefix", prefix, "goes before the JSON of each send")
	p.key("headers", r.cookieHeader(), "")
	p.key("subprotocols", r.subprotocols, "")
	if len(r.roomSetup)+len(usual.setup) > 0 {
		p.line(0, "setup:", "")
	}
	if len(r.roomSetup) > 0 {
		p.steps(1, "room", r.roomSetup, "once for each room, by its first player")
	}
	if len(usual.setup) > 0 {
		p.steps(1, "player", usual.setup, "once for each player")
	}
	if usual.path != "" {
		p.key("path", text(usual.path), "")
	}
	if r.hostFirst {
		p.key("hostFirst", raw("true"), "the guests came once the host was in")
	}
	p.gap()
	r.writeLandmarks(p, reply)
	for _, s := range sections {
		if steps := *s.of(&usual); len(steps) > 0 {
			p.gap()
			p.steps(0, s.name, steps, s.comment)
		}
	}
	r.writeGroups(p, usual)
	p.gap()
	r.writeMatch(p)
	return p.String()
}

func (r *reading) writeHead(p *page, name string) {
	p.line(0, "# Written by roomscope record. Play it with: roomscope measure", "")
	p.key("name", text(name), "")
	p.key("rooms", raw("2"), "at a time")
	p.key("players", raw(strconv.Itoa(len(r.players))), "in each, as recorded")
	window := UsualDuration
	if r.end != nil {
		window = min(max(window, 2*r.length), 4*UsualDuration)
	}
	p.key("duration", raw(lengthOf(window)), "")
}

func (r *reading) writeMatch(p *page) {
	match := node{}.with("length", raw(lengthOf(max(r.length, time.Second)))).with("perDay", raw("100"))
	p.key("match", match, "for the monthly bill. The length is the recording's, and perDay is for you to set")
}

func (r *reading) writeLandmarks(p *page, reply node) {
	var joined, rejected []node
	for _, m := range r.joined {
		joined = append(joined, patternOf(m))
	}
	for _, m := range r.refusals {
		if errorKind.MatchString(m.kind.name) {
			rejected = append(rejected, patternOf(m))
		} else {
			rejected = append(rejected, node{}.with("error", text("*")))
		}
	}
	p.key("joined", oneOrList(joined), "")
	p.key("rejected", oneOrList(rejected), "")
	p.key("reply", reply, "")
	if r.endLeaf != nil {
		sign := condition{steps: strings.Split(r.endLeaf.path, "."), value: endValue(*r.endLeaf)}
		p.key("until", patternOf(r.end, sign), "as the recorded match ended. If it can end otherwise, make this a list")
	} else if r.end != nil {
		p.key("until", patternOf(r.end), "the match is over, and the next begins")
	}
	if r.tickAt != "" {
		p.key("tickAt", text(r.tickAt), "")
		p.key("tickRate", raw(strconv.FormatFloat(r.tickRate, 'f', -1, 64)), "as recorded")
	}
	p.key("keepalive", r.keepalive, "")
	if r.retried != nil {
		p.key("accept", list(text("error-answers")), "the refusals of random moves")
	}
}

// hoist takes a key out of the sends, and returns its value, if all of them have the same one.
func (r *reading) hoist(key string, playOnly bool) node {
	var values []node
	each := func(change func(step *node)) {
		for i := range r.roles {
			for _, s := range sections {
				steps := *s.of(&r.roles[i])
				for j := range steps {
					if !playOnly || s.name != "onOpen" {
						steps[j] = changeSends(steps[j], playOnly, change)
					}
				}
			}
		}
	}
	each(func(step *node) { values = append(values, step.get(key)) })
	common := oneOrList(values)
	if common.sort == absent || common.sort == listNode {
		return node{}
	}
	each(func(step *node) { *step = step.without(key) })
	return common
}

// changeSends returns a step with each send in it changed: those of JSON, or with ofAnyForm texts and bytes too.
func changeSends(step node, ofAnyForm bool, change func(step *node)) node {
	if round := step.get("inOrder"); round.sort != absent {
		var changed []node
		for _, inner := range round.items {
			changed = append(changed, changeSends(inner, ofAnyForm, change))
		}
		return step.with("inOrder", list(changed...))
	}
	send := step.get("send")
	isJSON := send.sort != absent && send.sort != textNode
	if isJSON || ofAnyForm && (send.sort != absent || step.get("sendHex").sort != absent) {
		change(&step)
	}
	return step
}

// groups returns the roles that need one: all up to the last that differs from the usual, since groups sit in order.
func (r *reading) groups(usual role) []role {
	for seat, own := range slices.Backward(r.roles) {
		differs := func(s section) bool { return !same(*s.of(&own), *s.of(&usual)) }
		if own.path != usual.path || !same(own.setup, usual.setup) || slices.ContainsFunc(sections, differs) {
			return r.roles[:seat+1]
		}
	}
	return nil
}

func (r *reading) countUses(p *page, usual role) {
	for _, s := range sections {
		for i, own := range append([]role{usual}, r.groups(usual)...) {
			if i > 0 && same(*s.of(&own), *s.of(&usual)) {
				continue
			}
			for _, step := range *s.of(&own) {
				p.uses[step.flow()]++
			}
		}
	}
}

func (r *reading) writeGroups(p *page, usual role) {
	for seat, own := range r.groups(usual) {
		name := fmt.Sprint("guest", seat)
		if seat == 0 {
			name = "host"
			p.gap()
			p.line(0, "groups:", "a group's own lists replace those above")
		}
		p.line(1, "- name: "+name, "")
		p.line(2, "seats: 1", "")
		if !same(own.setup, usual.setup) {
			p.line(2, "setup:", "")
			p.steps(3, "player", own.setup, "")
		}
		if own.path != usual.path {
			p.line(2, "path: "+quoted(own.path), "")
		}
		for _, s := range sections {
			if steps := *s.of(&own); !same(steps, *s.of(&usual)) {
				p.steps(2, s.name, steps, "")
			}
		}
	}
}
