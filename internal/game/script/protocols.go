package script

import (
	"github.com/roomscope/roomscope/internal/protocol"
	"github.com/roomscope/roomscope/internal/protocol/tickflare/tickplay"
	"github.com/roomscope/roomscope/internal/protocol/websocket"
	"github.com/roomscope/roomscope/scenarios"
)

// protocols holds every protocol that players speak, by its name in a scenario file.
var protocols = map[string]protocol.New{
	scenarios.WebSocketProtocol: websocket.New,
	scenarios.TickflareProtocol: tickplay.New,
}
