package meter

import (
	"regexp"
	"strings"

	"github.com/roomscope/roomscope/estimator"
)

const (
	// After mostEntries, a new entry tells only its object and root. After twice as many, it tells only its class.
	mostEntries = 25_000
	mostWhats   = 1000
	// mostCauses is for each of messages, routes and the rest.
	mostCauses = 64
)

// entryReport is a row of wrapper/tally.js.
type entryReport struct {
	Place             int
	What, Cause, Root string
	Counts            struct {
		estimator.Usage
		Wakes float64
	}
}

// entries adds up the wrapper's rows in bounded memory. What does not fit loses its detail, and never its usage.
type entries struct {
	source Source
	lines  map[placeKey]sourceLine
	list   entryList
	// These hold the texts that have been let in.
	whats, messages, routes, otherCauses vocabulary
}

func newEntries() entries {
	return entries{
		source: noSource{}, lines: map[placeKey]sourceLine{},
		whats: vocabulary{}, messages: vocabulary{}, routes: vocabulary{}, otherCauses: vocabulary{},
	}
}

// addBatch needs the batch's objects to be known, since their names are folded out of routes.
func (e *entries) addBatch(worker int, b batch, known objects) {
	for _, place := range b.Places {
		file, line := e.source.LineOf(worker, place.Positions)
		e.lines[placeKey{worker, place.ID}] = sourceLine{file, line}
	}
	add := func(class, object string, rows []entryReport) {
		for _, row := range rows {
			usage := row.Counts.Usage
			if usage == (estimator.Usage{}) && row.Counts.Wakes == 0 {
				continue // It has only what has no price.
			}
			usage.Source = estimator.SourceLocal
			at := e.lines[placeKey{worker, row.Place}]
			account := Account{
				File: at.file, Line: at.line, What: e.what(row.What), Cause: e.cause(row.Cause, known),
				Class: class, Object: object, Root: row.Root,
			}
			e.list.add(Entry{Account: e.fit(account), Usage: usage, Wakes: row.Counts.Wakes})
		}
	}
	add("", "", b.WorkerEntries)
	for _, object := range b.Objects {
		add(object.Class, object.ID, object.Entries)
	}
}

func (e *entries) what(text string) string {
	switch text {
	case WhatAcceptedSocket, WhatInterval, WhatTimeout, WhatStub, WhatFetch, WhatHandler,
		WhatMessage, WhatRequest, WhatAlarm, WhatInvocationLog, WhatException:
		return text
	}
	return e.whats.admit(text, mostWhats, WhatOther)
}

var route = regexp.MustCompile(`^([A-Za-z-]+) /(.*)$`)

func (e *entries) cause(text string, known objects) string {
	switch text {
	case CauseMessage, CauseBinaryMessage, CauseOpen, CauseClose, CauseTimer, CauseAlarm, CauseQueue, CauseCron,
		CauseConstructor:
		return text
	}
	if strings.HasPrefix(text, CauseMessage+" ") {
		return e.messages.admit(text, mostCauses, CauseMessage)
	}
	if parts := route.FindStringSubmatch(text); parts != nil {
		return e.routes.admit(parts[1]+" /"+foldPath(parts[2], e.source, known), mostCauses, CauseOther)
	}
	return e.otherCauses.admit(text, mostCauses, CauseOther)
}

// fit takes from an account the detail that there is no room for.
func (e *entries) fit(account Account) Account {
	if e.list.has(account) || len(e.list.all) < mostEntries {
		return account
	}
	account = Account{What: WhatOther, Cause: CauseOther, Class: account.Class, Object: account.Object, Root: account.Root}
	if e.list.has(account) || len(e.list.all) < 2*mostEntries {
		return account
	}
	return Account{What: WhatOther, Cause: CauseOther, Class: account.Class}
}

// vocabulary is a set of texts of a bounded size.
type vocabulary map[string]bool

// admit returns text if it is in the set or there is room for it.
func (v vocabulary) admit(text string, most int, otherwise string) string {
	if !v[text] && len(v) >= most {
		return otherwise
	}
	v[text] = true
	return text
}

// entryList has one entry for each account, in the order in which they came.
type entryList struct {
	all   []Entry
	index map[Account]int
}

func (l *entryList) has(account Account) bool {
	_, found := l.index[account]
	return found
}

func (l *entryList) add(entry Entry) {
	if at, found := l.index[entry.Account]; found {
		l.all[at].Usage = l.all[at].Usage.Plus(entry.Usage)
		l.all[at].Wakes += entry.Wakes
		return
	}
	if l.index == nil {
		l.index = map[Account]int{}
	}
	l.index[entry.Account] = len(l.all)
	l.all = append(l.all, entry)
}

// Reword returns the entries with each What and Cause passed through a function, and joins those that become alike.
func Reword(all []Entry, reword func(string) string) []Entry {
	reworded := map[string]string{}
	var list entryList
	for _, entry := range all {
		for _, text := range []*string{&entry.What, &entry.Cause} {
			if _, known := reworded[*text]; !known {
				reworded[*text] = reword(*text)
			}
			*text = reworded[*text]
		}
		list.add(entry)
	}
	return list.all
}
