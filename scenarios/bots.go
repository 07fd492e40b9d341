package scenarios

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// Bots lists the files of the scenario's bots, as they are written. A relative one starts from Folder.
func (s *Scenario) Bots() []string {
	files := []string{s.Bot}
	for _, kind := range s.Kinds {
		files = append(files, kind.Bot)
	}
	slices.Sort(files)
	return slices.DeleteFunc(slices.Compact(files), func(file string) bool { return file == "" })
}

// Folder is that of the scenario's file, or the working folder for one that was built in Go.
func (s *Scenario) Folder() string { return cmp.Or(s.folder, ".") }

// key is one that a scenario may have.
type key struct {
	name    string
	written bool
}

// checkBots refuses the keys whose work a bot does itself.
func (s *Scenario) checkBots() error {
	if len(s.Bots()) == 0 {
		return nil
	}
	if s.Protocol != WebSocketProtocol {
		return invalid("protocol", "does not go with a bot, which speaks the game's protocol itself")
	}
	var keys []key
	if s.Bot != "" {
		keys = append(s.keys(""),
			key{"path", s.Path != ""}, key{"setup.room", s.Setup.Room != nil}, key{"setup.player", s.Setup.Player != nil},
			key{"joined", s.Joined != nil}, key{"reply", s.Reply != nil}, key{"keepalive", s.Keepalive != nil},
			key{"subprotocols", s.Subprotocols != nil}, key{"relay", s.Relay}, key{"prefix", s.Prefix != ""})
	}
	for i, kind := range s.Kinds {
		if at := fmt.Sprint("groups.", i, "."); cmp.Or(kind.Bot, s.Bot) != "" {
			keys = append(keys, kind.keys(at)...)
			keys = append(keys, key{at + "path", kind.Path != ""}, key{at + "setup", kind.Setup != nil})
		}
	}
	for _, k := range keys {
		if k.written && s.Bot != "" && strings.HasPrefix(k.name, "groups.") {
			return invalid(k.name, "does not go with a bot, which does that itself; remove it, or to mix bots with "+
				"players who follow steps, give the bot to a group and not to the whole scenario")
		}
		if k.written {
			return invalid(k.name, "does not go with a bot, which does that itself; remove it")
		}
	}
	return nil
}

func (s Script) keys(at string) []key {
	return []key{
		{at + "onOpen", s.OnOpen != nil}, {at + "rules", s.Rules != nil}, {at + "actions", s.Actions != nil},
		{at + "replay", s.Replay != nil},
	}
}
