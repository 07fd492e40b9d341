package script

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/scenarios"
)

// step is a message, a request, or neither if it only names values.
type step struct {
	// at is where it is in the file.
	at   string
	send *protocol.Send
	// stamped is set if the send is followed to the other players.
	stamped  bool
	request  *request
	captures []capture
	sets     []setting
}

type setting struct {
	name  string
	value *template.JSON
}

func (c *compiler) setupSteps(at string, sources []scenarios.Step) []*step {
	return each(at, sources, c.setupStep)
}

func (c *compiler) setupStep(at string, source scenarios.Step) *step {
	step := c.step(at, source)
	if step.send != nil {
		c.Fail(at, errors.New("there is no socket to send on during setup; move this to onOpen"))
	}
	return step
}

// step compiles a step that answers no message, so that only its own request can give it something to capture.
func (c *compiler) step(at string, source scenarios.Step) *step {
	s := c.anyStep(at, source)
	if s.request == nil && len(s.captures) > 0 {
		c.Fail(at+".capture", errors.New("capture reads a request's response or a rule's message, "+
			"and here is neither; capture from an answer in a rule"))
	}
	return s
}

func (c *compiler) anyStep(at string, source scenarios.Step) *step {
	s := &step{at: at, request: c.request(at, source)}
	if source.Send != nil || source.SendHex != "" {
		if s.request != nil || source.Send != nil && source.SendHex != "" {
			c.Fail(at, errors.New("a step does one thing: send, sendHex, get, post, put, patch or delete"))
		}
		s.send = c.game.protocol.CompileSend(c, at, source)
		s.stamped = c.game.Relay && strings.Contains(string(source.Send)+source.SendHex, "{stamp}")
		c.stamped = c.stamped || s.stamped
	} else if source.Reply != nil {
		c.Fail(at+".reply", errors.New("reply needs a send"))
	}
	if source.Prefix != "" && (source.Send == nil || c.game.Protocol == scenarios.TickflareProtocol) {
		c.Fail(at+".prefix", errors.New("prefix needs a send, and protocol websocket"))
	}
	for _, name := range slices.Sorted(maps.Keys(source.Set)) {
		place := at + ".set." + name
		c.Fail(place, checkName(name))
		s.sets = append(s.sets, setting{name, c.JSON(place, source.Set[name])})
	}
	for _, name := range slices.Sorted(maps.Keys(source.Capture)) {
		s.captures = append(s.captures, c.capture(at+".capture."+name, name, source.Capture[name]))
	}
	if s.sends() && !strings.Contains(at, "setup") {
		c.game.sendingSteps++
	}
	if !s.sends() && len(s.sets)+len(s.captures) == 0 {
		c.Fail(at, errors.New("this does nothing; give it a send, a request, a capture or a set"))
	}
	return s
}

// sends reports whether the step has a message or a request, and does not only name values.
func (s *step) sends() bool { return s.send != nil || s.request != nil }

var validName = regexp.MustCompile(`^[A-Za-z_][\w-]*$`)

// checkName lets room, player and token be captured, since many games hand those out.
func checkName(name string) error {
	if template.Reserved(name) || slices.Contains([]string{"id", "stamp", "seat", "number"}, name) {
		return fmt.Errorf("{%s} is a placeholder already; choose another name", name)
	}
	if !validName.MatchString(name) {
		return fmt.Errorf("%q is not a name; use letters, digits and _", name)
	}
	return nil
}

// capture names a value in a response or a message.
type capture struct {
	name, place string
	find        func(body string, header http.Header, scope *template.Scope) (template.Value, bool)
}

func (c *compiler) capture(at, name, place string) capture {
	c.Fail(at, checkName(name))
	made := capture{name: name, place: place}
	kind, rest, _ := strings.Cut(place, ":")
	switch {
	case place == "":
		c.Fail(at, fmt.Errorf("the capture %s has no place; write a JSON path, ., header:NAME or regex:PATTERN", name))
	case place == ".":
		made.find = func(body string, _ http.Header, _ *template.Scope) (template.Value, bool) {
			body = strings.TrimSpace(body)
			if gjson.Valid(body) && strings.ContainsAny(body[:1], `"{[`) {
				return template.ValueOf(gjson.Parse(body)), true
			}
			return template.Value{Text: body}, body != ""
		}
	case kind == "header":
		field, pattern, narrowed := strings.Cut(c.Fixed(at, rest), " regex:")
		pick := func(text string) (template.Value, bool) { return template.Value{Text: text}, text != "" }
		if narrowed {
			pick = c.regex(at, pattern)
		}
		made.find = func(_ string, header http.Header, _ *template.Scope) (template.Value, bool) {
			return pick(header.Get(strings.TrimSpace(field)))
		}
	case kind == "regex":
		pick := c.regex(at, c.Fixed(at, rest))
		made.find = func(body string, _ http.Header, _ *template.Scope) (template.Value, bool) { return pick(body) }
	default:
		path := c.Text(at, template.JSONPath(strings.TrimPrefix(place, "msg.")))
		made.find = func(body string, _ http.Header, scope *template.Scope) (template.Value, bool) {
			filled, err := path.Value(scope)
			found := template.Get(body, filled.Text)
			return template.ValueOf(found), err == nil && found.Exists()
		}
	}
	return made
}

// regex returns what picks a pattern's first group out of a text, or else all that it matches.
func (c *compiler) regex(at, pattern string) func(string) (template.Value, bool) {
	expression, err := regexp.Compile(pattern)
	c.Fail(at, err)
	return func(text string) (template.Value, bool) {
		groups := expression.FindStringSubmatch(text)
		if groups == nil {
			return template.Value{}, false
		}
		return template.Value{Text: groups[min(1, len(groups)-1)]}, true
	}
}
