package pricing_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
)

const (
	minute = 60.0
	hour   = 3600.0
	day    = 24 * hour

	matches     = 2
	warmSeconds = 20.0
	matchStart  = 500.0
	afterPlayed = 640.0
	lobby       = "lobby"
	move        = `message "move"`
)

// game makes evidence by arithmetic.
type game struct {
	length, perDay float64
	// played is how much of the length there was time for, or 0 for all.
	played float64
	// room is what a room has used after so much play, and so long after its end.
	room func(id string, seconds, after float64) []meter.Entry
	// world is what has been used by then besides.
	world func(now float64) []meter.Entry
	// bytes is what a room holds.
	bytes func(seconds, after float64) float64
	// tail is how long each room goes on for, and lobbyGoesOn says that the lobby does so for good.
	tail        float64
	lobbyGoesOn bool
}

func (g game) mark(now float64) pricing.Mark {
	mark := pricing.Mark{Seconds: now}
	add := func(id string, start, length float64) {
		if now < start {
			return
		}
		seconds := min(now-start, length)
		after := now - start - seconds
		mark.Entries = append(mark.Entries, g.room(id, seconds, after)...)
		if g.bytes != nil && g.bytes(seconds, after) > 0 {
			stored := pricing.Stored{Quantity: "storedGb", Name: "Room", Object: id, Bytes: g.bytes(seconds, after)}
			mark.Stored = append(mark.Stored, stored)
		}
	}
	add("warm", 0, warmSeconds)
	for i := range matches {
		add(fmt.Sprint("room", i), matchStart, g.played)
	}
	if g.world != nil {
		mark.Entries = append(mark.Entries, g.world(now)...)
	}
	return mark
}

func (g game) evidence() pricing.Evidence {
	if g.played == 0 {
		g.played = g.length
	}
	e := pricing.Evidence{
		Matches: matches, Players: 4, StatedSeconds: g.length, MatchSeconds: g.played, CutShort: g.played < g.length,
		Stretch: 1, Warm: map[string]bool{"warm": true, lobby: true}, Tails: map[string]pricing.Tail{},
		Idle: [2]pricing.Mark{g.mark(200), g.mark(440)}, Play: []pricing.Mark{g.mark(matchStart - 0.001)},
	}
	const spans = 16
	for i := range spans + 1 {
		e.Play = append(e.Play, g.mark(matchStart+g.played*float64(i)/spans))
	}
	end := matchStart + g.played
	e.After = []pricing.Mark{g.mark(end)}
	for age := 5.0; age <= afterPlayed; age *= 2 {
		e.After = append(e.After, g.mark(end+age))
	}
	for _, age := range []float64{hour, day, 30 * day, pricing.YearSeconds} {
		e.Late = append(e.Late, pricing.Mark{Seconds: end + age, Stored: g.mark(end + age).Stored})
	}
	if g.tail > 0 {
		for _, id := range []string{"warm", "room0", "room1"} {
			e.Tails[id] = pricing.Tail{{Until: end + g.tail, Pace: 1}}
		}
	}
	if g.lobbyGoesOn {
		e.Tails[lobby] = pricing.Tail{{Until: end + pricing.YearSeconds, Pace: 1}}
	}
	return e
}

// entry is the usage of one line in an object, for players.
func entry(id string, line int, what, cause string, used estimator.Usage) meter.Entry {
	class := "Room"
	if id == lobby {
		class = "Lobby"
	}
	account := meter.Account{File: "game.js", Line: line, What: what, Cause: cause, Class: class, Object: id}
	return meter.Entry{Account: account, Usage: used}
}

// waking makes each of an entry's requests and messages a wake.
func waking(e meter.Entry) meter.Entry {
	e.Wakes = e.Usage.Requests + e.Usage.MessagesIn
	return e
}

func rooted(root string, e meter.Entry) meter.Entry {
	e.Root = root
	return e
}

func joins(id string) meter.Entry {
	return entry(id, 1, meter.WhatRequest, "GET /r/:id", estimator.Usage{Requests: 4})
}

func messagesTo(id, cause string, count float64) meter.Entry {
	return waking(entry(id, 2, meter.WhatMessage, cause, estimator.Usage{MessagesIn: count}))
}

func alarmsIn(id string, count float64) meter.Entry {
	used := estimator.Usage{Requests: count, Alarms: count}
	return rooted(id, waking(entry(id, 3, meter.WhatAlarm, meter.CauseAlarm, used)))
}

// bill is a game's month, and its findings.
type bill struct {
	estimator.Estimate
	t     *testing.T
	found []string
}

func (g game) bill(t *testing.T) bill {
	t.Helper()
	played := estimator.Played{MatchesPerDay: g.perDay, MatchSeconds: g.length, WakeSeconds: 0.02}
	return billOf(t, *pricing.Whole(g.evidence()), played)
}

// billOf also checks what holds for every bill.
func billOf(t *testing.T, model estimator.Measured, played estimator.Played) bill {
	t.Helper()
	prices := estimator.ListPrices()
	estimate, err := prices.EstimateMeasured(model, played, estimator.DefaultPeak)
	if err != nil {
		t.Fatal(err)
	}
	first := estimate.PlanUSD
	twelfth := estimate.PlanUSD
	for i, line := range estimate.CostLines {
		first += line.MonthlyUSD
		twelfth += line.TwelfthMonthUSD
		if i > 0 && line.MonthlyUSD > estimate.CostLines[i-1].MonthlyUSD {
			t.Errorf("line %d is dearer than the one before", i)
		}
	}
	near(t, "the sum of the lines", first, estimate.UnroundedUSD, 1e-6)
	near(t, "the sum of the lines in the twelfth month", twelfth, *estimate.TwelfthMonthUSD, 1e-6)
	for _, lever := range estimate.Levers {
		if max(lever.SavesUSD, lever.TwelfthMonthUSD) < 0.005 {
			t.Errorf("%q saves nothing", lever.Change)
		}
	}
	b := bill{Estimate: estimate, t: t}
	for _, found := range judge.Whole(model, played, prices).Findings {
		b.found = append(b.found, found.Code)
	}
	return b
}

func near(t *testing.T, what string, got, want, share float64) {
	t.Helper()
	if !(math.Abs(got-want) <= share*want) {
		t.Errorf("%s is %.6g, want %.6g", what, got, want)
	}
}

func (b bill) costs(first, twelfth float64) bill {
	b.t.Helper()
	near(b.t, "the first month", b.UnroundedUSD, first, 0.01)
	near(b.t, "the twelfth month", *b.TwelfthMonthUSD, twelfth, 0.01)
	return b
}

func (b bill) raises(codes ...string) bill {
	b.t.Helper()
	if !slices.Equal(b.found, codes) {
		b.t.Errorf("the findings are %q, want %q", b.found, codes)
	}
	return b
}

func (b bill) saves(advice string, usd float64) bill {
	b.t.Helper()
	i := slices.IndexFunc(b.Levers, func(lever estimator.Lever) bool { return strings.Contains(lever.Change, advice) })
	if i < 0 {
		b.t.Fatalf("%q is not among %v", advice, b.Levers)
	}
	near(b.t, advice, b.Levers[i].SavesUSD, usd, 0.01)
	return b
}

func (b bill) isLedBy(what string, meter estimator.Meter, usd float64) bill {
	b.t.Helper()
	if line := b.CostLines[0]; line.What != what || line.Meter != meter {
		b.t.Errorf("the dearest line is %+v", line)
	}
	near(b.t, "the dearest line", b.CostLines[0].MonthlyUSD, usd, 0.01)
	return b
}

func (b bill) says(text string) bill {
	b.t.Helper()
	if !strings.Contains(b.Basis, text) {
		b.t.Errorf("the basis is %q, want %q in it", b.Basis, text)
	}
	return b
}
