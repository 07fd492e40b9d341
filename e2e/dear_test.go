package e2e

import (
	"fmt"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

const (
	// moving is two players who move once a second, and so send 240 messages in a match of two minutes.
	moving       = "players: 2\nactions: {send: {type: move}, rate: 1/s}\n"
	movesInMatch = 2 * 120
	causeMove    = `message "move"`
)

// dearGame is a scenario for one class of testdata/dear.
type dearGame struct {
	path, play, length string
	perDay             float64
}

func (g dearGame) matches() float64 { return g.perDay * daysInMonth }

// moves is a month of two players who are moving for two minutes, before the room does anything about it.
func (g dearGame) moves() month {
	return month{joins: 2 * g.matches(), messages: movesInMatch * g.matches()}
}

// test plays the game in a parallel subtest.
func (g dearGame) test(t *testing.T, name string, check func(*testing.T, priced), flags ...string) {
	t.Run(name, func(t *testing.T) {
		t.Parallel()
		scenario := fmt.Sprintf("path: %s\n%smatch: {length: %s, perDay: %.0f}\n", g.path, g.play, g.length, g.perDay)
		check(t, playPriced(newUser(t).timed(), "dear", scenario, flags...))
	})
}

func (g dearGame) fault(t *testing.T, check func(*testing.T, priced)) { g.test(t, "fault", check) }

// leak is a fault that never rests. Such a room is followed for a part of the match time, so it has less.
func (g dearGame) leak(t *testing.T, check func(*testing.T, priced)) {
	g.test(t, "fault", check, "--match-time", "15s")
}

func (g dearGame) twin(t *testing.T, check func(*testing.T, priced)) {
	g.test(t, "twin", check, "--var", "FIXED=yes")
}

func TestAScanAfterEachInsertCostsTheSquareOfTheMatch(t *testing.T) {
	t.Parallel()
	game := dearGame{"/trail/{room}", moving, "2m", 200_000}
	inserts := game.moves()
	inserts.rowsWritten = (movesInMatch + 2) * game.matches()
	game.fault(t, func(t *testing.T, p priced) {
		want := inserts
		want.rowsRead = movesInMatch * (movesInMatch + 1) / 2 * game.matches()
		p.costs(want)
		p.finds("growing-cost")
		const scan = "DELETE FROM steps WHERE at < ?"
		line := p.line(estimator.MeterRowsRead, scan, causeMove)
		near(t, "rows scanned", line.Quantity, want.rowsRead)
		equal(t, "statement", line.What, scan)
		contains(t, findingOf(t, p.run, "growing-cost").Message, scan, fmt.Sprint("worker.js:", line.Line))
		equal(t, "severity", findingOf(t, p.run, "growing-cost").Severity, runs.SeverityWarning)
	})
	game.twin(t, func(_ *testing.T, p priced) {
		p.costs(inserts)
		p.finds()
	})
}

func TestOneSelectCanBeMostOfABill(t *testing.T) {
	t.Parallel()
	game := dearGame{"/ranking/{room}", moving, "2m", 5000}
	listings := func(rowsInEach float64) month {
		m := game.moves()
		m.rowsRead = rowsInEach * m.messages
		return m
	}
	game.fault(t, func(t *testing.T, p priced) {
		want := listings(100 + 100*100)
		p.costs(want)
		p.finds()
		line := p.line(estimator.MeterRowsRead, "SELECT COUNT(*)", causeMove)
		equal(t, "the dearest line", p.CostLines[0], line)
		contains(t, line.Source, "SELECT COUNT(*)")
		near(t, "the SELECT", line.MonthlyUSD, (want.rowsRead-25e9)*0.001/1e6)
		near(t, "half the messages", p.saves("half as many messages"), want.rowsRead/2*0.001/1e6)
	})
	game.twin(t, func(_ *testing.T, p priced) {
		p.costs(listings(100))
		p.finds()
	})
}

func TestRoomsThatWakeForEverPileUp(t *testing.T) {
	t.Parallel()
	game := dearGame{"/autosave/{room}", moving, "2m", 100}
	// Each alarm writes a key and the next alarm.
	withAlarms := func(alarms float64) month {
		m := game.moves()
		m.otherRequests = alarms
		m.rowsWritten = 2 * alarms
		return m
	}
	game.leak(t, func(t *testing.T, p priced) {
		const alarmsOfARoom = secondsInMonth / 10
		p.costs(withAlarms(0.5 * game.matches() * alarmsOfARoom))
		twelfth := withAlarms(11.5 * game.matches() * alarmsOfARoom)
		twelfth.heldSeconds = 23 * p.Estimate.Usage.AwakeSeconds
		near(t, "twelfthMonthUsd", *p.TwelfthMonthUSD, twelfth.usd())
		p.finds("awake-alone")
		equal(t, "verdict", p.run.Verdict, runs.Fail)
		contains(t, findingOf(t, p.run, "awake-alone").Message, "alarm every 10", "1,521")
		equal(t, "trend", p.line(estimator.MeterRequests, "Date.now() + 10_000", "alarm").Trend, estimator.Leaks)
		equal(t, "fits the Free plan", p.Estimate.FreePlan.Fits, false)
		equal(t, "what breaks it first", p.Estimate.FreePlan.First, estimator.MeterRowsWritten)
		contains(t, p.firstAdvice(), "Stop the alarms")
	})
	game.twin(t, func(t *testing.T, p priced) {
		p.finds()
		between(t, "alarms in a match, and one after it", p.Estimate.Match.Usage.Alarms, 12, 13.01)
		equal(t, "twelfthMonthUsd", *p.TwelfthMonthUSD, 5)
		equal(t, "fits the Free plan", p.Estimate.FreePlan.Fits, true)
	})
}

func TestStorageThatIsNeverDeletedPilesUp(t *testing.T) {
	t.Parallel()
	game := dearGame{"/gallery/{room}", moving, "2m", 4000}
	const gbInMatch = movesInMatch * 20_000 / 1e9
	storing := func(matches float64) month {
		m := game.moves()
		m.storedGB = matches * gbInMatch
		return m
	}
	game.fault(t, func(t *testing.T, p priced) {
		p.costs(storing(0.5 * game.matches()))
		near(t, "twelfthMonthUsd", *p.TwelfthMonthUSD, storing(11.5*game.matches()).usd())
		p.finds("storage-piles-up")
		contains(t, findingOf(t, p.run, "storage-piles-up").Message, "Gallery")
		equal(t, "severity", findingOf(t, p.run, "storage-piles-up").Severity, runs.SeverityWarning)
		equal(t, "trend", p.CostLines[0].Trend, estimator.PilesUp)
	})
	game.twin(t, func(t *testing.T, p priced) {
		want := storing(game.perDay)
		want.otherRequests = game.matches()
		p.costs(want)
		near(t, "twelfthMonthUsd", *p.TwelfthMonthUSD, *p.MonthlyUSD)
		p.finds()
	})
}

func TestOneObjectForAllRoomsIsAwakeForOneMonth(t *testing.T) {
	t.Parallel()
	shared := dearGame{"/hall/everyone?table={room}", moving, "2m", 200_000}
	shared.test(t, "one hall", func(t *testing.T, p priced) {
		want := shared.moves()
		want.heldSeconds = secondsInMonth
		p.costs(want)
		between(t, "the timer's share of it", p.secondsAwake("this.ticker ??=", "timer")/secondsInMonth, 0.9, 1)
		equal(t, "object-overloaded", p.Checks["object-overloaded"], runs.Found)
		near(t, "messages a second", p.Estimate.SharedLoads[0].RequestsPerSecond, (movesInMatch+2)*shared.perDay/86_400)
	})
	apart := dearGame{"/hall/{room}", moving, "2m", 200_000}
	apart.test(t, "a hall for each room", func(t *testing.T, p priced) {
		want := apart.moves()
		want.heldSeconds = 120 * apart.matches()
		p.costs(want)
		near(t, "the timer's seconds", p.secondsAwake("this.ticker ??=", "timer"), want.heldSeconds)
		equal(t, "object-overloaded", p.Checks["object-overloaded"], runs.Clear)
	})
}

func TestALobbyIsOneObjectAndEachCallToItARequest(t *testing.T) {
	t.Parallel()
	game := dearGame{"/reporter/{room}", moving, "2m", 200_000}
	game.fault(t, func(t *testing.T, p priced) {
		want := game.moves()
		want.otherRequests = want.messages
		p.costs(want)
		calls := p.line(estimator.MeterRequests, `getByName("everyone")`, causeMove)
		near(t, "calls", calls.Quantity, want.messages)
		var lobbyGBSeconds float64
		for _, line := range p.CostLines {
			if line.Class == "Tally" && line.Meter == estimator.MeterDuration {
				lobbyGBSeconds += line.Quantity
			}
		}
		// Its wakes alone would come to eleven months.
		near(t, "the lobby's seconds awake", lobbyGBSeconds/0.128, secondsInMonth)
		halved := want
		halved.messages /= 2
		halved.otherRequests /= 2
		want.heldSeconds = p.Estimate.Usage.AwakeSeconds
		halved.heldSeconds = (want.heldSeconds + secondsInMonth) / 2
		near(t, "half the messages", p.saves("half as many messages"), want.usd()-halved.usd())
		equal(t, "only the peak is too much", findingOf(t, p.run, "object-overloaded").Severity, runs.SeverityWarning)
		near(t, "the matches a day that fill it", p.Estimate.SharedLoads[0].FullAtPerDay, 1000*86_400/movesInMatch)
	})
	busier := dearGame{game.path, moving, "2m", 1_500_000}
	busier.test(t, "too few shards", func(t *testing.T, p priced) {
		equal(t, "severity", findingOf(t, p.run, "object-overloaded").Severity, runs.SeverityFail)
		load := p.Estimate.SharedLoads[0]
		equal(t, "shards", load.Objects, 3)
		near(t, "calls a second to each", load.RequestsPerSecond, movesInMatch*busier.perDay/86_400/3)
	}, "--var", "SHARDS=3")
	game.twin(t, func(_ *testing.T, p priced) {
		p.costs(game.moves())
		p.finds()
	})
}

func TestPingsAreALineAndAnAutoResponseTheirCure(t *testing.T) {
	t.Parallel()
	const pinging = "players: 2\nonOpen: {send: hello}\nkeepalive: {send: '{\"type\":\"ping\"}', every: 2s}\n"
	game := dearGame{"/lounge/{room}", pinging, "5m", 100_000}
	hellos := month{joins: 2 * game.matches(), messages: 2 * game.matches()}
	game.fault(t, func(t *testing.T, p priced) {
		pings := 2 * 150 * game.matches()
		want := hellos
		want.messages += pings
		p.costs(want)
		line := p.line(estimator.MeterRequests, "webSocketMessage(socket) {", `message "ping"`)
		near(t, "requests for pings", line.Quantity, pings/20)
		contains(t, p.firstAdvice(), "setWebSocketAutoResponse")
		between(t, "what that saves", p.saves("auto-response"), 0.9*(*p.MonthlyUSD-5), *p.MonthlyUSD-5)
	})
	game.twin(t, func(t *testing.T, p priced) {
		p.costs(hellos)
		p.finds()
		equal(t, "what an auto-response saves", p.saves("auto-response"), 0)
	})
}

func TestTheWaitForAHostIsALine(t *testing.T) {
	t.Parallel()
	const asking = "players: 1\nonOpen: {send: {type: move}}\nactions: {send: {type: move}, rate: 1/15s}\n" +
		"mocks: [{fetch: 'https://rules.example/*', delay: 60s}]\n"
	game := dearGame{"/referee/{room}", asking, "30m", 1000}
	waits := func(seconds float64) func(*testing.T, priced) {
		return func(t *testing.T, p priced) {
			calls := (1 + 120) * game.matches()
			p.costs(month{joins: game.matches(), messages: calls, heldSeconds: calls * (seconds + wakeSeconds)})
			near(t, "seconds of waiting", p.secondsAwake("await fetch(", "rules.example"), calls*seconds)
			p.finds()
		}
	}
	game.fault(t, waits(10))
	game.twin(t, waits(0.5))
}

func TestHibernatingSavesTheMostWhereSocketsAreAccepted(t *testing.T) {
	t.Parallel()
	game := dearGame{"/poll/{room}", moving, "2m", 10_000}
	game.fault(t, func(t *testing.T, p priced) {
		want := game.moves()
		want.heldSeconds = 120 * game.matches()
		p.costs(want)
		p.finds("not-hibernating")
		equal(t, "the dearest line", p.CostLines[0], p.line(estimator.MeterDuration, "socket.accept()", "GET /poll/:id"))
		contains(t, p.firstAdvice(), "Let Poll hibernate")
	})
	game.twin(t, func(t *testing.T, p priced) {
		p.costs(game.moves())
		p.finds()
		equal(t, "what hibernating saves", p.saves("hibernate"), 0)
	})
}

func TestAnAlarmThatComesTooOftenIsTheDearestLine(t *testing.T) {
	t.Parallel()
	// The match ends between two alarms.
	game := dearGame{"/rollcall/{room}", "players: 1\nonOpen: {send: hello}\n", "1207s", 50_000}
	rings := func(times float64) func(*testing.T, priced) {
		return func(t *testing.T, p priced) {
			matches := game.matches()
			// The join sets the first alarm.
			p.costs(month{
				joins: matches, messages: matches, otherRequests: times * matches, rowsWritten: (times + 1) * matches,
			})
			p.finds()
			near(t, "rows", p.line(estimator.MeterRowsWritten, "120_000 : 15_000", "alarm").Quantity, times*matches)
			equal(t, "the cause of the dearest line", p.CostLines[0].Cause, "alarm")
		}
	}
	game.fault(t, rings(80))
	game.twin(t, rings(10))
}

func TestATimerThatIsNeverClearedIsBilledUntilEviction(t *testing.T) {
	t.Parallel()
	game := dearGame{"/canvas/{room}", "players: 2\nactions: {sendHex: '01 {hex 8}', rate: 1/s}\n", "2m", 10_000}
	game.leak(t, func(t *testing.T, p priced) {
		const evictedAfter = 140
		want := game.moves()
		want.heldSeconds = (120 + evictedAfter) * game.matches()
		p.costs(want)
		p.finds("not-hibernating", "awake-alone")
		contains(t, findingOf(t, p.run, "awake-alone").Message, "only Cloudflare's eviction would end it",
			fmt.Sprint("is held by the setInterval at worker.js:", p.line(estimator.MeterDuration, "this.fader ??=", "timer").Line))
		near(t, "seconds leaked", p.secondsAwake("this.fader ??=", "timer"), evictedAfter*game.matches())
		near(t, "twelfthMonthUsd", *p.TwelfthMonthUSD, *p.MonthlyUSD)
	})
	game.twin(t, func(_ *testing.T, p priced) {
		p.costs(game.moves())
		p.finds()
	})
}

func TestARoomThatAnAlarmVisitsIsNotShared(t *testing.T) {
	t.Parallel()
	dearGame{"/club/{room}", moving, "2m", 100}.leak(t, func(t *testing.T, p priced) {
		for _, load := range p.Estimate.SharedLoads {
			equal(t, "the class that rooms share", load.Class, "Census")
		}
		equal(t, "shared classes", len(p.Estimate.SharedLoads), 1)
	})
}

func TestPollingHalfAsOftenIsAdvised(t *testing.T) {
	t.Parallel()
	const polling = "players: 2\nactions: {get: '/notice/{room}', rate: 1/s}\nmatch: {length: 2m, perDay: 50000}\n"
	p := playPriced(newUser(t).timed(), "dear", polling)
	contains(t, p.firstAdvice(), "Poll GET /notice/")
	const polls = 2 * 120 * 50_000 * daysInMonth
	// Each is a request to the Worker and one to the room.
	between(t, "what that saves", p.saves("half as often"), 0.95*polls/2*0.45/1e6, *p.MonthlyUSD/2+5)
}
