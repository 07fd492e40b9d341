package claims

import "testing"

func TestAnObjectIsARoomsByItsIDOrByWholeWords(t *testing.T) {
	room := Of("ab-r1", "198.18.0.1", "7", "0f3c")
	for name, want := range map[string]bool{
		"ab-r1": true, "match:AB_R1:chat": true, "limit/198.18.0.1": true,
		"ab-r12": false, "r1": false, "198.18.0.12": false, "level-7": false, "": false,
	} {
		if room.Owns("1234", name) != want {
			t.Errorf("owning %q: want %t", name, want)
		}
	}
	if !room.Owns("0f3c", "") {
		t.Error("an object whose id was captured is not the room's")
	}
}
