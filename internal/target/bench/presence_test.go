package bench_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/target/bench"
)

func TestPresenceIsChangesFromVersion3(t *testing.T) {
	room := newRoom(t, bench.Main)
	old, recent := room.join(0, "v=2"), room.join(1, "v=3")
	old.expect(tickflare.Presence)
	room.join(2, "v=3").leaveByClosing()

	equal(t, "set", string(recent.expect(tickflare.Presence).Set), `[{"id":"p2","connected":true}]`)
	equal(t, "gone", string(recent.expect(tickflare.Presence).Gone), `["p2"]`)
	for _, want := range [][]string{{"p0", "p1", "p2"}, {"p0", "p1"}} {
		equal(t, "whole list", old.expect(tickflare.Presence).Players != nil, true)
		equal(t, "players", old.seatIDs(), want)
	}
}

func TestPresenceIsThrottledInALargeRoom(t *testing.T) {
	room := newRoom(t, probe)
	var players []*player
	for number := range 66 {
		players = append(players, room.join(number, "v=3"))
	}
	watcher, began := players[65], time.Now()
	for number := 66; number < 100; number++ {
		players = append(players, room.join(number, "v=3"))
	}
	players[3].leaveByClosing()
	players[3] = room.join(3, "v=3")
	players = append(players, room.join(100, "v=3"))
	want := players[100].seatIDs()
	equal(t, "end of the list", want[98:], []string{"p99", "p3", "p100"})

	frames := 0
	for ; !slices.Equal(watcher.seatIDs(), want); frames++ {
		watcher.expect(tickflare.Presence)
	}
	if most := 2 + 10*time.Since(began).Seconds(); float64(frames) > most {
		t.Errorf("%d presence frames, want at most %.0f", frames, most)
	}
	for _, p := range players {
		for !slices.Equal(p.seatIDs(), want) {
			p.expect(tickflare.Presence)
		}
	}
	eventually(t, "the throttle's timer to end", func() bool { return room.how("").Timers == 0 })
}

func TestLeaveIsAckedAfterWhatIsOwedAndThenClosed(t *testing.T) {
	room := newRoom(t, bench.Main)
	stayer, leaver := room.join(0, "v=3"), room.join(1, "v=3")
	stayer.do(setup(`"units":1,"rate":5`))
	id := leaver.send(move)
	leaver.write(fmt.Sprintf(`{"t":"leave","id":%d}`, id+1))
	equal(t, "first ack", leaver.skipTo(tickflare.Ack).ID, id)
	equal(t, "second ack", leaver.skipTo(tickflare.Ack).ID, id+1)
	equal(t, "close code", leaver.closeCode(), tickflare.CloseSeatGone)

	stayer.do(noop)
	equal(t, "players", stayer.seatIDs(), []string{"p0"})
	equal(t, "moves", stayer.moves(), 1)
}

func TestANewerConnectionTakesOverTheSeat(t *testing.T) {
	room := newRoom(t, bench.Main)
	older, other := room.join(0, "v=3"), room.join(1, "v=3")
	newer := room.join(0, "v=3")
	equal(t, "close code", older.closeCode(), tickflare.CloseReplaced)
	newer.do(move)
	other.expect(tickflare.Patch)
	equal(t, "players", newer.seatIDs(), []string{"p0", "p1"})
	equal(t, "connected", room.how("").Connected, 2)
}
