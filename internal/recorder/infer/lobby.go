package infer

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/roomscope/roomscope/internal/format"
)

// Some games keep their lobby over HTTP, and open the socket only once the host has started the match.

// deferStart takes out of a host's requests those that it made once its guests had come, such as a start. No step of
// setup can wait for other players, so they go first in its replay. It returns the others.
func (r *reading) deferStart(p *player, requests []*message) (setup []*message) {
	if p.seat > 0 || p.socket == nil || r.choice.WayIn == everyRequest {
		return requests
	}
	ofGuests := filter(r.all(func(p *player) []*message { return p.entry }), func(m *message) bool {
		return m.player != p && m.event.Method != http.MethodGet
	})
	if len(ofGuests) == 0 {
		return requests
	}
	var deferred []node
	last := ofGuests[len(ofGuests)-1].at
	for _, m := range requests {
		isSource := slices.ContainsFunc(r.variables[p], func(v *variable) bool { return v.from == m })
		isGuests := slices.ContainsFunc(ofGuests, func(other *message) bool { return other.kind == m.kind })
		if m.at < last || m.event.Method == http.MethodGet || isSource || isGuests {
			setup = append(setup, m)
			continue
		}
		step := node{}.with("after", thinkingTime(max(m.at-last, time.Second))).merged(r.stepOf(m, r.asWritten(m)))
		step.comment = "once the guests have come"
		deferred = append(deferred, step)
		last = m.at
	}
	r.roles[0].replay = append(deferred, r.roles[0].replay...)
	return setup
}

// noteLobbyPolls says so if the players kept asking for something before they played, since a bill will lack that.
func (r *Recording) noteLobbyPolls() {
	const many = 10
	asked := filter(r.all(func(p *player) []*message { return p.entry }), func(m *message) bool {
		return m.event.Method == http.MethodGet && !m.event.Page
	})
	for _, alike := range groupBy(asked, kindName) {
		if len(alike) >= many {
			r.Notes = append(r.Notes, fmt.Sprintf("Before they played, the players made %s %s times. "+
				"The scenario does not repeat it, so its bill will be short by those.",
				alike[0].kind.name, format.Count(len(alike))))
		}
	}
}
