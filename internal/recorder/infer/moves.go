package infer

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"time"
)

// findMoves sorts what the players sent in play into a keepalive, rules, actions and a replay.
func (r *reading) findMoves() {
	all := r.all((*player).sends)
	// Edits depend on each other, whatever their shapes, so all of their kind stay together.
	isEdit := map[string]bool{}
	for _, send := range all {
		isEdit[send.kind.name] = isEdit[send.kind.name] || r.end == nil && hasIDAsKey(send, r)
	}
	left := filter(all, func(m *message) bool { return isEdit[m.kind.name] })
	others := filter(all, func(m *message) bool { return !isEdit[m.kind.name] })
	for _, sends := range groupBy(others, (*message).shape) {
		left = append(left, r.generalise(sends)...)
	}
	slices.SortStableFunc(left, func(a, b *message) int { return cmp.Compare(a.at, b.at) })
	left = r.asLoop(left)
	for _, p := range r.players {
		r.replay(p, filter(p.sends(), func(m *message) bool { return slices.Contains(left, m) }))
	}
}

// generalise writes sends of one shape as a keepalive, a rule or an action, and returns those that it could not.
func (r *reading) generalise(sends []*message) (left []*message) {
	const fewestSteady, fewestRandom, enough = 4, 4, 0.3
	usual, steady := paceOf(gapsOf(sends), enough)
	each := len(sends) / len(groupBy(sends, playerOf))
	steady = steady && each >= fewestSteady || sends[0].event.Method == http.MethodGet
	t, triggered := r.findTrigger(sends)
	if !triggered && len(sends) > 2 {
		// The first move of a match often follows another kind of message than the rest.
		if t, triggered = r.findOwnTrigger(sends[1:]); triggered {
			left, sends = sends[:1], sends[1:]
		}
	}
	if !triggered && r.choice.Moves < replayedExactly {
		prompted := r.withoutStrays(sends)
		if t, triggered = r.findOwnTrigger(prompted); triggered {
			sends = prompted
		}
	}
	var waits []time.Duration
	for i := 0; triggered && i < len(sends); i++ {
		waits = append(waits, sends[i].at-r.firstToSay(t, i, sends).at)
	}
	isReflex := triggered && thinkingTime(waits...).sort == absent && passingKind.MatchString(t.causes[0].kind.name)
	if !isReflex && r.asKeepalive(sends) {
		return left
	}
	isReplayed := r.choice.Moves >= replayedExactly
	isOwnEcho := triggered && !t.isPersonal() && r.answersEachOther(sends, t.causes)
	isAnswer := triggered && !isOwnEcho && (!steady || t.isPersonal() || slices.Max(waits) < usual/2)
	switch {
	case isReflex || isAnswer && !isReplayed:
		if r.asRule(sends, t, waits) {
			return left
		}
	case steady && (!isReplayed || r.end == nil || sends[0].event.Method == http.MethodGet),
		each >= fewestRandom && !isReplayed && !hasIDAsKey(sends[0], r):
		if r.asAction(sends, usual, steady) {
			return left
		}
	}
	return slices.Concat(left, sends)
}

// answersEachOther reports whether most causes are just the answer to the player's own last send.
func (r *reading) answersEachOther(sends, causes []*message) bool {
	answers := r.answersTo(sends)
	return 2*len(filter(causes, func(m *message) bool { return slices.Contains(answers, m) })) > len(causes)
}

// hasIDAsKey reports whether a send changes something that an earlier one made, which only a replay keeps in order.
func hasIDAsKey(m *message, r *reading) bool {
	isUnknownID := func(step string) bool { return looksLikeID(step) && r.fillText(m, step) == step }
	return slices.ContainsFunc(m.leaves, func(l leaf) bool { return slices.ContainsFunc(l.steps, isUnknownID) })
}

func (r *reading) asKeepalive(sends []*message) bool {
	const fewest, even, shortest = 3, 0.15, 100 * time.Millisecond
	first := sends[0]
	isSame := every(sends, func(m *message) bool { return string(m.event.Data) == string(first.event.Data) })
	if r.keepalive.sort != absent || first.form > asWords || !isSame {
		return false
	}
	usual, steady := paceOf(gapsOf(sends), even)
	answers := r.answersTo(sends)
	changesNothing := every(answers, func(m *message) bool {
		return string(m.event.Data) == string(answers[0].event.Data) || passingKind.MatchString(m.kind.name)
	})
	isPing := pingKind.MatchString(first.kind.name)
	if isPing && usual == 0 {
		usual = max(first.at-first.player.inAt(), 5*time.Second)
	}
	message := r.stepOf(first, r.asWritten(first))
	isFixed := !placeholder.MatchString(opensPlaceholder.ReplaceAllString(message.get("send").text, "")) &&
		r.asWritten(first).flow() == first.build(func(l leaf) node { return literal(l.value) }, escaped).flow()
	actsAsPing := steady && len(sends) >= fewest && changesNothing && usual >= soon/2
	if !isFixed || !isPing && !actsAsPing {
		return false
	}
	send := message.get("send")
	if first.prefix != "" {
		send = text(escaped(string(first.event.Data)))
	}
	r.keepalive = node{}.with("send", send).with("every", raw(lengthOf(max(usual, shortest))))
	r.markNoise(sends)
	return true
}

// fill returns the keys of a step for some sends, unless it takes a guess that this reading does not allow.
func (r *reading) fill(sends, causes []*message, mayGuess bool) (step node, guessed, ok bool) {
	f := &filling{reading: r, sends: sends, causes: causes}
	step = f.step()
	if f.guessed && !mayGuess {
		return step, true, false
	}
	r.guessed = r.guessed || f.guessed
	return step.with("reply", r.replyTo(sends, f.idSlot)), f.guessed, true
}

func (r *reading) asRule(sends []*message, t trigger, waits []time.Duration) bool {
	step, guessed, ok := r.fill(sends, t.causes, r.choice.Moves == generalised)
	isVaried := sends[0].form == asBytes && !every(sends, func(m *message) bool {
		return string(m.event.Data) == string(sends[0].event.Data)
	})
	if !ok || isVaried {
		return false
	}
	rule := node{}.with("when", t.pattern)
	if t.oncePer != "" {
		rule = rule.with("oncePer", text(t.oncePer))
	}
	rule = rule.with("after", thinkingTime(waits...)).merged(step)
	isOwn := slices.ContainsFunc(t.conditions, func(c condition) bool { return c.trust == personal })
	if isOwn && len(sends) > len(r.players) {
		rule.comment = "its own turn"
	}
	rules := []node{rule}
	if guessed {
		rules = r.withRetry(rule)
	}
	for _, p := range r.players {
		if t.forAll || slices.ContainsFunc(sends, func(m *message) bool { return m.player == p }) {
			r.roles[p.seat].rules = append(r.roles[p.seat].rules, rules...)
		}
	}
	return true
}

func (r *reading) asAction(sends []*message, usual time.Duration, steady bool) bool {
	step, _, ok := r.fill(sends, nil, r.choice.Moves == generalised || steady && r.choice.Moves == unguessed)
	if !ok || sends[0].form == asBytes && r.choice.Moves != generalised {
		return false
	}
	bySender := groupBy(sends, playerOf)
	// A steady send may come in bursts, so its rate too is over the whole of the play.
	perSecond := r.rateOver(bySender, usual)
	if steady && usual > 0 && perSecond*usual.Seconds() > 0.5 {
		perSecond = 1 / usual.Seconds()
	}
	action := node{}.with("rate", raw(rateOf(perSecond)))
	if !steady {
		action = action.with("random", raw("true"))
	}
	for _, own := range bySender {
		role := &r.roles[own[0].player.seat]
		role.actions = append(role.actions, action.merged(step))
	}
	r.markNoise(sends)
	return true
}

// rateOver is how many of some sends a player made in a second of play. usual is the gap between two.
func (r *Recording) rateOver(bySender [][]*message, usual time.Duration) (perSecond float64) {
	together := r.players[0].inAt() + r.length - r.lastIn()
	var played time.Duration
	sends := 0
	for _, own := range bySender {
		played += max(together, own[len(own)-1].at-own[0].at+usual, time.Millisecond)
		sends += len(own)
	}
	return float64(sends) / played.Seconds()
}

// lastIn is when the last player came.
func (r *Recording) lastIn() (at time.Duration) {
	for _, p := range r.players {
		at = max(at, p.inAt())
	}
	return at
}

func rateOf(perSecond float64) string {
	const mostPerSecond = 1000
	if perSecond < 1 {
		return strconv.FormatFloat(twoDigits(perSecond*60), 'f', -1, 64) + "/m"
	}
	return strconv.FormatFloat(twoDigits(min(perSecond, mostPerSecond)), 'f', -1, 64) + "/s"
}

// markNoise notes the kinds of message that sends at a rate bring about, since a replay cannot count those.
func (r *reading) markNoise(sends []*message) {
	const justAfter = 150 * time.Millisecond
	for _, alike := range groupBy(r.all((*player).heard), kindName) {
		caused := filter(alike, func(m *message) bool {
			isCause := func(send *message) bool { return m.at >= send.at && m.at-send.at < justAfter }
			return slices.ContainsFunc(sends, isCause)
		})
		if 2*len(caused) > len(alike) && 2*len(caused) >= len(sends) {
			r.noise[alike[0].kind.name] = true
		}
	}
}
