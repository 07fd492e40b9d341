package tickflare

// The codes with which a room closes a socket.
const (
	CloseReplaced = 4000
	CloseFull     = 4001
	CloseRefused  = 4002
	CloseSeatGone = 4003
	// CloseMoved has the name of the player's new room as its reason.
	CloseMoved  = 4004
	CloseSilent = 4100
)

// CloseMeaning says in a few words why a room closes with code, or "" if the protocol does not say.
func CloseMeaning(code int) string {
	switch code {
	case CloseReplaced:
		return "replaced by a newer connection"
	case CloseFull:
		return "room full"
	case CloseRefused:
		return "join refused"
	case CloseSeatGone:
		return "seat gone"
	case CloseMoved:
		return "moved to another room"
	case CloseSilent:
		return "silent for too long"
	}
	return ""
}

// ShouldReconnect reports whether a player whose socket the room closed with code connects again.
// After CloseMoved that is to the room which the reason names.
func ShouldReconnect(code int) bool {
	return code == CloseMoved || code < 4000 || code > 4099
}
