package analytics

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roomscope/roomscope/estimator"
	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

func TestEveryMeterIsReadAndPriced(t *testing.T) {
	a := newAccount(t, date(12))
	a.AddNamespace("ns", "game", "Room", false)
	add := func(dataset, name, kind string, values map[string]float64) {
		a.Add(dataset, standin.Row{Time: date(10).Add(time.Hour), NamespaceID: "ns", ObjectID: "o", ScriptName: "game", Name: name, Type: kind, Values: values})
	}
	add(standin.Periodic, "", "", map[string]float64{"activeTime": 100e6, "duration": 16, "inboundWebsocketMsgCount": 400, "rowsRead": 7000})
	add(standin.Periodic, "arena", "", map[string]float64{
		"activeTime": 100e6, "duration": 16, "rowsWritten": 300, "activeWebsocketConnections": 5,
		"storageReadUnits": 10, "storageWriteUnits": 20, "storageDeletes": 30,
	})
	for kind, requests := range map[string]float64{"http": 5, "alarm": 6, "jsrpc": 7, "novel": 2, "hibernation": 1600} {
		add(standin.Invocations, "", kind, map[string]float64{"requests": requests, "sampleInterval": 10, "wallTime": 9e9})
	}
	add(standin.SQLStorage, "", "", map[string]float64{"storedBytes": 30e9})
	add(standin.KVStorage, "", "", map[string]float64{"storedBytes": 60e9})
	add(standin.Workers, "", "", map[string]float64{"requests": 50, "cpuTimeUs": 9000})

	report := a.read(Query{Since: date(10), Until: date(11)})
	want := estimator.Usage{
		Source: estimator.SourceCloudflare, AwakeSeconds: 250, Requests: 20, Alarms: 6, MessagesIn: 2000, RowsWritten: 300, RowsRead: 7000,
		StoredGB: 1, KVReadUnits: 10, KVWriteUnits: 20, KVDeletes: 30, KVStoredGB: 2, WorkerRequests: 50, WorkerCPUMs: 9,
	}
	equal(t, "usage", cmp.Diff(want, report.Usage, cmpopts.EquateApprox(1e-9, 0)), "")
	near(t, "cost", report.CostUSD, (32*12.5+(20+2000/20)*0.15+300+7+10*0.2+20+30)/1e6)
	equal(t, "rooms", report.RoomCount, 1)
	room := report.Rooms[0]
	equal(t, "room", fmt.Sprintln(room.Class, room.Name, room.AwakeSeconds, *room.MostConnections, *room.AwakeAloneSeconds), "Room arena 200 5 0\n")
	near(t, "the room's cost", room.CostUSD, report.CostUSD)
	equal(t, "gaps", len(report.Gaps), 0)
	equal(t, "from a sample", report.FromSample, true)
	hasGap(t, a.read(Query{Since: date(10)}).Gaps, "has no reading for 2026-11-11")
}

// Cloudflare's price list bills the key-value methods of a SQLite object as rows.
func TestKeyValueUnitsAreNotPricedOnSQLite(t *testing.T) {
	a := newAccount(t, date(13))
	a.AddNamespace("sqlite", "game", "Room", true)
	a.AddNamespace("kv", "game", "Old", false)
	for namespace, units := range map[string]float64{"sqlite": 1, "kv": 10, "unlisted": 100} {
		a.Add(standin.Periodic, standin.Row{
			Time: date(10), NamespaceID: namespace, ObjectID: namespace,
			Values: map[string]float64{"storageReadUnits": units, "storageWriteUnits": units, "storageDeletes": units},
		})
	}
	query := Query{Since: date(10), Until: date(11), HistoryPath: t.TempDir() + "/history.db"}
	want := estimator.Usage{Source: estimator.SourceCloudflare, KVReadUnits: 110, KVWriteUnits: 110, KVDeletes: 110}
	equal(t, "usage from Cloudflare", a.read(query).Usage, want)

	a.collect(query)
	a.setNow(date(60))
	equal(t, "usage from the history", a.read(query).Usage, want)
}

func TestLimitsAndPassingErrorsChangeNoFigure(t *testing.T) {
	report := func(t *testing.T, hinder func(*account)) *Report {
		a := newAccount(t, date(14))
		for i := range 30 {
			start := date(10).Add(time.Duration(i) * 95 * time.Minute)
			a.add(fmt.Sprint("r", i), start, 30*time.Minute, standin.Ticking)
			a.add(fmt.Sprint("r", i), start.Add(30*time.Minute), time.Duration(i%4)*25*time.Minute, standin.Leaking)
		}
		hinder(a)
		return a.read(Query{Since: date(10), Until: date(13)})
	}
	want := report(t, func(*account) {})
	near(t, "awake hours", want.AwakeHours, 15+43*25.0/60)
	hindrances := map[string]func(*account){
		"small pages":   func(a *account) { a.Limit(func(s *standin.Settings) { s.MaxPageSize = 11 }) },
		"short windows": func(a *account) { a.Limit(func(s *standin.Settings) { s.MaxDuration = 7 * time.Hour }) },
	}
	for _, message := range []string{standin.RangeTooLarge, standin.RangeTooWide, standin.BudgetDepleted, standin.TooManyNodes, standin.TooCostly, standin.UnableToExecute, standin.TooManyQueries} {
		hindrances[message] = func(a *account) {
			a.Limit(func(s *standin.Settings) { s.MaxPageSize = 25 })
			a.Play(standin.Fault{On: "orderBy", After: 1, Times: 2, Message: message, WithData: true})
		}
	}
	for name, hinder := range hindrances {
		t.Run(name, func(t *testing.T) {
			// Rooms of equal cost may swap places, as their sums are taken in another order.
			byName := cmpopts.SortSlices(func(a, b Room) bool { return a.Name < b.Name })
			equal(t, "difference", cmp.Diff(want, report(t, hinder), cmpopts.EquateApprox(1e-9, 0), byName), "")
		})
	}
}

func TestScopeLeavesOtherWorkersOut(t *testing.T) {
	a := newAccount(t, date(12))
	a.add("mine", date(10), time.Hour, standin.Ticking)
	other := standin.Room{Worker: "chat", Name: "theirs", Start: date(10), Length: 2 * time.Hour, Activity: standin.Ticking}
	a.AddRoom(other)
	for hours, query := range map[float64]Query{1: {Worker: "game"}, 2: {Namespaces: []string{other.NamespaceID()}}, 3: {}} {
		query.Since = date(10)
		report := a.read(query)
		near(t, "hours", report.AwakeHours, hours)
		near(t, "Worker requests", report.Usage.WorkerRequests, 8*float64(report.RoomCount))
		equal(t, "whole account", report.WholeAccount, hours == 3)
	}
	_, err := a.try(Query{Since: date(10), Worker: "gaem"})
	failsWith(t, err, "it has: chat, game")
	hasGap(t, a.read(Query{Since: date(10), Namespaces: []string{"typo"}}).Gaps, "no namespace typo")
}

func TestWhatIsNotKnownIsNeverZero(t *testing.T) {
	a := newAccount(t, date(20).Add(12*time.Hour))
	a.Limit(func(s *standin.Settings) { s.NotOlderThan = 5 * dayLength })
	a.Limit(func(s *standin.Settings) { s.Disabled = true }, standin.Workers)
	a.Play(standin.Fault{On: standin.Namespaces, Status: 403, Message: "Authentication error"})
	a.Play(standin.Fault{On: " name }", Message: standin.UnknownName})
	a.add("r", date(17), time.Hour, standin.Ticking)
	a.Add(standin.Invocations, standin.Row{Time: date(18), NamespaceID: "ns", ObjectID: "late", Type: "http", Values: map[string]float64{"requests": 1}})

	report := a.read(Query{Since: date(13)})
	for _, gap := range []string{"No data for 2026-11-13 to 2026-11-14", "partial before 2026-11-15 12:10", "still arriving", "Worker requests", "Classes and Workers are not known", "no names", "Only requests have arrived for 1 room"} {
		hasGap(t, report.Gaps, gap)
	}
	equal(t, "a lost day", report.ByDay[0], DayTotal{Date: "2026-11-13"})
	equal(t, "a day cut by retention is partial", report.ByDay[2].Partial, true)
	equal(t, "today, of which nothing has arrived", report.ByDay[7].CostUSD, nil)
	equal(t, "rooms with only requests", [2]bool{report.Rooms[0].RequestsOnly, report.Rooms[1].RequestsOnly}, [2]bool{false, true})
	equal(t, "connections of the late room", report.Rooms[1].MostConnections, nil)
	equal(t, "the refused meter is listed", slices.ContainsFunc(report.ByMeter, func(c estimator.Charge) bool { return c.Meter == estimator.MeterWorkerCPU }), false)

	_, err := a.try(Query{Since: date(1), Until: date(5)})
	failsWith(t, err, "past Cloudflare's retention")
}

func TestRetentionShorterThanPromised(t *testing.T) {
	a := newAccount(t, date(14))
	a.add("r", date(12), time.Hour, standin.Ticking)
	a.Play(standin.Fault{On: "orderBy", Times: 2, Message: standin.TooOld})
	report := a.read(Query{Since: date(10)})
	hasGap(t, report.Gaps, "No data for 2026-11-10 to 2026-11-11")
	near(t, "hours", report.AwakeHours, 1)
}

func TestNoReportWithoutRequestsByType(t *testing.T) {
	a := newAccount(t, date(14))
	a.Play(standin.Fault{On: " type ", Message: `unknown field "type"`})
	_, err := a.try(Query{Since: date(13)})
	failsWith(t, err, "unknown field")
}

func TestReadAndRoomSpansUseTheEnvironment(t *testing.T) {
	server := standin.New(t)
	server.Setenv(t)
	day := midnight(time.Now()).AddDate(0, 0, -2)
	server.AddRoom(standin.Room{Name: "r", Start: day, Length: 5 * time.Minute, Activity: standin.Ticking})
	server.AddRoom(standin.Room{Name: "r", Start: day.Add(5 * time.Minute), Length: time.Minute, Activity: standin.Leaking})
	server.AddRoom(standin.Room{Name: "other", Start: day, Length: time.Minute, Activity: standin.TurnBased})
	report, err := Read(t.Context(), Query{Since: day})
	if err != nil {
		t.Fatal(err)
	}
	spans, err := RoomSpans(t.Context(), Query{}, report.Rooms[0], day)
	equal(t, "error", err, nil)
	equal(t, "spans", cmp.Diff([]Span{{day, 300, 8}, {day.Add(5 * time.Minute), 60, 0}}, spans), "")
}

func TestFromRun(t *testing.T) {
	prices := estimator.ListPrices()
	room := estimator.Usage{Source: estimator.SourceLocal, AwakeSeconds: 3600}
	total := room.Times(3).Plus(estimator.Usage{WorkerRequests: 1e6})
	run := &runs.Run{
		Results: []runs.Result{
			{Name: "a", Usage: &total, UsageByClass: map[string]estimator.Usage{"Room": room.Times(3)}, RoomRows: []runs.Room{{Name: "r1", Usage: &room}, {Name: "r2", Usage: new(room.Times(2))}}},
			{Name: "b"},
		},
		Findings: []runs.Finding{{Code: "generator-lag"}, {Code: finding.AwakeAlone.Code, Result: "a", Room: "r2", CostUSD: 0.001}},
	}
	report, err := FromRun(run, prices)
	if err != nil {
		t.Fatal(err)
	}
	near(t, "cost, without the Worker", report.CostUSD, 3*0.00576)
	equal(t, "dearest", fmt.Sprintln(report.Rooms[0].Class, report.Rooms[0].Name, report.Rooms[0].Flags), "Room a/r2 [awake with nobody connected]\n")
	equal(t, "findings", codesOf(report), finding.AwakeAlone.Code)
	equal(t, "gaps", fmt.Sprint(report.Gaps), "[The usage of b was not measured, and is left out.]")

	_, err = FromRun(&runs.Run{Results: run.Results[1:]}, prices)
	failsWith(t, err, "no usage")
}
