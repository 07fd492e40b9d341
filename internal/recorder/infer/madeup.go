package infer

import (
	"regexp"
	"slices"
	"strings"
)

// madeUp returns the variable for a value that a player or its client chose, or nil for a constant.
func (r *reading) madeUp(m *message, l leaf, value string, isRoom bool) *variable {
	key := keyOf(m, l)
	v := &variable{value: value, name: wishFor(m, l, ""), known: m.at}
	shaped := r.choice.WayIn == shapedNames
	given := r.choice.WayIn == credentialsGiven
	isOwn := !r.othersSend(m.player, value)
	isID := looksLikeID(value) && !strings.Contains(r.code, value) && !isTime(value, m.event.At) &&
		(l.isText() || playerKey.MatchString(key))
	isLong := isID && len(value) >= longSecret
	isSecret := isCredential(m, l, value, isID)
	mayBeMade := isID && isOwn && !signed.MatchString(value) && !given &&
		(len(r.players) > 1 || uuid.MatchString(value)) && l.steps[0] != "headers"
	switch {
	case isRoom && (shaped || shortCode.MatchString(value) || l.isNumber()):
		v.made = generatorOf(l, value)
		v.ofRoom = true
		v.name = "code"
	case isRoom:
		v.builtIn = "{room}"
		v.ofRoom = true
	case isSecret && mayBeMade:
		v.made = generatorOf(l, value)
	case given && namesAccount(m, l):
		v.builtIn = r.fromEnv(v.name, value)
		r.hasAccounts = true
	case isSecret, isLong && (!isOwn || given && !uuid.MatchString(value)), given && mayBeChecked(m, l, isID):
		v.builtIn = r.fromEnv(v.name, value)
	case !isOwn || m.event.Page || inPath(m, l) && !isID:
		return nil
	case isID && (shaped || l.isNumber() || !playerKey.MatchString(key) || uuid.MatchString(value)):
		v.made = generatorOf(l, value)
	case !l.isText() || !isID && !playerKey.MatchString(key) && (m.form != asWords || !joinKind.MatchString(key)):
		return nil
	case strings.Contains(value, "@"):
		v.builtIn = "{player}@example.com"
	case shaped:
		v.made = "{letters 8}"
	default:
		v.builtIn = "{player}"
	}
	return r.give(m.player, v)
}

// longSecret is the length from which an id that comes from nowhere is taken for a credential, whatever its name.
const longSecret = 20

var (
	someKey   = regexp.MustCompile(`(?i)key$`)
	publicKey = regexp.MustCompile(`(?i)room|idempoten`)
	password  = regexp.MustCompile(`(?i)passw|^pass$|passcode|^pwd?$`)
)

// isCredential reports whether a value must not be written. isID is set for an id that is in none of the scripts.
func isCredential(m *message, l leaf, value string, isID bool) bool {
	key := keyOf(m, l)
	switch {
	case signed.MatchString(value):
		return true
	case inPath(m, l):
		return false
	case credentialKey.MatchString(key):
		return l.isText() || looksLikeID(value)
	case m.form == asRequest && l.steps[0] == "protocols":
		// The one that the game chose is the protocol's name.
		isChosen := m.event.AnswerHeader.Get("Sec-WebSocket-Protocol") == value
		return looksLikeID(value) && (!isChosen || len(value) >= longSecret)
	case m.form == asRequest && l.steps[0] == "cookies" && isID:
		return !playerKey.MatchString(key)
	}
	return someKey.MatchString(key) && !publicKey.MatchString(key) && looksLikeID(value)
}

// namesAccount is true of a name that was sent with a password.
func namesAccount(m *message, l leaf) bool {
	isPassword := func(other leaf) bool { return password.MatchString(other.key()) }
	return l.isText() && playerKey.MatchString(l.key()) && !isPassword(l) && slices.ContainsFunc(m.leaves, isPassword)
}

// mayBeChecked is true of what could be a credential under any name: a cookie, or an id in a header.
func mayBeChecked(m *message, l leaf, isID bool) bool {
	return m.form == asRequest && !playerKey.MatchString(l.key()) &&
		(l.steps[0] == "cookies" || l.steps[0] == "headers" && isID)
}

func (r *reading) othersSend(p *player, value string) bool {
	isIt := func(l leaf) bool { return scheme.ReplaceAllString(l.text(), "") == value }
	hasIt := func(m *message) bool { return slices.ContainsFunc(m.leaves, isIt) && !r.wasHeard(m, value) }
	return slices.ContainsFunc(r.players, func(other *player) bool {
		return other != p && slices.ContainsFunc(slices.Concat(other.wayIn(), other.sends()), hasIt)
	})
}
