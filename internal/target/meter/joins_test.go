package meter

import (
	_ "embed"
	"testing"

	"github.com/coder/websocket"
)

//go:embed testdata/joins.js
var joinsWorker []byte

func TestUpgradesAndClosesAreToldFromPlay(t *testing.T) {
	t.Parallel()
	m := startRoomsOf(t, joinsWorker)
	for _, name := range []string{"hibernating", "accepting"} {
		socket := m.dial("/" + name)
		m.echo(socket, 1)
		m.get("/" + name)
		m.await(name, func(object Object) bool { return object.Usage.RowsWritten == 1+2+8+16 })
		_ = socket.Close(websocket.StatusNormalClosure, "")
		object := m.await(name, func(object Object) bool { return object.Usage.RowsWritten == 1+2+4+8+16 })
		if joins := object.Joins; joins.Requests != 1 || joins.RowsWritten != 1+2+4 || joins.MessagesIn != 0 || joins.Wakes < 1 {
			t.Errorf("%s: %+v", name, joins)
		}
	}
}
