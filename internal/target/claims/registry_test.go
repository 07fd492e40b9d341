package claims

import (
	"fmt"
	"testing"
)

func entered(registry *Registry, names ...string) *Set {
	room := Of(names...)
	registry.Enter(room)
	return room
}

func TestAnObjectBelongsToAtMostOneRoom(t *testing.T) {
	var registry Registry
	first := entered(&registry, "eu", "eu-a1", "p1", "blue")
	second := entered(&registry, "eu-b2", "p2", "blue-table-9")
	second.Add("eu")
	for name, want := range map[string]*Set{
		"eu-a1": first, "eu-b2": second, "inbox:p2": second, "blue-table-9": second,
		"lobby-eu": nil, "p1-versus-p2": nil,
	} {
		if first.Owns("", name) != (want == first) || second.Owns("", name) != (want == second) {
			t.Errorf("%q: the first owns it: %t; the second: %t", name, first.Owns("", name), second.Owns("", name))
		}
	}
	if list := first.List(); len(list) != 3 {
		t.Errorf("the shared name is still listed: %v", list)
	}
}

func TestRoomsThatFollowEachOtherShareNamesInBoundedMemory(t *testing.T) {
	var registry Registry
	registry.Leave(entered(&registry, "eu", "red-table-1"))
	if next := entered(&registry, "red"); next.Owns("", "red-table-1") {
		t.Error("a room took the object of one that had finished")
	}
	for i := range 5 * remembered {
		code := fmt.Sprint("eu-", i)
		room := entered(&registry, "eu", code)
		if !room.Owns("", code) || room.Owns("", "lobby-eu") {
			t.Fatalf("room %d: owns its own object: %t", i, room.Owns("", code))
		}
		registry.Leave(room)
	}
	if held := len(registry.live) + len(registry.recent) + len(registry.older); held > 2*remembered+1 {
		t.Errorf("%d names are held", held)
	}
}
