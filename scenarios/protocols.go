package scenarios

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
)

// The protocols of a scenario.
const (
	WebSocketProtocol = "websocket"
	TickflareProtocol = "tickflare"
)

// protocolKeys says how a scenario file is read for one protocol. It is kept apart from
// the code that speaks the protocol, so that reading a file does not link the players.
type protocolKeys struct {
	name        string
	defaultPath string
	// check refuses the keys that the protocol cannot use, and bad values of its own.
	check func(*Scenario) error
}

var protocols = []protocolKeys{
	{name: WebSocketProtocol, check: checkWebSocket},
	{name: TickflareProtocol, defaultPath: "/rooms/{room}", check: checkTickflare},
}

func protocolNames() (names []string) {
	for _, keys := range protocols {
		names = append(names, keys.name)
	}
	return names
}

// keysOf falls back on the first protocol for an unknown name, which Read refuses.
func keysOf(name string) protocolKeys {
	return protocols[max(0, slices.Index(protocolNames(), name))]
}

var placeholder = regexp.MustCompile(`\{.*\}`)

func checkWebSocket(s *Scenario) error {
	setsTickflare := func(kind Kind) bool { return kind.Version != 0 || kind.Binary != nil }
	switch {
	case s.Tickflare != Tickflare{}, slices.ContainsFunc(s.Kinds, setsTickflare):
		return invalid("tickflare", "settings, and a group's version and binary, need protocol: tickflare")
	case s.TickRate > 0 && s.TickAt == "":
		return invalid("tickRate", "needs tickAt, the place of the tick number in a message")
	case s.Prefix != "" && (s.Encoding == "msgpack" || s.Encoding == "cbor"):
		return invalid("prefix", "is for JSON, and does not go with encoding: %s", s.Encoding)
	case strings.ContainsAny(placeholder.ReplaceAllString(s.Prefix, ""), "[{"):
		return invalid("prefix", "is only what comes before the JSON, such as 42; move the rest to each send")
	}
	return cmp.Or(oneOf("encoding", s.Encoding, "json", "msgpack", "cbor"), s.checkSockets())
}

func checkTickflare(s *Scenario) error {
	const needless = "is for protocol websocket; with tickflare the protocol itself says this"
	switch {
	case s.Reply != nil:
		return invalid("reply", needless)
	case s.TickAt != "":
		return invalid("tickAt", needless)
	case s.KindAt != "":
		return invalid("kindAt", needless)
	case s.Encoding != "":
		return invalid("encoding", needless)
	case s.Prefix != "":
		return invalid("prefix", needless)
	case s.Relay:
		return invalid("relay", needless)
	case s.Joined != nil:
		return invalid("joined", needless)
	case s.Tickflare.TurnsPerSecond != 0 && s.Tickflare.Mode != "lockstep":
		return invalid("tickflare.turnsPerSecond", "needs mode: lockstep")
	}
	return cmp.Or(
		oneOf("tickflare.mode", s.Tickflare.Mode, "event", "sync", "lockstep"),
		within("tickflare.turnsPerSecond", cmp.Or(s.Tickflare.TurnsPerSecond, 1), 0.1, 1000),
		within("tickflare.version", float64(cmp.Or(s.Tickflare.Version, 1)), 1, 3))
}
