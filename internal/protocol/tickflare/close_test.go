package tickflare

import "testing"

func TestCloseCodes(t *testing.T) {
	for _, c := range []struct {
		code      int
		meaning   string
		reconnect bool
	}{
		{1006, "", true},
		{4000, "replaced by a newer connection", false},
		{4001, "room full", false},
		{4002, "join refused", false},
		{4003, "seat gone", false},
		{4004, "moved to another room", true},
		{4099, "", false},
		{4100, "silent for too long", true},
	} {
		if meaning, reconnect := CloseMeaning(c.code), ShouldReconnect(c.code); meaning != c.meaning || reconnect != c.reconnect {
			t.Errorf("%d: got %q and %v, want %q and %v", c.code, meaning, reconnect, c.meaning, c.reconnect)
		}
	}
}
