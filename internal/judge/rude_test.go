package judge

import (
	"slices"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

func TestAReturningPlayerIsComparedWithTheOthers(t *testing.T) {
	served := swarm.Service{Sent: 5, Answered: 5, Heard: 15}
	ignored := swarm.Service{Sent: 5, Unanswered: 3}
	for name, test := range map[string]struct {
		after, other swarm.Service
		refusal      string
		kind         *finding.Kind
		want         string
	}{
		"served":  {after: served, other: served},
		"ignored": {after: ignored, other: served, kind: finding.NoRecovery, want: "left 3 commands"},
		"left out": {
			after: swarm.Service{Sent: 5, Answered: 5, Heard: 5}, other: served,
			kind: finding.NoRecovery, want: "nothing but answers",
		},
		"made a spectator": {
			after: swarm.Service{Sent: 5, Unanswered: 3, Heard: 10}, other: served,
			kind: finding.RecoveryUnknown, want: "spectator",
		},
		"refused":            {after: ignored, other: served, refusal: "HTTP 409"},
		"all ignored":        {after: ignored, other: ignored},
		"waiting for a turn": {other: swarm.Service{Sent: 4, Heard: 4}},
	} {
		since := test.after
		// Its welcome came before the watch.
		since.Heard++
		var j Judgement
		j.comeback("r1", swarm.Return{
			Player: "p3", Early: true, Refusal: test.refusal, Before: served, Since: since, After: test.after,
			Others: []swarm.Service{test.other, test.other}, Peers: 2, Watched: 7 * time.Second,
		})
		expect(t, name, j, test.kind, test.want)
	}
}

func TestARefusalAfterARestartIsTheGamesOnlyIfTheRestartCausedIt(t *testing.T) {
	for name, test := range map[string]struct {
		refusals, usual []string
		kind            *finding.Kind
		want            string
	}{
		"a token that works once": {[]string{"HTTP 401", "HTTP 401"}, []string{"HTTP 401"}, finding.ReturnRefused, "401"},
		"tokens kept in memory":   {[]string{"HTTP 401", "HTTP 401"}, nil, finding.NoRecovery, "401"},
		"a rate limit":            {[]string{"HTTP 429", "4008: rate limited"}, nil, finding.ReturnRefused, "429"},
		"another refusal":         {[]string{"HTTP 404", "HTTP 404"}, []string{"HTTP 401"}, finding.NoRecovery, "404"},
		"an error either way":     {[]string{"HTTP 500", "HTTP 500"}, []string{"HTTP 500"}, finding.NoRecovery, "500"},
		"one let in and stuck":    {[]string{"HTTP 401"}, []string{"HTTP 401"}, finding.NoRecovery, "2 of 2"},
	} {
		var j Judgement
		recovery := swarm.Recovery{Players: 2, Missing: 2, Refusals: test.refusals}
		j.restart("r1", Restart{Recovery: recovery, UsualRefusals: test.usual})
		expect(t, name, j, test.kind, test.want)
	}
}

func TestALeakIsAGhostsOnlyIfNoOtherRoomHasIt(t *testing.T) {
	haunted := Haunted{"rude": true}
	alarm := Leak{Class: "Room", Room: "rude", AlarmEvery: time.Minute}
	polite := Leak{Class: "Room", Room: "polite", AlarmEvery: time.Minute}
	held := Leak{Class: "Room", Room: "rude", AwakeBecause: meter.BecauseAcceptedSocket}
	for name, test := range map[string]struct {
		leaks    []Leak
		forGhost []bool
	}{
		"only with a ghost":    {[]Leak{alarm}, []bool{true}},
		"without one too":      {[]Leak{alarm, polite}, []bool{false, false}},
		"the ghost's own hold": {[]Leak{held}, nil},
	} {
		var forGhost []bool
		for _, leak := range haunted.Explain(test.leaks) {
			forGhost = append(forGhost, leak.ForGhost)
		}
		if !slices.Equal(forGhost, test.forGhost) {
			t.Errorf("%s: %v, want %v", name, forGhost, test.forGhost)
		}
	}
}

func TestAnUnansweredCloseIsNotBlamedOnABusyRuntime(t *testing.T) {
	mute := swarm.Report{Name: "r1", Closed: 4, ClosesUnanswered: 4}
	expect(t, "mute", Closes(Goodbyes{Report: mute}), finding.CloseUnanswered, "4 of its players' 4 closes")
	expect(t, "threw", Closes(Goodbyes{Report: mute, Threw: true}), finding.CloseUnanswered, "handler threw")
	expect(t, "busy", Closes(Goodbyes{Report: mute, Delay: 2 * time.Second}), nil, "")
	expect(t, "answered", Closes(Goodbyes{Report: swarm.Report{Closed: 4}}), nil, "")
}

func TestOnlyAGroupThatIsRefusedWholeAndOnPurposeIsMeantToBe(t *testing.T) {
	for name, test := range map[string]struct {
		joins runs.Joins
		meant bool
	}{
		"refused":         {runs.Joins{Failed: 2, Refusals: map[string]int64{"HTTP 403": 2}}, true},
		"refused in part": {runs.Joins{OK: 1, Failed: 1, Refusals: map[string]int64{"HTTP 403": 1}}, false},
		"met an error":    {runs.Joins{Failed: 2, Refusals: map[string]int64{"HTTP 500": 2}}, false},
	} {
		var result runs.Result
		result.Joins = runs.Joins{OK: 6, Failed: test.joins.Failed}
		result.Groups = map[string]runs.Play{"expired": {Joins: test.joins}}
		if groups := RefusedGroups(result); (len(groups) == 1) != test.meant {
			t.Errorf("%s: %q", name, groups)
		}
	}
}
