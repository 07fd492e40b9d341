package scenarios

import (
	"cmp"
	"fmt"
	"slices"
)

// NoPath is the path of a group that has no socket, in a scenario whose other players have one.
const NoPath = "none"

// HasNoSocket reports whether a kind of player plays over HTTP alone. The zero Kind is the players of no group.
func (s *Scenario) HasNoSocket(kind Kind) bool {
	path := cmp.Or(kind.Path, s.Path, NoPath)
	requests := func(step Step) bool { return step.Get+step.Post+step.Put+step.Patch+step.Delete != "" }
	steps := s.scriptOf(kind).steps()
	return s.Protocol != TickflareProtocol && path == NoPath && cmp.Or(kind.Bot, s.Bot) == "" &&
		slices.ContainsFunc(steps, requests) && !slices.ContainsFunc(steps, Step.needsSocket)
}

func (s Step) needsSocket() bool { return s.Send != nil || s.SendHex != "" }

// scriptOf fills in the lists that a kind takes from the scenario.
func (s *Scenario) scriptOf(kind Kind) Script {
	script := kind.Script
	if script.OnOpen == nil {
		script.OnOpen = s.OnOpen
	}
	if script.Rules == nil {
		script.Rules = s.Rules
	}
	if script.Actions == nil {
		script.Actions = s.Actions
	}
	return script
}

func (s Script) steps() []Step {
	steps := slices.Clone(s.OnOpen)
	for _, rule := range s.Rules {
		steps = append(steps, rule.Step)
	}
	for _, action := range s.Actions {
		steps = append(append(steps, action.Step), action.InOrder...)
		for _, choice := range action.OneOf {
			steps = append(steps, choice.Step)
		}
	}
	return steps
}

// checkSockets sees that every player has a socket, a bot or requests to make, and no key that it cannot use.
func (s *Scenario) checkSockets() error {
	canBeSeated := s.Players >= 1 && s.Players <= MaxPlayersInRoom && checkGroups(s.Groups(), s.Players) == nil
	if !canBeSeated {
		return nil //nolint:nilerr // Another check says why.
	}
	kinds := s.Kinds
	if slices.Contains(Seating(s.Groups(), s.Players), -1) {
		kinds = append(slices.Clone(kinds), Kind{})
	}
	anySocket := false
	for i, kind := range kinds {
		var at string
		if i < len(s.Kinds) {
			at = fmt.Sprint("groups.", i, ".")
		}
		switch {
		case cmp.Or(kind.Path, s.Path, NoPath) != NoPath || cmp.Or(kind.Bot, s.Bot) != "":
			anySocket = true
		case slices.ContainsFunc(s.scriptOf(kind).steps(), Step.needsSocket):
			return invalid(at+"path", "is missing, and a send needs a socket; write its path, such as /rooms/{room}")
		case !s.HasNoSocket(kind):
			return invalid(at+"path", "is missing; write the path of a player's WebSocket, such as /rooms/{room}, "+
				"or a bot, or actions that make HTTP requests")
		case kind.Link != nil:
			return invalid(at+"link", "acts on a socket, and these players have none; remove it")
		}
	}
	for _, k := range []key{
		{"keepalive", s.Keepalive != nil}, {"subprotocols", s.Subprotocols != nil}, {"reply", s.Reply != nil},
		{"prefix", s.Prefix != ""}, {"silenceTimeout", s.SilenceTimeout != 0},
	} {
		if k.written && !anySocket {
			return invalid(k.name, "is for a socket, and with no path the players have none; remove it")
		}
	}
	return nil
}
