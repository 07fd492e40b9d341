package script

import (
	"cmp"
	"encoding/hex"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/game/template"
	"github.com/roomscope/roomscope/scenarios"
)

// step is a message, a request, or neither if it only names values.
type step struct {
	// at is where it is in the file.
	at       string
	message  func(*template.Scope) ([]byte, error)
	binary   bool
	stamped  bool
	reply    *reply
	request  *request
	captures []capture
	sets     []setting
}

type setting struct {
	name  string
	value *template.JSON
}

type reply struct {
	idAt string
	when *template.Pattern
}

func (c *compiler) reply(at string, source *scenarios.Reply) *reply {
	if source == nil {
		return nil
	}
	if source.IDAt == "" && source.When == nil {
		c.fail(at, errors.New("reply needs idAt or when"))
	}
	return &reply{template.JSONPath(source.IDAt), c.pattern(at+".when", source.When)}
}

func (c *compiler) setupSteps(at string, sources []scenarios.Step) []*step {
	steps := each(at, sources, c.step)
	for _, step := range steps {
		if step.message != nil {
			c.fail(step.at, errors.New("there is no socket to send on during setup; move this to onOpen"))
		}
	}
	return steps
}

func (c *compiler) step(at string, source scenarios.Step) *step {
	s := &step{at: at, request: c.request(at, source)}
	if source.Send != nil || source.SendHex != "" {
		if s.request != nil || source.Send != nil && source.SendHex != "" {
			c.fail(at, errors.New("a step does one thing: send, sendHex, get, post, put, patch or delete"))
		}
		c.message(s, source)
	} else if source.Reply != nil {
		c.fail(at+".reply", errors.New("reply needs a send"))
	}
	for _, name := range slices.Sorted(maps.Keys(source.Set)) {
		value, err := c.JSON(source.Set[name])
		c.fail(at+".set."+name, cmp.Or(checkName(name), err))
		s.sets = append(s.sets, setting{name, value})
	}
	for _, name := range slices.Sorted(maps.Keys(source.Capture)) {
		s.captures = append(s.captures, c.capture(at+".capture."+name, name, source.Capture[name]))
	}
	if s.message == nil && s.request == nil && len(s.sets)+len(s.captures) == 0 {
		c.fail(at, errors.New("this does nothing; give it a send, a request, a capture or a set"))
	}
	return s
}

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

func (c *compiler) message(s *step, source scenarios.Step) {
	written, tickflare := string(source.Send)+source.SendHex, c.game.Protocol == scenarios.TickflareProtocol
	s.stamped = c.game.Relay && strings.Contains(written, "{stamp}")
	c.stamped = c.stamped || s.stamped
	hasID := strings.Contains(written, "{id}")
	if s.reply = c.reply(s.at+".reply", source.Reply); s.reply != nil && s.reply.idAt != "" && !hasID {
		c.fail(s.at+".reply", errors.New("idAt needs {id} in the send"))
	}
	if general := c.game.reply; s.reply == nil && general != nil && (hasID || general.idAt == "" && !strings.Contains(s.at, "onOpen")) {
		s.reply = general
	}
	switch send := gjson.ParseBytes(source.Send); {
	case tickflare && (source.SendHex != "" || source.Reply != nil):
		c.fail(s.at, errors.New("sendHex and reply are for protocol websocket"))
	case source.SendHex != "":
		s.binary, s.message = true, c.hexMessage(s.at+".sendHex", source.SendHex)
	case send.Type == gjson.String && !tickflare:
		s.message = textFiller(c.text(s.at+".send", send.Str))
	default:
		value, err := c.JSON(source.Send)
		c.fail(s.at+".send", err)
		s.message = value.Fill
	}
}

var notHex = regexp.MustCompile(`[^\s0-9a-fA-F]`)

// hexMessage writes a number as one byte, a stamp as its text, and any other value as the hex that it is.
func (c *compiler) hexMessage(at, source string) func(*template.Scope) ([]byte, error) {
	if notHex.MatchString(regexp.MustCompile(`\{[^}]*\}`).ReplaceAllString(source, "")) {
		c.fail(at, errors.New("sendHex takes pairs of hexadecimal digits, spaces and placeholders"))
	}
	text := c.text(at, source)
	return func(scope *template.Scope) ([]byte, error) {
		digits, err := text.Fill(scope, func(_ string, value template.Value) string {
			if number, err := strconv.ParseInt(value.Text, 10, 64); err == nil && value.IsJSON {
				return hex.EncodeToString([]byte{byte(number)})
			}
			if strings.HasPrefix(value.Text, stampPrefix) {
				return hex.EncodeToString([]byte(value.Text))
			}
			return value.Text
		})
		if err != nil {
			return nil, err
		}
		return hex.DecodeString(strings.Join(strings.Fields(digits), ""))
	}
}

// capture names a value in a response or a message.
type capture struct {
	name, place string
	find        func(body string, header http.Header, scope *template.Scope) (template.Value, bool)
}

func (c *compiler) capture(at, name, place string) capture {
	c.fail(at, checkName(name))
	made := capture{name: name, place: place}
	kind, rest, _ := strings.Cut(place, ":")
	switch {
	case place == ".":
		made.find = func(body string, _ http.Header, _ *template.Scope) (template.Value, bool) {
			body = strings.TrimSpace(body)
			if gjson.Valid(body) && strings.ContainsAny(body[:1], `"{[`) {
				return template.ValueOf(gjson.Parse(body)), true
			}
			return template.Value{Text: body}, body != ""
		}
	case kind == "header":
		made.find = func(_ string, header http.Header, _ *template.Scope) (template.Value, bool) {
			text := header.Get(strings.TrimSpace(rest))
			return template.Value{Text: text}, text != ""
		}
	case kind == "regex":
		expression, err := regexp.Compile(rest)
		c.fail(at, err)
		made.find = func(body string, _ http.Header, _ *template.Scope) (template.Value, bool) {
			groups := expression.FindStringSubmatch(body)
			if groups == nil {
				return template.Value{}, false
			}
			return template.Value{Text: groups[min(1, len(groups)-1)]}, true
		}
	default:
		path := c.text(at, template.JSONPath(strings.TrimPrefix(place, "msg.")))
		made.find = func(body string, _ http.Header, scope *template.Scope) (template.Value, bool) {
			filled, err := path.Value(scope)
			found := gjson.Get(body, filled.Text)
			return template.ValueOf(found), err == nil && found.Exists()
		}
	}
	return made
}
