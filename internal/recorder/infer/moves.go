package infer

import (
	"cmp"
	"fmt"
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
	for _, sends := range groupBy(filter(all, func(m *message) bool { return !isEdit[m.kind.name] }), (*message).shape) {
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
		if t, triggered = r.findTrigger(sends[1:]); triggered && t.isPersonal() {
			left, sends = sends[:1], sends[1:]
		} else {
			triggered = false
		}
	}
	var waits []time.Duration
	for i := 0; triggered && i < len(sends); i++ {
		waits = append(waits, sends[i].at-t.causes[i].at)
	}
	isReflex := triggered && thinkingTime(waits...).sort == absent && passingKind.MatchString(t.causes[0].kind.name)
	if !isReflex && r.asKeepalive(sends) {
		return left
	}
	isReplayed := r.choice.Moves >= replayedExactly
	isOwnEcho := triggered && !t.isPersonal() && r.answersEachOther(sends, t.causes)
	switch {
	case triggered && (isReflex || !isReplayed && !isOwnEcho && (!steady || t.isPersonal() || slices.Max(waits) < usual/2)):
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
	return slices.ContainsFunc(m.leaves, func(l leaf) bool {
		return slices.ContainsFunc(l.steps, func(step string) bool { return looksLikeID(step) && r.fillText(m, step) == step })
	})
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
	if !isFixed || !isPing && !(steady && len(sends) >= fewest && changesNothing && usual >= soon/2) {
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
func (r *reading) fill(sends, causes []*message, mayGuess bool) (step node, ok bool) {
	f := &filling{reading: r, sends: sends, causes: causes}
	step = f.step()
	if f.guessed && !mayGuess {
		return step, false
	}
	r.guessed = r.guessed || f.guessed
	return step.with("reply", r.replyTo(sends, f.idSlot)), true
}

func (r *reading) asRule(sends []*message, t trigger, waits []time.Duration) bool {
	step, ok := r.fill(sends, t.causes, r.choice.Moves == generalised)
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
	if t.isPersonal() && len(sends) > len(r.players) {
		rule.comment = "its own turn"
	}
	for _, p := range r.players {
		if t.forAll || slices.ContainsFunc(sends, func(m *message) bool { return m.player == p }) {
			r.roles[p.seat].rules = append(r.roles[p.seat].rules, rule)
		}
	}
	return true
}

func (r *reading) asAction(sends []*message, usual time.Duration, steady bool) bool {
	step, ok := r.fill(sends, nil, r.choice.Moves == generalised || steady && r.choice.Moves == unguessed)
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
		return strconv.FormatFloat(roundTo(perSecond*60, 2), 'f', -1, 64) + "/m"
	}
	return strconv.FormatFloat(roundTo(min(perSecond, mostPerSecond), 2), 'f', -1, 64) + "/s"
}

// markNoise notes the kinds of message that sends at a rate bring about, since a replay cannot count those.
func (r *reading) markNoise(sends []*message) {
	const justAfter = 150 * time.Millisecond
	for _, alike := range groupBy(r.all((*player).heard), kindName) {
		caused := filter(alike, func(m *message) bool {
			return slices.ContainsFunc(sends, func(send *message) bool { return m.at >= send.at && m.at-send.at < justAfter })
		})
		if 2*len(caused) > len(alike) && 2*len(caused) >= len(sends) {
			r.noise[alike[0].kind.name] = true
		}
	}
}

// Of a player's moves, a replay keeps so many: of a match that ends, and of play that does not.
const (
	longestReplay = 150
	sampleReplay  = 20
)

// replay writes a player's sends in their order, each after the message that came before it.
func (r *reading) replay(p *player, sends []*message) {
	most := sampleReplay
	if r.end != nil {
		most = longestReplay
	}
	if len(sends) > most {
		r.notes = append(r.notes, fmt.Sprintf("Only the first %d of player %d's %d moves are replayed.",
			most, p.number, len(sends)))
		sends = sends[:most]
	}
	// waited is where in the talk the last step's message is, and last when that step was taken.
	waited, last := -1, p.inAt()
	for i, send := range sends {
		var step node
		var causes []*message
		if cause := r.causeOf(sends, i, p.talk[waited+1:]); cause != nil {
			at := slices.Index(p.talk, cause)
			alike := filter(p.talk[waited+1:at], func(m *message) bool { return !m.sent && m.kind == cause.kind })
			conditions, left := r.narrow([]*message{cause}, alike, counting)
			step = step.with("when", patternOf(cause, conditions...))
			if len(left) > 0 {
				step = step.with("times", raw(strconv.Itoa(len(left)+1)))
			}
			causes = []*message{cause}
			waited, last = at, max(last, cause.at)
		}
		sets := r.nameMadeIDs(send)
		f := &filling{reading: r, sends: []*message{send}, causes: causes, exact: true}
		step = step.with("after", thinkingTime(send.at-last)).with("set", sets).merged(f.step())
		alike := filter(r.all((*player).sends), func(m *message) bool { return m.shape() == send.shape() })
		r.roles[p.seat].replay = append(r.roles[p.seat].replay, step.with("reply", r.replyTo(alike, "")))
		last = send.at
	}
}

// causeOf returns the message that one of a replay's sends waits for, or nil. It is among those that are not yet passed.
func (r *reading) causeOf(sends []*message, index int, unpassed []*message) *message {
	for _, m := range slices.Backward(since(sends, index)) {
		name := m.kind.name
		if !r.noise[name] && name != r.tickKind && !passingKind.MatchString(name) {
			return m
		}
		// Of messages that come all the time, one counts if it is the first to say something.
		earlier := filter(unpassed[:max(0, slices.Index(unpassed, m))], func(other *message) bool {
			return !other.sent && other.kind == m.kind
		})
		conditions, left := r.narrow([]*message{m}, earlier, counting)
		if len(conditions) > 0 && len(left) == 0 && !passingKind.MatchString(name) {
			return m
		}
	}
	return nil
}
