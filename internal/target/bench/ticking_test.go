package bench_test

import (
	"fmt"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/internal/protocol/tickflare"
	"github.com/roomscope/roomscope/internal/target/bench"
)

var dialects = []string{"", "v=2", "v=3", "patches=b1", "v=2&patches=b1", "v=3&patches=b1"}

func setup(fields string) string { return `{"type":"setup",` + fields + `}` }

func TestPatchedViewEqualsAFreshWelcome(t *testing.T) {
	for _, shape := range []string{
		`"units":50,"sight":0`,
		`"units":50,"sight":0,"moving":0.2,"versioned":true`,
		`"units":1000,"sight":100`,
		`"units":30,"walkers":"int"`,
		`"units":30,"walkers":"dec1"`,
		`"units":30,"walkers":"float"`,
	} {
		t.Run(shape, func(t *testing.T) {
			room := newRoom(t, bench.Main)
			var players []*player
			for number, dialect := range dialects {
				// Some are there for the setup and some come after it.
				if number == 4 {
					players[0].do(setup(shape + `,"rate":30`))
				}
				players = append(players, room.join(number, dialect))
			}
			for number, p := range players {
				p.do(move)
				// This move is still waiting for its tick when the fresh player joins.
				p.send(move)
				fresh := room.join(number+1000, "v=3")
				for p.view.Seq() < fresh.view.Seq() {
					equal(t, "binary", p.skipTo(tickflare.Patch).Binary, strings.Contains(dialects[number], "b1"))
				}
				equal(t, "seq", p.view.Seq(), fresh.view.Seq())
				equal(t, "view of "+dialects[number], p.view.State(), fresh.view.State())
				equal(t, "tickRate", fresh.welcome.TickRate, 30)
				fresh.leaveByClosing()
			}
		})
	}
}

func TestSightIsTheSquareAroundThePlayersPoint(t *testing.T) {
	room := newRoom(t, bench.Main)
	room.join(0, "v=3").do(setup(`"units":20000,"rate":5,"sight":70`))
	for _, number := range []int{1, 5, 52, 999} {
		p := room.join(number, "v=3")
		tick := int(p.skipTo(tickflare.Patch).Tick)
		want := []any{}
		for i := range 20000 {
			x, y := float64((i*37+tick*3)%1000), float64((i*91+tick)%1000)
			if math.Abs(x-float64(number*173%1000)) < 70 && math.Abs(y-float64(number*61%1000)) < 70 {
				want = append(want, map[string]any{"x": x, "y": y, "hp": 100.0})
			}
		}
		equal(t, "sees some units", len(want) > 0, true)
		equal[any](t, fmt.Sprint("units of p", number), p.field("units"), want)
	}
}

func TestOnlyTheMovingShareIsPatchedFromVersion2(t *testing.T) {
	room := newRoom(t, bench.Main)
	old, recent := room.join(0, "v=1"), room.join(1, "v=2")
	old.do(setup(`"units":10,"rate":20,"moving":0.3`))
	equal(t, "units in a version 1 patch", strings.Count(string(old.skipTo(tickflare.Patch).Body), `"x"`), 10)
	equal(t, "units in a version 2 patch", strings.Count(string(recent.skipTo(tickflare.Patch).Body), `"x"`), 3)
}

func TestWalkersAreRoundedAsAsked(t *testing.T) {
	room := newRoom(t, bench.Main)
	p := room.join(0, "v=3&patches=b1")
	for walkers, want := range map[string]int{"int": 0, "dec1": 1, "float": 2} {
		// More walkers than a room has key numbers for.
		p.do(setup(`"units":8300,"rate":2,"walkers":"` + walkers + `"`))
		p.skipTo(tickflare.Patch)
		things, decimals := p.field("things").(map[string]any), 0
		for _, thing := range things {
			_, fraction, _ := strings.Cut(fmt.Sprint(thing.(map[string]any)["x"]), ".")
			decimals = max(decimals, min(len(fraction), 2))
		}
		equal(t, "things", len(things), 8300)
		equal(t, "decimals of "+walkers, decimals, want)
	}
}

func TestAckFollowsThePatchThatShowsTheCommand(t *testing.T) {
	room := newRoom(t, bench.Main)
	room.join(0, "v=3").do(setup(`"units":5,"rate":30`))
	for number, dialect := range []string{"v=3", "v=3&patches=b1"} {
		p := room.join(number+1, dialect)
		id := p.send(move)
		patch := p.expect(tickflare.Patch)
		for ; !patch.HasShown; patch = p.expect(tickflare.Patch) {
			equal(t, "moves before c", p.moves(), number)
		}
		equal(t, "c", patch.Shown, id)
		equal(t, "from while ticking", patch.HasFrom, false)
		equal(t, "moves", p.moves(), number+1)
		ack := p.expect(tickflare.Ack)
		equal(t, "ack", []uint64{ack.ID, ack.Seq, ack.Tick}, []uint64{id, patch.Seq, patch.Tick})
		equal(t, "c on the next patch", p.expect(tickflare.Patch).HasShown, false)
	}
}

func TestATickThatChangesNothingSendsOnlyAcks(t *testing.T) {
	p := newRoom(t, bench.Main).join(0, "v=3")
	first := p.do(setup(`"units":5,"rate":50,"moving":0`))
	p.send(noop)
	ack := p.expect(tickflare.Ack)
	equal(t, "seq", ack.Seq, first.Seq)
	equal(t, "ticked", ack.Tick > first.Tick, true)
}

func TestALateRoomRunsFiveTicksForOneFrameAndSaves(t *testing.T) {
	room := newRoom(t, probe)
	p := room.join(0, "v=3")
	p.do(setup(`"units":5,"rate":2`))
	before := room.how("skipMs=5000")
	for tick := before.Tick; tick <= before.Tick; {
		tick = int(p.expect(tickflare.Patch).Tick)
		if tick > before.Tick {
			equal(t, "ticks in one frame", tick-before.Tick, 5)
		}
	}
	equal(t, "rows of one save", room.how("").RowsWritten-before.RowsWritten, 1)
}

func TestTheClockNeverRunsAhead(t *testing.T) {
	p := newRoom(t, bench.Main).join(0, "v=3")
	began := time.Now()
	p.do(setup(`"units":1,"rate":60`))
	for tick := uint64(0); tick < 30; {
		tick = p.expect(tickflare.Patch).Tick
		if due := time.Since(began).Seconds()*60 + 1; float64(tick) > due {
			t.Fatalf("tick %d came when %.1f were due", tick, due)
		}
	}
}

func TestTheRoomStopsWithItsLastPlayer(t *testing.T) {
	endings := map[string]func(*player){
		"close": (*player).leaveByClosing,
		"drop":  func(p *player) { _ = p.conn.CloseNow() },
		"leave": func(p *player) { p.write(`{"t":"leave","id":9}`) },
		// The player never reads again, so the room's close frame goes unanswered.
		"silence": func(p *player) { p.send(setup(`"units":5,"rate":50,"silenceMs":50`)) },
	}
	for name, end := range endings {
		t.Run(name, func(t *testing.T) {
			room := newRoom(t, probe)
			p := room.join(0, "v=3")
			p.do(setup(`"units":5,"rate":50`))
			p.do(move)
			for _, query := range []string{"", "alarm"} {
				if how := room.how(query); how.Timers != 1 || how.AlarmInMs == nil || *how.AlarmInMs > 30_000 {
					t.Fatalf("a ticking room has %+v, want one timer and an alarm within 30 s", how)
				}
			}

			end(p)
			eventually(t, "an empty room", func() bool { return room.how("").Connected == 0 })
			stopped := room.how("")
			equal(t, "timers", stopped.Timers, 0)
			equal(t, "alarm", stopped.AlarmInMs, nil)
			equal(t, "alarm after a stray one", room.how("alarm").AlarmInMs, nil)

			room.how("evict")
			equal(t, "timers after waking", room.how("").Timers, 0)
			back := room.join(0, "v=3")
			equal(t, "tick on return", int(back.welcome.Tick), stopped.Tick)
			equal(t, "moves on return", back.moves(), 1)
		})
	}
}

func TestAKeepaliveCountsAsBeingHeard(t *testing.T) {
	room := newRoom(t, bench.Main)
	silent, alive := room.join(0, "v=3"), room.join(1, "v=3")
	alive.do(setup(`"units":1,"rate":20,"silenceMs":2000`))
	for len(alive.view.Players()) == 2 {
		alive.write(tickflare.Ping)
		alive.skipTo(tickflare.Patch)
	}
	equal(t, "close code", silent.closeCode(), tickflare.CloseSilent)
	alive.do(noop)
	equal(t, "players", alive.seatIDs(), []string{"p1"})
}

func TestAFullRoomRefusesAllButReplacements(t *testing.T) {
	room := newRoom(t, bench.Main)
	room.join(0, "v=3").do(setup(`"units":1,"rate":20,"maxPlayers":2`))
	room.join(1, "v=3")
	equal(t, "close code", room.dial(2, "v=3", websocket.CompressionDisabled).closeCode(), tickflare.CloseFull)
	equal(t, "players", room.join(1, "v=3").seatIDs(), []string{"p0", "p1"})
}
