package bench_test

import (
	"testing"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/target/bench"
)

func TestEventModeLosesNoAckedMoveWhenKilled(t *testing.T) {
	room := newRoom(t, bench.Main)
	p := room.join(0, "v=3")
	p.do(move)
	p.do(move)
	check(t, room.runtime.Restart(t.Context()))
	equal(t, "moves", room.join(0, "v=3").moves(), 2)
	equal(t, "starts", room.how("").Starts, 2)
}

func TestTicksResumeFromTheSave(t *testing.T) {
	restarts := map[string]func(*room, *player){
		"abort": func(_ *room, p *player) { p.do(`{"type":"restart"}`) },
		"kill":  func(r *room, _ *player) { check(r.t, r.runtime.Restart(r.t.Context())) },
	}
	for name, restart := range restarts {
		t.Run(name, func(t *testing.T) {
			room := newRoom(t, probe)
			p := room.join(0, "v=3")
			p.do(setup(`"units":5,"rate":20,"walkers":"float"`))
			saved := p.do(move)
			room.how("skipMs=5000")
			// The second ack is sent after the save, and so waits for it.
			p.do(noop)
			p.do(noop)

			restart(room, p)
			equal(t, "close code", p.closeCode(), -1)
			alone := room.how("")
			equal(t, "starts and connected", []int{alone.Starts, alone.Connected}, []int{2, 0})

			p = room.join(0, "v=3")
			equal(t, "moves", p.moves(), 1)
			equal(t, "things", len(p.field("things").(map[string]any)), 5)
			equal(t, "resumed after the move", p.welcome.Tick > saved.Tick, true)
			equal(t, "ticking", p.expect(tickflare.Patch).Tick > p.welcome.Tick, true)
		})
	}
}

func TestSocketsThatOutliveATickingRoomGetASecondWelcome(t *testing.T) {
	room := newRoom(t, probe)
	p := room.join(0, "v=2&patches=b1")
	p.do(setup(`"units":5,"rate":20`))
	p.skipTo(tickflare.Patch)
	room.how("evict")
	room.how("alarm")
	welcome := p.skipTo(tickflare.Welcome)
	equal(t, "welcome", []any{welcome.Version, welcome.TickRate}, []any{2, 20.0})
	patch := p.expect(tickflare.Patch)
	equal(t, "binary with new keys", []bool{patch.Binary, patch.ForgetKeys}, []bool{true, true})
}

func TestPlayersDoNotNoticeHibernation(t *testing.T) {
	room := newRoom(t, probe)
	first, second, third := room.join(2, "v=3&patches=b1"), room.join(1, "v=3"), room.join(0, "v=3")
	first.do(move)

	room.how("evict")
	third.leaveByClosing()
	equal(t, "gone", string(first.expect(tickflare.Presence).Gone), `["p0"]`)

	room.how("evict")
	second.do(move)
	equal(t, "keys start again", first.expect(tickflare.Patch).ForgetKeys, true)
	equal(t, "moves", first.moves(), 2)
	equal(t, "players", room.join(3, "v=3").seatIDs(), []string{"p2", "p1", "p3"})
}
