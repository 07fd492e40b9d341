package scenarios

import (
	"fmt"

	"github.com/roomscope/roomscope/internal/input/yamlfile"
)

// These checks are of what only the file shows: a key that is there, though its field is as if it were not.

// checkSizesWritten refuses a size of 0, which would give the group all the remaining players.
// prefix is the path to the key groups, with its last dot.
func checkSizesWritten(document *yamlfile.Document, prefix string, groups []Group) error {
	for i, group := range groups {
		for _, key := range []string{"seats", "share"} {
			path := fmt.Sprint(prefix, "groups.", i, ".", key)
			if group.takesTheRest() && document.Has(path) {
				return invalid(path, "is 0, so the group %q has no player; raise it, or remove the group", group.Name)
			}
		}
	}
	return nil
}

// checkReconnectWritten refuses a false that the protocol would overrule.
func (s *Scenario) checkReconnectWritten(document *yamlfile.Document) error {
	if s.Protocol == TickflareProtocol && !s.Reconnect && document.Has("reconnect") {
		return invalid("reconnect", "cannot be false with protocol tickflare, whose players always come back; remove it")
	}
	return nil
}

// checkListsWritten refuses a group's list that has no value, since it could mean none or the scenario's.
func (s *Scenario) checkListsWritten(document *yamlfile.Document) error {
	for i, kind := range s.Kinds {
		for _, list := range []struct {
			key       string
			inherited bool
		}{
			{"setup", kind.Setup == nil && len(s.Setup.Player) > 0},
			{"onOpen", kind.OnOpen == nil && len(s.OnOpen) > 0},
			{"rules", kind.Rules == nil && len(s.Rules) > 0},
			{"replay", kind.Replay == nil && len(s.Replay) > 0},
			{"actions", kind.Actions == nil && len(s.Actions) > 0},
		} {
			path := fmt.Sprint("groups.", i, ".", list.key)
			if list.inherited && document.Has(path) {
				return invalid(path, "has no value; write [] for none, or remove the key to use the scenario's")
			}
		}
	}
	return nil
}
