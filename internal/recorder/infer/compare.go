package infer

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/recorder/tape"
)

// Comparison is how far some plays went as the recording did.
type Comparison struct {
	GotIn               bool
	Rooms, Sends, Alike int
	// Difference is the first step that went otherwise, or empty.
	Difference string
	// Refusal is the room's message, if that step was refused.
	Refusal string
	// Retried counts the random moves that were refused and made again. They are not among the Sends.
	Retried int
}

// Ends reports whether the recorded match came to an end.
func (r *Recording) Ends() bool { return r.end != nil }

// Length is that of the recorded play.
func (r *Recording) Length() time.Duration { return r.length }

// LongestSilence is the longest that any player went without sending.
func (r *Recording) LongestSilence() (longest time.Duration) {
	for _, p := range r.players {
		last := p.inAt()
		for _, m := range p.sends() {
			longest = max(longest, m.at-last)
			last = m.at
		}
		if r.end != nil {
			longest = max(longest, r.end.at-last)
		}
	}
	return longest
}

// Compare holds plays against the recording. Moves may be others than the recorded ones, so it compares their kinds.
func (r *Recording) Compare(plays ...tape.Play) (c Comparison) {
	c.GotIn = true
	c.Rooms = len(plays)
	sent, heard := map[string]bool{}, map[string]bool{}
	for _, play := range plays {
		if play.Refusal != "" {
			return Comparison{Difference: "a player did not get in (" + play.Refusal + ")"}
		}
		messages := r.parsePlay(play)
		for _, m := range messages {
			sent[m.kind.name] = sent[m.kind.name] || m.sent
			heard[m.kind.name] = heard[m.kind.name] || !m.sent
		}
		r.compareSends(messages, &c)
		c.Difference = cmp.Or(c.Difference, play.Trouble)
		if r.end != nil && !play.Ended {
			c.Difference = cmp.Or(c.Difference, "the match did not end: "+r.lastWords(messages))
		}
	}
	const mostTries = 4
	if c.Retried > mostTries*c.Sends {
		c.Difference = cmp.Or(c.Difference, "nearly every random move was refused")
	}
	if r.end == nil {
		c.Difference = cmp.Or(c.Difference, r.missing(sent, heard))
	}
	return c
}

// Shortfall says how a play with no end fell far short of the recording, or returns "". Players who have come to a stop
// send nothing that could be answered otherwise.
func (r *Recording) Shortfall(draft Draft, play tape.Play) string {
	const fewest, leastShare = 12, 4
	isMove := func(m *message) bool {
		return m.sent && m.event.Method != http.MethodGet && !passingKind.MatchString(m.kind.name)
	}
	if r.end != nil || play.Refusal != "" {
		return ""
	}
	opening := r.all(func(p *player) []*message { return filter(p.opening, isMove) })
	messages := r.parsePlay(play)
	made := max(0, len(filter(messages, isMove))-len(opening))
	recorded := filter(r.all((*player).sends), isMove)
	sent := len(filter(messages, func(m *message) bool { return m.sent })) - len(opening)
	isSlow := draft.Replayed == 0 && len(recorded) >= fewest && made < len(recorded)/leastShare
	if sent < draft.Replayed || isSlow && !r.isKeepalive(recorded[0]) {
		return fmt.Sprintf("play stopped after %s, where the recording had %d: %s",
			format.Plural(made, "move"), len(recorded), r.lastWords(messages))
	}
	return ""
}

func (r *Recording) parsePlay(play tape.Play) (messages []*message) {
	for _, event := range play.Events {
		m := parse(event.Data, event.Binary, event.Kind == tape.Send, r.decoder)
		if event.Kind == tape.Request {
			m = parseRequest(event, nil)
		}
		m.event = event
		m.at = event.At.Sub(play.Events[0].At)
		messages = append(messages, m)
	}
	return messages
}

func (r *Recording) compareSends(messages []*message, c *Comparison) {
	expected := map[string]string{}
	recorded := r.all(func(p *player) []*message { return p.sends() })
	for _, alike := range groupBy(recorded, kindName) {
		if answers := r.answersTo(alike); answers != nil {
			expected[alike[0].kind.name] = answers[0].kind.name
		}
	}
	if end := slices.IndexFunc(messages, r.isEnd); end >= 0 {
		// A move that crossed the end was too late to be judged.
		messages = messages[:end+1]
	}
	numbers := map[int]int{}
	for i, send := range messages {
		if !send.sent {
			continue
		}
		numbers[send.event.Player]++
		got, refusal := r.otherwise(send, messages[i+1:], expected[send.kind.name])
		if refusal != nil && r.isRetried(refusal) {
			c.Retried++
			continue
		}
		c.Sends++
		if refusal != nil && c.Difference == "" {
			c.Refusal = refusal.document.Raw
		}
		if got == "" {
			c.Alike++
		} else if c.Difference == "" && send.form == asRequest {
			c.Difference = fmt.Sprintf("%s %s", send.kind.name, got)
		} else if c.Difference == "" {
			c.Difference = fmt.Sprintf("send %d of player %d, %s, %s",
				numbers[send.event.Player], send.event.Player+1, excerpt(send), got)
		}
	}
}

// otherwise says how a send was answered, if that was not as in the recording, where it got the kind expected or none.
func (r *Recording) otherwise(send *message, later []*message, expected string) (got string, refusal *message) {
	const patience = 5 * time.Second
	if send.form == asRequest {
		if status := send.event.Status; status == 0 || status >= http.StatusBadRequest {
			return fmt.Sprintf("got HTTP %d %.120s", status, send.event.Answer), nil
		}
		return "", nil
	}
	recorded := "where the recording had no refusal"
	if expected != "" {
		recorded = "where the recording had `" + expected + "`"
	}
	answered := expected == ""
	// isLatest is false once an error could be for a later send.
	isLatest := true
	for _, m := range later {
		switch {
		case m.at-send.at > patience && !answered:
			return "got no answer, " + recorded, nil
		case m.at-send.at > patience:
			return "", nil
		case m.event.Player != send.event.Player || m.form == asRequest:
		case m.sent && answered:
			return "", nil
		case m.sent:
			isLatest = false
		case m.isError() && (isLatest || !answered):
			return "got " + excerpt(m) + ", " + recorded, m
		case m.kind.name == expected:
			answered = true
		}
	}
	if last := len(later) - 1; answered || last >= 0 && r.isEnd(later[last]) {
		return "", nil
	}
	return "got no answer, " + recorded, nil
}

func (r *Recording) lastWords(messages []*message) string {
	for _, m := range slices.Backward(messages) {
		if !m.sent && m.kind.name != r.tickKind && !passingKind.MatchString(m.kind.name) {
			return fmt.Sprintf("player %d was last told %s", m.event.Player+1, excerpt(m))
		}
	}
	return "the room said nothing"
}

// missing names a kind of send, or of what sends brought about, that the recording had and the plays did not.
func (r *Recording) missing(sent, heard map[string]bool) string {
	sends := r.all((*player).sends)
	for _, send := range sends {
		isMove := send.form != asRequest && !passingKind.MatchString(send.kind.name)
		if !sent[send.kind.name] && isMove && !r.isKeepalive(send) {
			return "no player came to send `" + send.kind.name + "`, as in the recording"
		}
	}
	for _, alike := range groupBy(r.all((*player).heard), kindName) {
		name := alike[0].kind.name
		if heard[name] || passingKind.MatchString(name) {
			continue
		}
		if name == r.tickKind || len(alike) > 1 && r.followsSends(alike, soon/10) {
			return "the room never sent `" + name + "`, as it did in the recording"
		}
	}
	return ""
}

// isKeepalive reports whether a send is written as one, which a play does not show.
func (r *Recording) isKeepalive(send *message) bool {
	alike := filter(r.all((*player).sends), func(m *message) bool { return m.shape() == send.shape() })
	return r.read(Choice{}).asKeepalive(alike)
}

func excerpt(m *message) string {
	const longest = 160
	shown := []rune(m.prefix + m.document.Raw)
	switch m.form {
	case asBytes:
		shown = []rune("hex:" + hexOf(m))
	case asWords:
		shown = []rune(strings.ToValidUTF8(string(m.event.Data), ""))
	}
	return string(shown[:min(len(shown), longest)]) + format.Either(len(shown) > longest, "…", "")
}
