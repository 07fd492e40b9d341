package pricing_test

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

type usage = estimator.Usage

// scanning takes eight messages a second. Each writes a row, and reads the table, which keeps at most so many.
func scanning(kept float64) game {
	return game{length: 30 * minute, perDay: 200, room: func(id string, seconds, _ float64) []meter.Entry {
		count := 8 * seconds
		filled := min(count, kept)
		return []meter.Entry{
			joins(id), messagesTo(id, move, count),
			entry(id, 10, "INSERT", move, usage{RowsWritten: count}),
			entry(id, 11, "DELETE", move, usage{RowsRead: filled*filled/2 + (count-filled)*kept}),
		}
	}}
}

func TestAScanIsPricedWithItsGrowth(t *testing.T) {
	// 6,083 matches read 103.68 million rows each: $605.72. They write 87.6 million rows: $37.60.
	g := scanning(1e9)
	g.bill(t).costs(648.8, 648.8).isLedBy("DELETE", estimator.MeterRowsRead, 605.7).raises("growing-cost").
		saves("from reading more", 605.7).saves("half as many messages", 473+37.6+0.3).says("Whole matches of 30 min")

	g.played = 4 * minute
	g.bill(t).costs(648.8, 648.8).raises("growing-cost").says("4 min was played on the fast clock and 26 min is fitted")
}

func TestATableThatIsPrunedLevelsOff(t *testing.T) {
	for _, kept := range []float64{10, 500, 1000, 1400} {
		g := scanning(kept)
		g.played = 4 * minute
		b := g.bill(t).raises()
		near(t, "rows read", b.Match.Usage.RowsRead, kept*kept/2+(14400-kept)*kept, 0.03)
	}
}

func TestAnotherLengthFollowsTheCurve(t *testing.T) {
	model := pricing.Whole(scanning(1e9).evidence())
	for _, seconds := range []float64{10 * minute, 2 * hour} {
		match := model.Match(estimator.Played{MatchSeconds: seconds})
		near(t, "rows read", match.RowsRead, 32*seconds*seconds, 0.01)
		near(t, "requests", match.Requests, 4, 0)
	}
}

func TestNoiseIsNotGrowth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 200 {
		// Each span has about 50 messages, give or take 7, and the first also has the table's set-up.
		counts := map[float64]float64{0: 0}
		total := 0.0
		for span := 1.0; span <= 16; span++ {
			total += 50 + 7*random.NormFloat64()
			counts[span*10] = total
		}
		g := game{length: hour, played: 160, room: func(id string, seconds, _ float64) []meter.Entry {
			count := counts[seconds]
			return []meter.Entry{
				entry(id, 10, "SELECT", move, usage{RowsRead: count}),
				entry(id, 11, "INSERT", move, usage{RowsWritten: count + 5000*min(1, count)}),
				entry(id, 12, "DELETE", move, usage{D1RowsRead: count * seconds / 2}),
			}
		}}
		match := pricing.Whole(g.evidence()).Match(estimator.Played{MatchSeconds: hour})
		near(t, "a steady rate", match.RowsRead, 5*hour, 0.15)
		near(t, "a steady rate after set-up", match.RowsWritten, 5*hour+5000, 0.15)
		near(t, "a growing rate", match.D1RowsRead, 5*hour*hour/2, 0.3)
	}
}

func TestHalfTheMessagesSaveAllThatTheyCause(t *testing.T) {
	// 1,521 matches of 57,600 messages, each of which reads 5,100 rows.
	game{length: 8 * hour, played: hour, perDay: 50, room: func(id string, seconds, _ float64) []meter.Entry {
		return []meter.Entry{
			joins(id), messagesTo(id, move, 2*seconds), entry(id, 10, "SELECT", move, usage{RowsRead: 10200 * seconds}),
		}
	}}.bill(t).costs(427.3, 427.3).isLedBy("SELECT", estimator.MeterRowsRead, 421.8).raises().
		saves("half as many messages", 223.7)
}

// ringing has an alarm every 10 s that writes two rows, until so long after the match.
func ringing(until float64) game {
	g := game{length: 5 * minute, perDay: 100, room: func(id string, seconds, after float64) []meter.Entry {
		count := (seconds + min(after, until)) / 10
		rows := rooted(id, entry(id, 10, "INSERT", meter.CauseAlarm, usage{RowsWritten: 2 * count}))
		return []meter.Entry{joins(id), alarmsIn(id, count), rows}
	}}
	if until > afterPlayed {
		g.tail = until
	}
	return g
}

func TestLeakedRoomsPileUp(t *testing.T) {
	// 1,521 rooms on average wake 262,800 times each, and 23 times as many do in the twelfth month.
	g := ringing(pricing.YearSeconds)
	b := g.bill(t).costs(822, 20_013).saves("Stop the alarms", 817)
	near(t, "the alarms of a match", b.Match.Usage.Alarms, 30, 1e-6)
	if b.CostLines[0].Trend != estimator.Leaks {
		t.Errorf("the dearest line is %+v", b.CostLines[0])
	}

	g.perDay = 0.1
	if free := g.bill(t).FreePlan; free.Fits || !free.OnlyAtFirst || *free.MatchesPerDay != 0 {
		t.Errorf("1.5 rooms fit the Free plan and 35 do not, but its verdict is %+v", free)
	}
}

func TestWhatEndsIsACostOfTheMatch(t *testing.T) {
	for _, until := range []float64{0, 40, day} {
		b := ringing(until).bill(t).raises()
		near(t, "the alarms of a match", b.Match.Usage.Alarms, 30+until/10, 1e-6)
		near(t, "the month's alarms", b.Usage.Alarms, b.Match.Usage.Alarms*100*estimator.DaysInMonth, 0.02)
	}

	slowing := ringing(day).evidence()
	for id, tail := range slowing.Tails {
		slowing.Tails[id] = append(tail, pricing.Stretch{Until: tail[0].Until + day, Pace: 0.25},
			pricing.Stretch{Until: tail[0].Until + pricing.YearSeconds})
	}
	near(t, "alarms that slow down", pricing.Whole(slowing).Match(estimator.Played{}).Alarms, 30+8640*1.25, 1e-6)
}

func TestStoragePilesUpUnlessItIsDeleted(t *testing.T) {
	keeping := func(until float64) game {
		return game{
			length: 15 * minute, played: 5 * minute, perDay: 2000,
			room: func(id string, seconds, _ float64) []meter.Entry {
				insert := entry(id, 10, "INSERT", move, usage{RowsWritten: seconds})
				return []meter.Entry{joins(id), messagesTo(id, move, seconds), insert}
			},
			bytes: func(seconds, after float64) float64 {
				if after >= until {
					return 0
				}
				return 9.2e6 * seconds / 900
			},
		}
	}
	// 560 GB a month: 280 on average in the first, and 6,436 in the twelfth. Rows and requests are $5.05.
	keeping(math.Inf(1)).bill(t).costs(65, 1296).raises("storage-piles-up").saves("Delete what Room stores", 55)
	near(t, "a day's worth", keeping(day).bill(t).raises().Usage.StoredGB, 18.2, 0.01)
}

func TestABindingIsPricedByItsGrowth(t *testing.T) {
	e := ringing(0).evidence()
	for _, marks := range [][]pricing.Mark{e.Play, e.After, e.Late} {
		for i := range marks {
			bytes := 20e9 + matches*1e6*min(1, max(0, marks[i].Seconds-matchStart)/300)
			marks[i].Stored = []pricing.Stored{{Quantity: "d1StoredGb", Name: "DB", Bytes: bytes}}
		}
	}
	model := pricing.Whole(e)
	model.EachMonth.D1StoredGB = 20
	b := billOf(t, *model, estimator.Played{MatchesPerDay: 1000}).raises("storage-piles-up")
	near(t, "the seed data and half a month's matches", b.Usage.D1StoredGB, 20+15.21, 0.001)
}

func TestOneObjectIsAwakeForAtMostAMonth(t *testing.T) {
	for _, root := range []string{"", lobby} {
		g := game{
			length: 15 * minute, perDay: 20_000,
			room: func(_ string, seconds, _ float64) []meter.Entry {
				return []meter.Entry{joins(lobby), messagesTo(lobby, move, 8*seconds)}
			},
			world: func(now float64) []meter.Entry {
				held := usage{AwakeSeconds: warmSeconds + min(900, max(0, now-matchStart))}
				return []meter.Entry{rooted(root, entry(lobby, 10, meter.WhatInterval, meter.CauseTimer, held))}
			},
		}
		month := g.bill(t).costs(38.06, 38.06).raises("object-overloaded")
		near(t, "the time awake", month.Usage.AwakeSeconds, 730*hour, 1e-6)
		g.perDay = 10
		near(t, "the time awake for a few", g.bill(t).Usage.AwakeSeconds, 10*900*estimator.DaysInMonth, 1e-6)
	}
}

func TestALobbyIsOneObject(t *testing.T) {
	game{length: 15 * minute, perDay: 20_000, room: func(id string, seconds, _ float64) []meter.Entry {
		call := waking(entry(lobby, 10, meter.WhatRequest, move, usage{Requests: 8 * seconds}))
		return []meter.Entry{joins(id), messagesTo(id, move, 8*seconds), call}
	}}.bill(t).costs(834.5, 834.5).raises("object-overloaded").saves("half as many messages", 415)
}

func TestASharedAlarmRunsByTheClock(t *testing.T) {
	visiting := func(grows bool) game {
		return game{
			length: 5 * minute, perDay: 100, lobbyGoesOn: true,
			room: func(id string, _, _ float64) []meter.Entry { return []meter.Entry{joins(id), joins(lobby)} },
			world: func(now float64) []meter.Entry {
				visits := now / 10
				if grows {
					visits += matches * max(0, now-matchStart) / 10
				}
				visit := entry("warm", 10, meter.WhatRequest, meter.CauseAlarm, usage{Requests: visits})
				return []meter.Entry{alarmsIn(lobby, now/10), rooted(lobby, visit)}
			},
		}
	}
	b := visiting(false).bill(t).costs(5, 5).raises()
	near(t, "the month's alarms", b.Usage.Alarms, 262_800, 1e-6)

	// 1,521 rooms are visited 262,800 times, at $0.15 a million.
	b = visiting(true).bill(t).raises("bill-in-doubt")
	if !strings.Contains(b.Warnings[0], "first month could be $65 and the twelfth $1,384") {
		t.Errorf("the doubt is %q", b.Warnings)
	}
}

func TestAListOfAllRoomsPutsTheBillInDoubt(t *testing.T) {
	for rows, codes := range map[float64][]string{1: nil, 3: {"bill-in-doubt"}} {
		game{length: 5 * minute, perDay: 5000, room: func(id string, _, _ float64) []meter.Entry {
			list := entry(lobby, 10, "SELECT", "GET /r/:id", usage{RowsRead: 4 * rows})
			if id == "warm" {
				list.Usage.RowsRead = 4
			}
			return []meter.Entry{joins(lobby), list}
		}}.bill(t).raises(codes...)
	}
}

func TestLargerBatchesAreNotGrowth(t *testing.T) {
	game{length: 5 * minute, perDay: 50_000, room: func(id string, seconds, _ float64) []meter.Entry {
		return []meter.Entry{
			joins(id), entry("", 20, meter.WhatRequest, meter.CauseQueue, usage{WorkerRequests: 1}),
			entry("", 21, "UPDATE", meter.CauseQueue, usage{D1RowsRead: seconds, D1RowsWritten: seconds}),
			entry("", 22, "SELECT", meter.CauseQueue, usage{D1RowsRead: seconds}),
		}
	}}.bill(t).raises()
}

func TestACronIsTheSameInEveryMonth(t *testing.T) {
	g := ringing(0)
	g.world = func(now float64) []meter.Entry {
		update := entry("", 20, "UPDATE", meter.CauseCron, usage{D1RowsWritten: now * 100})
		return []meter.Entry{rooted(meter.RootCron, update)}
	}
	g.bill(t).isLedBy("UPDATE", estimator.MeterD1RowsWritten, 262.8-50)

	model := pricing.Whole(g.evidence())
	model.EachMonth.D1RowsWritten = 150e6
	billOf(t, *model, estimator.Played{}).isLedBy("UPDATE", estimator.MeterD1RowsWritten, 100)
}

func TestPingsAreCuredByAnAutoResponse(t *testing.T) {
	// 219 million pings are $1.64 of requests, and 560,640 GB-s.
	game{length: 2 * hour, perDay: 500, room: func(id string, seconds, _ float64) []meter.Entry {
		pings := messagesTo(id, `message "ping"`, 2*seconds)
		return []meter.Entry{joins(id), pings, messagesTo(id, move, seconds*4/1.5)}
	}}.bill(t).costs(20.04, 20.04).saves(`Answer message "ping" with an auto-response`, 1.64+7.01)
}

func TestHibernationHeadsTheAdvice(t *testing.T) {
	b := game{length: 30 * minute, perDay: 500, room: func(id string, seconds, _ float64) []meter.Entry {
		held := entry(id, 10, meter.WhatAcceptedSocket, "GET /r/:id", usage{AwakeSeconds: seconds})
		return []meter.Entry{joins(id), messagesTo(id, move, 0.8*seconds), held}
	}}.bill(t).costs(43.8, 43.8).isLedBy(meter.WhatAcceptedSocket, estimator.MeterDuration, 38.8)
	if lever := b.Levers[0]; !strings.Contains(lever.Change, "hibernate") || math.Abs(lever.SavesUSD-38.8) > 0.1 {
		t.Errorf("the advice begins with %+v", lever)
	}
}

func TestLogsAreALine(t *testing.T) {
	game{length: 15 * minute, perDay: 1000, room: func(id string, seconds, _ float64) []meter.Entry {
		logs := usage{LogEvents: 20 * seconds}
		return []meter.Entry{
			joins(id), messagesTo(id, move, 20*seconds),
			entry(id, 2, meter.WhatInvocationLog, move, logs), entry(id, 10, "console.log", move, logs),
		}
	}}.bill(t).costs(307.3, 307.3).saves("a tenth as many logs", 269.4)
}

func TestAGameThatEndsByItselfSaysWhichLengthIsUsed(t *testing.T) {
	for _, c := range []struct {
		stated, stretch, alarms float64
		cutShort                bool
		says                    string
	}{
		{stated: 0, stretch: 1, alarms: 30, says: "since the scenario states none"},
		{stated: 310, stretch: 12, alarms: 30, says: "thought 12 times as long"},
		{stated: 900, stretch: 3, alarms: 30, says: "could not be stretched to the stated 15 min"},
		{stated: 900, stretch: 3, alarms: 90, cutShort: true, says: "10 min is fitted"},
	} {
		e := ringing(0).evidence()
		e.EndsByItself = true
		e.StatedSeconds = c.stated
		e.Stretch = c.stretch
		e.CutShort = c.cutShort
		b := billOf(t, *pricing.Whole(e), estimator.Played{MatchesPerDay: 1, MatchSeconds: c.stated}).says(c.says)
		near(t, c.says, b.Match.Usage.Alarms, c.alarms, 1e-6)
	}
}

func TestShardsAndSavedRunsKeepTheBill(t *testing.T) {
	shard := func(g game, played float64) runs.Result {
		g.length = 30 * minute
		g.played = played
		result := runs.Result{
			Rooms: 1, PerMatch: pricing.Whole(g.evidence()), RoomRows: []runs.Room{{Completed: new(false)}},
			Played: &estimator.Played{MatchesPerDay: 200, MatchSeconds: g.length, WakeSeconds: 0.02},
		}
		saved, err := json.Marshal(result)
		var read runs.Result
		if err != nil || json.Unmarshal(saved, &read) != nil {
			t.Fatal("the result cannot be saved and read", err)
		}
		return read
	}
	scan := shard(scanning(1e9), 5*minute)
	merged := scan.Plus(shard(scanning(1e9), 20*minute)).Plus(runs.Result{Rooms: 1, PerMatch: &estimator.Measured{}})
	merged.Derive(estimator.ListPrices())
	near(t, "the month", *merged.MonthlyUSD, 648.8, 0.01)
	near(t, "the dearest line", merged.CostLines[0].MonthlyUSD, 605.7, 0.01)

	// Each match leaves 1.8 MB, however much of it a shard had time for.
	storing := ringing(0)
	storing.bytes = func(seconds, _ float64) float64 { return 1000 * seconds }
	merged = shard(storing, 2*minute).Plus(shard(storing, 20*minute))
	merged.Derive(estimator.ListPrices())
	near(t, "what is stored", merged.Estimate.Usage.StoredGB, 0.0018*200*15.21, 0.01)

	// Half of 200 rooms a day leak.
	merged = shard(ringing(0), 5*minute).Plus(shard(ringing(pricing.YearSeconds), 5*minute))
	merged.Derive(estimator.ListPrices())
	near(t, "the twelfth month", *merged.TwelfthMonthUSD, 20_013, 0.01)
}

func TestADamagedModelIsRefused(t *testing.T) {
	for want, damage := range map[string]func(*estimator.Whole){
		"whole.marks":    func(w *estimator.Whole) { w.Marks = nil },
		"not a quantity": func(w *estimator.Whole) { w.Uses[0].Quantity = "rows" },
		"is -1":          func(w *estimator.Whole) { w.Uses[0].Play[0] = -1 },
	} {
		model := pricing.Whole(scanning(10).evidence())
		damage(model.Whole)
		_, err := estimator.ListPrices().EstimateMeasured(*model, estimator.Played{}, 1)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("the error is %v, want %q in it", err, want)
		}
	}
}
