package infer

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// What values and their names look like. Each of these is only a first guess, which the proof tests.
var (
	uuid      = regexp.MustCompile(`(?i)[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}`)
	shortCode = regexp.MustCompile(`^[A-Z0-9]{4,8}$`)
	signed    = regexp.MustCompile(`^(?:Bearer )?(eyJ[\w-]+\.[\w-]+\.[\w-]*|(sk|pk|ghp|xox\w)[_-][\w-]{16,})$`)
	scheme    = regexp.MustCompile(`^(?i:bearer|basic|token) `)
	wordy     = regexp.MustCompile(`^[A-Z]?[a-z]+([_.:-]?[A-Z]?[a-z]{2,}|Id|At|By|In|Of|On|To|Up|Ms)*` +
		`[_.-]?v?\d{0,2}$|^[A-Z]+(_[A-Z]+)+$|^(player|team|seat|user)\d(Id|[A-Z][a-z]{2,})+$`)
	version    = regexp.MustCompile(`^v?\d{1,3}(\.\d{1,3})+$|^-?\d{0,3}(\.\d+)?$`)
	idLetters  = regexp.MustCompile(`^[\w.:+/=~-]{4,}$`)
	namePrefix = regexp.MustCompile(`^[a-z]{1,10}[_:-]`)

	credentialKey = regexp.MustCompile(
		`(?i)token|secret|passw|^pass$|passcode|^pwd?$|auth($|[^o])|authoriz|(api|access|private|host|admin).?key|` +
			`credential|^session$|jwt|ticket|signature|^sig$`)
	roomKey = regexp.MustCompile(
		`(?i)^(room[_-]?key|(room|game|table|match|lobby|doc|board|party|channel)s?[_-]?(id|code|name)?|code)$`)
	roomWord = regexp.MustCompile(`(?i)^(rooms?|games?|tables?|match(es)?|lobb(y|ies)|docs?|documents?|boards?|arenas?|` +
		`channels?|sessions?|connect|ws|r|g|play)$`)
	routeWord = regexp.MustCompile(`(?i)^(|ws|wss|websocket|socket|socket\.io|connect|join|create|new|api|v\d+|parties|` +
		`party|main|live|sync|play|stream|host|host-ws|index\.html)$`)
	playerKey  = regexp.MustCompile(`(?i)name|nick|user|player|handle|login|email|client|^(id|pid|uid|who|me|_pk)$`)
	issuedKey  = regexp.MustCompile(`(?i)id$|code|token|key|secret|room|slug|name|url|ticket|session|pin|team|table|game`)
	counterKey = regexp.MustCompile(
		`(?i)^(id|n|i|re|ref|rid|cid|mid|ack|nonce)$|seq|clock|(req|request|msg|message|cmd|call)_?id`)
	echoKey = regexp.MustCompile(`(?i)^(re|ref|for|to|of|n)$|id$|ack|seq|repl|answer`)
	ownKey  = regexp.MustCompile(
		`(?i)^(you|your|me$|my|self|own|player|seat|side|colou?r|symbol|mark|team|role|id$|slot|index)`)
	turnKey   = regexp.MustCompile(`(?i)turn|phase|status|state|stage|step|mode|screen|current|active`)
	peopleKey = regexp.MustCompile(`(?i)player|user|seat|member|peer|guest|participant|client|connect|people|names`)

	errorKind   = regexp.MustCompile(`(?i)^(err|nack|no|denied|refused|illegal.*|invalid.*|.*error|reject(ed)?)$`)
	welcomeKind = regexp.MustCompile(`(?i)^(welcome|hello|joined|init|seated|assigned|connected|room.?joined|join.?ok)$`)
	joinKind    = regexp.MustCompile(`(?i)join|hello|connect|auth|init|subscribe|identify|login|sync|register|^\d+$`)
	pingKind    = regexp.MustCompile(`(?i)^(ping|heartbeat|keep.?alive|hb|2)$`)
	passingKind = regexp.MustCompile(`(?i)left|leave|disconnect|presence|cursor|pong|ping|typing|heartbeat|^[23]$`)
	endWord     = regexp.MustCompile(
		`(?i)^((game|match)[_:. -]?)?(over|end|ended|finish|finished|done|complete|completed|won|win|winner|results?|` +
			`draw|tie|victory|final.*)$`)
	winnerKey = regexp.MustCompile(`(?i)^(winners?(_?(id|name))?|won|(is_?)?(game_?)?(over|ended|finished))$`)
)

// looksLikeID is true of what was made up by a program, and false of words and small numbers.
func looksLikeID(text string) bool {
	if !idLetters.MatchString(text) || wordy.MatchString(text) || version.MatchString(text) {
		return false
	}
	const longMixture = 12
	isMixed := strings.ToLower(text) != text && strings.ToUpper(text) != text
	return strings.ContainsAny(text, "0123456789") || isMixed && len(text) >= longMixture
}

// isTime reports whether a text is Unix time in milliseconds, near that of the recording.
func isTime(text string, now time.Time) bool {
	millis, err := strconv.ParseFloat(text, 64)
	return err == nil && millis < 1e15 && now.Sub(time.UnixMilli(int64(millis))).Abs() < time.Hour
}

// generatorOf returns the placeholder that makes values like one.
func generatorOf(l leaf, text string) string {
	isAll := func(letters string) bool { return strings.Trim(text, letters) == "" }
	switch {
	case l.isNumber():
		return fmt.Sprintf("{int 1%s 9%[1]s}", strings.Repeat("0", min(len(text), 12)-1))
	case uuid.MatchString(text):
		return uuid.ReplaceAllString(text, "{uuid}")
	case isAll("0123456789"):
		return fmt.Sprintf("{digits %d}", len(text))
	case shortCode.MatchString(text) || !looksLikeID(text):
		return fmt.Sprintf("{letters %d}", max(len(text), 4))
	}
	prefix := namePrefix.FindString(text)
	return fmt.Sprintf("%s{hex %d}", prefix, max(len(text)-len(prefix), 4))
}
