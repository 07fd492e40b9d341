package infer

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/game/template"
)

// variable is a value that differs from room to room or from player to player.
type variable struct {
	value string
	// name is a wish until nameVariables has run.
	name  string
	owner *player
	// known is when its owner first had it.
	known  time.Duration
	ofRoom bool
	// It is one of these: builtIn, such as {player}; made by a generator; or captured from a place in a message.
	builtIn, made string
	from          *message
	place         string
	// weak is set for one that could be equal to another value by chance, such as a seat's number.
	weak bool
}

func (v *variable) placeholder() string { return cmp.Or(v.builtIn, "{"+v.name+"}") }

// isFromSocket is false for a capture from the answer to a request.
func (v *variable) isFromSocket() bool { return v.from != nil && v.from.form != asRequest }

// binding is a leaf of a message.
type binding struct {
	*message
	path string
}

func (r *reading) variableOf(p *player, value string) *variable {
	i := slices.IndexFunc(r.variables[p], func(v *variable) bool { return v.value == value && !v.weak })
	if i < 0 {
		return nil
	}
	return r.variables[p][i]
}

// othersVariable returns another player's variable with a value, or nil.
func (r *reading) othersVariable(p *player, value string) *variable {
	for _, other := range r.players {
		if v := r.variableOf(other, value); v != nil && other != p {
			return v
		}
	}
	return nil
}

func (r *reading) give(p *player, v *variable) *variable {
	const shortestStrong = 3
	if v.owner == nil {
		v.owner = p
		v.weak = v.weak || len(v.value) < shortestStrong && v.builtIn != "{player}" || len(v.value) < 2
	}
	if !slices.Contains(r.variables[p], v) {
		r.variables[p] = append(r.variables[p], v)
	}
	return v
}

// fillText replaces each value that a message's player knew by then with its placeholder.
func (r *reading) fillText(m *message, value string) string {
	if v := r.variableOf(m.player, value); v != nil && v.known <= m.at {
		return v.placeholder()
	}
	const shortestPart = 4
	filled := escaped(value)
	variables := slices.SortedStableFunc(slices.Values(r.variables[m.player]), func(a, b *variable) int {
		return cmp.Compare(len(b.value), len(a.value))
	})
	for _, v := range variables {
		if len(v.value) >= shortestPart && !v.weak && v.known <= m.at && strings.Contains(filled, v.value) {
			within := regexp.MustCompile(`(^|[^A-Za-z0-9{])` + regexp.QuoteMeta(v.value) + `($|[^A-Za-z0-9])`)
			filled = within.ReplaceAllString(filled, "${1}"+v.placeholder()+"${2}")
		}
	}
	return filled
}

// fillLeaf is a value with the variables in it, and otherwise as it was.
func (r *reading) fillLeaf(m *message, l leaf) node {
	if v := r.bound[binding{m, l.path}]; v != nil {
		return text(v.placeholder())
	}
	switch {
	case l.path != "" && l.path == m.kind.path || !l.isText() && !l.isNumber():
	case m.sent && isTime(l.text(), m.event.At):
		return text("{time}")
	case l.isText() || looksLikeID(l.text()) && r.variableOf(m.player, l.text()) != nil:
		return text(r.fillText(m, l.text()))
	}
	return literal(l.value)
}

var (
	notInName = regexp.MustCompile(`[^A-Za-z0-9]+(.?)`)
	taken     = strings.Fields("id seat number stamp room player")
)

// nameFor makes a key fit to be a placeholder.
func nameFor(key string) string {
	name := notInName.ReplaceAllStringFunc(key, func(gap string) string {
		return strings.ToUpper(notInName.ReplaceAllString(gap, "$1"))
	})
	if name == "" || name[0] <= '9' {
		return "value"
	}
	if name == strings.ToUpper(name) {
		name = strings.ToLower(name)
	}
	name = strings.ToLower(name[:1]) + name[1:]
	switch {
	case name == "id":
		return "myId"
	case name == "room" || name == "player":
		return name + "Id"
	case template.Reserved(name) || slices.Contains(taken, name):
		return "my" + strings.ToUpper(name[:1]) + name[1:]
	}
	return name
}

// nameVariables makes each name stand for one value for each player. The room's are named first.
func (r *reading) nameVariables() {
	ofRoom := map[string]string{}
	name := func(v *variable, used map[string]string) {
		wish := nameFor(v.name)
		v.name = wish
		for n := 2; used[v.name] != "" && used[v.name] != v.value; n++ {
			v.name = fmt.Sprint(wish, n)
		}
		used[v.name] = v.value
	}
	for _, p := range r.players {
		for _, v := range r.variables[p] {
			if v.ofRoom && v.owner == p && v.builtIn == "" {
				name(v, ofRoom)
			}
		}
	}
	for _, p := range r.players {
		used := map[string]string{}
		for name, value := range ofRoom {
			used[name] = value
		}
		for _, v := range r.variables[p] {
			if !v.ofRoom && v.builtIn == "" {
				name(v, used)
			}
		}
	}
}

var notInEnv = regexp.MustCompile(`([a-z0-9])([A-Z])|[^A-Za-z0-9]+`)

// fromEnv returns the placeholder of a credential that cannot be derived.
func (r *reading) fromEnv(key, value string) string {
	wish := strings.Trim(strings.ToUpper(notInEnv.ReplaceAllString(key, "${1}_${2}")), "_")
	wish = "GAME_" + cmp.Or(strings.TrimPrefix(wish, "GAME_"), "SECRET")
	name := wish
	for n := 2; r.env[name] != "" && r.env[name] != value; n++ {
		name = fmt.Sprint(wish, "_", n)
	}
	r.env[name] = value
	return "{env " + name + "}"
}

// host is the player from whom the others have the room's values, or nil.
func (r *reading) host() *player {
	for _, p := range r.players {
		for _, v := range r.variables[p] {
			if v.ofRoom && v.from != nil {
				return v.owner
			}
		}
	}
	return nil
}
