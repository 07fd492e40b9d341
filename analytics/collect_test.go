package analytics

import (
	"fmt"
	"path/filepath"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/internal/history"
)

func TestHistoryGivesWhatCloudflareGave(t *testing.T) {
	a := newAccount(t, date(13).Add(time.Hour))
	a.add("r", date(11).Add(-2*time.Hour), time.Hour, standin.Ticking)
	a.add("r", date(11).Add(-time.Hour), 3*time.Hour, standin.Leaking)
	a.AddRoom(standin.Room{Worker: "chat", Name: "c", Start: date(12), Length: time.Hour, Activity: standin.NotHibernating})
	whole := Query{Since: date(10), Until: date(13)}
	part := Query{Since: date(10), Until: date(13), Worker: "game"}
	wantWhole, wantPart := a.read(whole), a.read(part)

	path := filepath.Join(t.TempDir(), "history.db")
	whole.HistoryPath, part.HistoryPath = path, path
	equal(t, "first", fmt.Sprint(*a.collect(Query{Since: date(10), HistoryPath: path})), "{[2026-11-10 2026-11-11 2026-11-12] [] []}")
	equal(t, "again", fmt.Sprint(*a.collect(whole)), "{[2026-11-12] [2026-11-10 2026-11-11] []}")
	a.collect(part)
	for _, now := range []time.Time{a.now(), date(42).Add(time.Hour), date(90)} {
		a.setNow(now)
		options := cmp.Options{cmpopts.EquateApprox(1e-9, 0), cmpopts.IgnoreFields(Report{}, "Forecast")}
		equal(t, "the account", cmp.Diff(wantWhole, a.read(whole), options), "")
		equal(t, "one Worker", cmp.Diff(wantPart, a.read(part), options), "")
	}
}

func TestHistoryOfAnotherScopeOrAccountIsNotUsed(t *testing.T) {
	a := newAccount(t, date(13))
	a.add("r", date(10), time.Hour, standin.Ticking)
	path := filepath.Join(t.TempDir(), "history.db")
	a.collect(Query{Since: date(10), Worker: "game", HistoryPath: path})
	file, err := history.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	equal(t, "storing", file.Store("another", "", &history.Day{Date: date(10), Final: true}), nil)
	equal(t, "closing", file.Close(), nil)
	a.setNow(date(90))
	_, err = a.try(Query{Since: date(10), Until: date(13), HistoryPath: path})
	failsWith(t, err, "nothing is known")
}

func TestADeletedWorkerLivesOnInTheHistory(t *testing.T) {
	query := Query{Since: date(10), Until: date(11), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	before := newAccount(t, date(11).Add(time.Hour))
	before.add("r", date(10), time.Hour, standin.Ticking)
	before.collect(query)
	after := newAccount(t, date(13))
	near(t, "hours before the day is final", after.read(query).AwakeHours, 1)
	equal(t, "kept", fmt.Sprint(after.collect(query).Kept), "[2026-11-10]")
	near(t, "the account's hours", after.read(query).AwakeHours, 1)
	query.Worker = "game"
	near(t, "the Worker's hours", after.read(query).AwakeHours, 1)
}

func TestPreviousMonthAndForecast(t *testing.T) {
	a := newAccount(t, date(1).Add(time.Hour))
	a.Limit(func(s *standin.Settings) { s.NotOlderThan = 35 * dayLength })
	write := func(day int, rows float64) {
		a.add("r", date(day), time.Minute, standin.Activity{Connections: 1, RowsWritten: rows})
	}
	write(-10, 60e6)
	write(10, 75e6)
	write(31, 4e6)
	query := Query{Since: date(1), Until: date(31), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	a.collect(Query{Since: date(-29), HistoryPath: query.HistoryPath})
	a.setNow(date(33).Add(time.Hour))
	equal(t, "with a day of October missing", a.read(query).Previous, nil)

	a.setNow(date(1).Add(time.Hour))
	a.collect(Query{HistoryPath: query.HistoryPath})
	a.setNow(date(33).Add(time.Hour))
	a.collect(Query{Since: date(31), HistoryPath: query.HistoryPath})
	report := a.read(query)
	equal(t, "previous", *report.Previous, Previous{Month: "2026-10", TotalUSD: 15, ChangeUSD: 15})
	equal(t, "forecast", *report.Forecast, Forecast{Month: "2026-12", KnownDays: 2, UnroundedUSD: 17, TotalUSD: 17})
}

func TestMetersThatCloudflareNoLongerGivesAreKept(t *testing.T) {
	a := newAccount(t, date(11).Add(time.Hour))
	a.add("r", date(10), time.Hour, standin.Ticking)
	a.Add(standin.KVStorage, standin.Row{Time: date(10), Values: map[string]float64{"storedBytes": 1e9}})
	query := Query{Since: date(10), Until: date(11), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	want := a.read(query)
	a.collect(query)
	a.setNow(date(20))
	a.Limit(func(s *standin.Settings) { s.NotOlderThan = 7 * dayLength }, standin.Workers, standin.SQLStorage, standin.KVStorage)
	equal(t, "before collecting again", cmp.Diff(want, a.read(query), cmpopts.IgnoreFields(Report{}, "Forecast")), "")
	a.collect(query)
	a.setNow(date(90))
	equal(t, "after it", cmp.Diff(want, a.read(query), cmpopts.IgnoreFields(Report{}, "Forecast")), "")
}

func TestHistoryServesDaysThatAreRefusedAsTooOld(t *testing.T) {
	a := newAccount(t, date(11).Add(time.Hour))
	a.add("r", date(11).Add(-time.Hour), 2*time.Hour, standin.Leaking)
	query := Query{Since: date(10), Until: date(12), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	a.collect(query)
	a.setNow(date(20))
	a.Play(standin.Fault{On: "2026-11-10T", Message: standin.TooOld})
	near(t, "the longest stretch", *a.read(query).Rooms[0].LongestAloneSeconds, 7200)
	query.Until = date(11)
	near(t, "hours of that day alone", a.read(query).AwakeHours, 1)
}

func TestAWorkersDaysDoNotLackTheAccountsStorage(t *testing.T) {
	a := newAccount(t, date(12))
	a.Limit(func(s *standin.Settings) { s.Disabled = true }, standin.KVStorage)
	a.add("r", date(10), time.Hour, standin.Ticking)
	query := Query{Since: date(10), Until: date(11), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	a.collect(query)
	query.Worker = "game"
	want := a.read(query)
	a.setNow(date(90))
	equal(t, "difference", cmp.Diff(want, a.read(query), cmpopts.IgnoreFields(Report{}, "Forecast")), "")
}

func TestPartOfAStoredDayIsNotSaidToBeUncollected(t *testing.T) {
	a := newAccount(t, date(13))
	a.add("r", date(10), 2*dayLength, standin.Ticking)
	query := Query{Since: date(10), Until: date(12), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	a.collect(query)
	a.setNow(date(90))
	query.Since = date(10).Add(time.Hour)
	gaps := a.read(query).Gaps
	equal(t, "gaps", len(gaps), 1)
	hasGap(t, gaps, "The totals leave out 2026-11-10: the history has only whole days")
	query.Until = date(11).Add(time.Hour)
	_, err := a.try(query)
	failsWith(t, err, "the history has only whole days")
}

func TestCollectingAMistypedNamespaceSaysSo(t *testing.T) {
	a := newAccount(t, date(12))
	collected := a.collect(Query{Since: date(10), Namespaces: []string{"typo"}, HistoryPath: filepath.Join(t.TempDir(), "history.db")})
	hasGap(t, collected.Gaps, "no namespace typo")
}
