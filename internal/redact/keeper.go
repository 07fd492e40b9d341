package redact

import (
	"net/http"
	"runtime"
	"slices"
	"strings"
)

const (
	// mostRetired bounds the secrets that stay hidden when no player keeps them any more, as a room may still
	// repeat one. Those that were seen lately are the last to go.
	mostRetired = 4096
	// A player keeps at most so many names, and so many secrets under one. A longer value is a state, not a token.
	mostNames     = 64
	mostUnderName = 16
	longestValue  = 16 << 10
	// A longer secret is known in hexadecimal and base64 only if it is traced, since those take ten times its size.
	longestEncoded = 64
)

// secret is the spellings of what a player kept under one name.
type secret struct {
	value     string
	spellings []*spelling
}

// Keeper hides what one player is handed, until it is replaced or the Keeper is garbage, and for a while afterwards.
// So memory grows with the players that there are at a time. It is not safe for concurrent use.
type Keeper struct {
	list   *List
	room   string
	traced bool
	kept   map[string]*secret
}

// Keeper returns one for a player of the named room, whose name is never hidden.
func (l *List) Keeper(room string) *Keeper { return &Keeper{list: l, room: room} }

// Traced says that all of the player's messages are printed, the binary ones too.
func (k *Keeper) Traced() { k.traced = true }

// Capture hides whatever in a captured value could be a token, and shows it as [secret:name].
// It keeps a room's name.
func (k *Keeper) Capture(name, value string) {
	// Such a name may also be given to a whole address or object, with a token in it.
	if roomName.MatchString(name) && !strings.ContainsAny(value, "?{[") {
		return
	}
	k.keep(name, "[secret:"+name+"]", value, func(value string) []string { return secretsIn(name, value) })
}

// Cookie hides a cookie's value, unless it is a setting.
func (k *Keeper) Cookie(cookie *http.Cookie) {
	const longestSetting = 7
	if len(cookie.Value) > longestSetting || !IsSetting(cookie.Name, cookie.Value) {
		k.keep("cookie "+cookie.Name, Hidden, cookie.Value, strings.Fields)
	}
}

// Header hides the credentials in a header that has been filled in.
func (k *Keeper) Header(name, value string) {
	if !publicHeader.MatchString(name) {
		k.keep("header "+name, Hidden, value, func(value string) []string {
			return append(secretsIn(name, value), basicPassword(value))
		})
	}
}

// keep replaces what is kept under a name with the secrets that find sees in a value.
func (k *Keeper) keep(name, shownAs, value string, find func(value string) []string) {
	old := k.kept[name]
	if len(value) < shortestSecret || len(value) > longestValue || old != nil && old.value == value {
		return
	}
	var texts []string
	found := find(value)
	for _, part := range found[:min(len(found), mostUnderName)] {
		// Hiding the name of the room, or of its object, would leave a finding without its place.
		part = strings.TrimSuffix(strings.TrimPrefix(part, k.room), k.room)
		if k.room != "" && strings.Contains(value, k.room) && !couldBeToken(part) {
			continue
		}
		texts = append(texts, textSpellings(part)...)
		if k.traced || len(part) <= longestEncoded {
			texts = append(texts, binarySpellings(part)...)
		}
	}
	if len(texts) == 0 {
		return
	}
	if k.kept == nil {
		k.kept = map[string]*secret{}
		list := k.list
		runtime.AddCleanup(k, func(kept map[string]*secret) { list.retireAll(kept) }, k.kept)
	}
	k.list.replace(k.kept, name, &secret{value: value}, texts, shownAs)
}

func (l *List) replace(kept map[string]*secret, name string, next *secret, texts []string, shownAs string) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, text := range texts {
		next.spellings = append(next.spellings, l.index.add(text, shownAs))
	}
	old := kept[name]
	if old == nil && len(kept) >= mostNames {
		l.retire(next)
		return
	}
	kept[name] = next
	if old != nil {
		l.retire(old)
	}
}

func (l *List) retireAll(kept map[string]*secret) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, old := range kept {
		l.retire(old)
	}
}

// retire forgets the oldest secrets to make room, apart from those that were seen since they were last passed over.
// The caller holds the mutex.
func (l *List) retire(old *secret) {
	l.retired = append(l.retired, old)
	for len(l.retired) > mostRetired {
		oldest := l.retired[0]
		l.retired[0] = nil
		l.retired = l.retired[1:]
		if slices.ContainsFunc(oldest.spellings, func(s *spelling) bool { return s.seen.Swap(false) }) {
			l.retired = append(l.retired, oldest)
			continue
		}
		for _, s := range oldest.spellings {
			l.index.remove(s)
		}
	}
}
