package bench_test

import (
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/target/bench"
)

func TestWelcomeNamesTheVersion(t *testing.T) {
	room := newRoom(t, bench.Main)
	for query, version := range map[string]int{"": 1, "v=nonsense": 1, "v=2": 2, "v=3": 3, "v=5": 3} {
		p := room.join(7, query)
		equal(t, "version for "+query, p.welcome.Version, version)
		equal(t, "you", string(p.welcome.You), "p7")
		equal(t, "tickRate", p.welcome.TickRate, 0)
		equal[any](t, "state", p.view.State(), map[string]any{"units": []any{}, "moves": 0.0})
	}
}

func TestEventModeSavesEachMoveAndHoldsNoTimer(t *testing.T) {
	room := newRoom(t, probe)
	other, p := room.join(0, "v=3&patches=b1"), room.join(1, "v=3")
	before := room.how("")

	p.send(noop)
	equal(t, "tick on an ack", p.expect(tickflare.Ack).HasTick, false)
	for moves := 1; moves <= 3; moves++ {
		id := p.send(move)
		patch := p.expect(tickflare.Patch)
		equal(t, "from and c", []any{patch.HasFrom, patch.Shown}, []any{true, id})
		equal(t, "acked", p.expect(tickflare.Ack).ID, id)
		patch = other.skipTo(tickflare.Patch)
		equal(t, "from and c for another", []bool{patch.HasFrom, patch.HasShown}, []bool{true, false})
		equal(t, "moves", []int{p.moves(), other.moves()}, []int{moves, moves})
	}
	after := room.how("")
	equal(t, "rows written", after.RowsWritten-before.RowsWritten, 3)
	equal(t, "timers", after.Timers, 0)
	equal(t, "alarm", after.AlarmInMs, nil)
}

func TestInvalidCommandsAreRejected(t *testing.T) {
	room := newRoom(t, bench.Main)
	p := room.join(0, "v=3")
	for _, data := range []string{
		`null`, `7`, `{"type":"dance"}`, setup(`"units":1`), setup(`"rate":10`),
		setup(`"units":-1,"rate":10`), setup(`"units":1.5,"rate":10`), setup(`"units":1e9,"rate":10`),
		setup(`"units":1,"rate":0`), setup(`"units":1,"rate":"10"`), setup(`"units":1,"rate":1e999`),
		setup(`"units":1,"rate":10,"sight":-1`), setup(`"units":1,"rate":10,"moving":2`),
		setup(`"units":1,"rate":10,"walkers":"hex"`), setup(`"units":50000,"rate":10,"walkers":"float"`),
		setup(`"units":1,"rate":10,"silenceMs":0`), setup(`"units":1,"rate":10,"maxPlayers":0`),
	} {
		id := p.send(data)
		reject := p.expect(tickflare.Reject)
		equal(t, data, []any{reject.ID, string(reject.Reason)}, []any{id, "invalid_command"})
	}
	equal(t, "tickRate", room.join(1, "v=3").welcome.TickRate, 0)
}

func TestUnreadableMessagesGetAnError(t *testing.T) {
	p := newRoom(t, bench.Main).join(0, "v=3")
	for message, reason := range map[string]string{
		`{`:                         "invalid_json",
		`null`:                      "invalid_message",
		`{"t":"cmd","id":"1"}`:      "invalid_message",
		strings.Repeat("x", 16<<10): "invalid_json",
		strings.Repeat("日", 6000):   "message_too_large",
	} {
		p.write(message)
		equal(t, "reason", string(p.expect(tickflare.Error).Reason), reason)
	}
	check(t, p.conn.Write(t.Context(), websocket.MessageBinary, []byte{1}))
	equal(t, "reason", string(p.expect(tickflare.Error).Reason), "binary_not_supported")
	p.write(tickflare.Ping)
	p.expect(tickflare.Pong)
}

func TestAPlayerMaySendThirtyMessagesASecond(t *testing.T) {
	room := newRoom(t, probe)
	p := room.join(0, "v=3")
	const sent = 300
	began, acked := time.Now(), 0
	for range sent {
		p.send(noop)
	}
	for range sent {
		if answer := p.next(); answer.Kind == tickflare.Ack {
			acked++
		} else {
			equal(t, "answer", []any{answer.Kind, string(answer.Reason)}, []any{tickflare.Reject, "rate_limited"})
		}
	}
	if most := 31 + 30*time.Since(began).Seconds(); acked < 30 || float64(acked) > most {
		t.Fatalf("%d commands were acked, want 30 to %.0f", acked, most)
	}
	room.how("skipMs=1000")
	p.send(noop)
	p.expect(tickflare.Ack)
}
