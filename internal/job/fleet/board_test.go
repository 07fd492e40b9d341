package fleet

import (
	"sync"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/nats-io/nats.go"
)

// connectToNew starts an empty NATS server, and connects to it.
func connectToNew(t *testing.T) *nats.Conn {
	started, err := server.NewServer(&server.Options{DontListen: true, JetStream: true, StoreDir: t.TempDir(), NoSigs: true})
	if err != nil {
		t.Fatal(err)
	}
	started.Start()
	t.Cleanup(started.Shutdown)
	conn, err := nats.Connect("", nats.InProcessServer(started), nats.Timeout(time.Minute))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.Close)
	return conn
}

func TestManyMayOpenTheBoardAtOnceAndNoneUpdatesAStream(t *testing.T) {
	conn := connectToNew(t)
	updates, err := conn.SubscribeSync("$JS.API.STREAM.UPDATE.>")
	if err != nil {
		t.Fatal(err)
	}
	open := func() {
		if _, err := openBoard(t.Context(), conn); err != nil {
			t.Error(err)
		}
	}
	var agents sync.WaitGroup
	for range 8 {
		agents.Go(open)
	}
	agents.Wait()
	open()
	if count, _, err := updates.Pending(); count > 0 || err != nil {
		t.Errorf("%d updates, %v", count, err)
	}
}
