package analytics

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roomscope/roomscope/estimator"
	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/internal/finding"
)

type (
	labels = map[string]string
	values = map[string]float64
)

func (a *account) use(dataset string, at time.Time, labels labels, values values) {
	a.Add(dataset, standin.Row{Time: at, NamespaceID: labels["namespaceId"], Labels: labels, Values: values})
}

// useProducts adds a day that is billed as dayOfProducts.
func (a *account) useProducts(day time.Time) {
	for _, at := range []time.Time{day.Add(time.Hour), day.Add(20 * time.Hour)} {
		// Each store is read twice, and is at its peak the second time.
		grown := float64(at.Hour()) / 20
		for _, store := range []string{"a", "b", "c"} {
			a.use(standin.D1Storage, at, labels{"databaseId": store}, values{"databaseSizeBytes": 10e9 * grown})
			a.use(standin.WorkersKVStorage, at, labels{"namespaceId": store}, values{"byteCount": 20e9 * grown})
			a.use(standin.R2Storage, at, labels{"bucketName": store, "storageClass": "Standard"},
				values{"payloadSize": 29e9 * grown, "metadataSize": 1e9 * grown})
		}
		a.use(standin.D1Rows, at, nil, values{"rowsRead": 500, "rowsWritten": 30e6, "readQueries": 7})
		for action, requests := range (values{"read": 1, "write": 2, "delete": 3, "list": 4}) {
			a.use(standin.WorkersKVActions, at, labels{"actionType": action}, values{"requests": requests})
		}
		for action, requests := range (values{"PutObject": 10, "ListObjects": 20, "GetObject": 40, "DeleteObject": 80}) {
			for _, status := range []string{"200", "401"} {
				a.use(standin.R2Actions, at,
					labels{"actionType": action, "storageClass": "Standard", "responseStatusCode": status},
					values{"requests": requests})
			}
		}
		a.use(standin.QueueActions, at, nil, values{"billableOperations": 9, "bytes": 1e6})
	}
}

var dayOfProducts = estimator.Usage{
	D1RowsRead: 1000, D1RowsWritten: 60e6, D1StoredGB: 1,
	WorkersKVReads: 2, WorkersKVWrites: 4, WorkersKVDeletes: 6, WorkersKVLists: 8, WorkersKVStoredGB: 2,
	R2ClassA: 60, R2ClassB: 80, R2StoredGB: 3, QueueOperations: 18,
}

func sameUsage(t *testing.T, got, want estimator.Usage) {
	t.Helper()
	options := cmp.Options{cmpopts.EquateApprox(1e-9, 0), cmpopts.IgnoreFields(estimator.Usage{}, "Source")}
	equal(t, "difference in usage", cmp.Diff(want, got, options), "")
}

func hasMeter(report *Report, meter estimator.Meter) bool {
	return slices.ContainsFunc(report.ByMeter, func(charge estimator.Charge) bool { return charge.Meter == meter }) ||
		slices.ContainsFunc(report.Bill.Lines, func(line estimator.Line) bool { return line.Meter == meter })
}

func TestOtherProductsAreInTheAccountsBill(t *testing.T) {
	for name, limit := range map[string]func(*standin.Settings){
		"usual limits":  func(*standin.Settings) {},
		"small pages":   func(s *standin.Settings) { s.MaxPageSize = 9 },
		"short windows": func(s *standin.Settings) { s.MaxDuration = 7 * time.Hour },
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t, date(15))
			a.Limit(limit)
			for day := 9; day <= 14; day++ {
				a.useProducts(date(day))
			}
			report := a.read(Query{Since: date(10), Until: date(14)})
			sameUsage(t, report.Usage, dayOfProducts.Times(4))
			sameUsage(t, *report.ByDay[1].Usage, dayOfProducts)
			equal(t, "the rooms' cost", report.CostUSD, 0)
			// D1's rows written, and the storage of Workers KV and R2, are past their allowances.
			near(t, "the bill", report.Bill.UnroundedUSD, 5+190+7*0.5+2*0.015)
			near(t, "their part of it", report.OtherProducts.AddedUSD, report.Bill.TotalUSD-5)
			equal(t, "logs are shown as zero", hasMeter(report, estimator.MeterLogs), false)
		})
	}
}

func TestOneWorkersBillLeavesTheAccountsProductsApart(t *testing.T) {
	a := newAccount(t, date(12))
	a.add("r", date(10), time.Hour, standin.Ticking)
	query := Query{Since: date(10), Until: date(11), Worker: "game"}
	before := a.read(query)
	a.useProducts(date(10))
	report := a.read(query)
	sameUsage(t, report.Usage, before.Usage)
	equal(t, "the bill", report.Bill.TotalUSD, before.Bill.TotalUSD)
	equal(t, "D1 is shown as the Worker's", hasMeter(report, estimator.MeterD1RowsWritten), false)
	equal(t, "in the bill", report.OtherProducts.InBill, false)
	query.Worker = ""
	near(t, "the bill with them", report.OtherProducts.TotalUSD, a.read(query).Bill.TotalUSD)
}

func TestARefusedDatasetIsAGapAndCostsNoOther(t *testing.T) {
	for why, refuse := range map[string]func(*account){
		"schema lacks": func(a *account) { a.DropDataset(standin.D1Rows) },
		"refuses that": func(a *account) { a.Limit(func(s *standin.Settings) { s.Disabled = true }, standin.D1Rows) },
		"to this account or token": func(a *account) {
			a.Play(standin.Fault{On: standin.D1Rows + "(", Message: standin.NoAccess, WithData: true})
		},
		"unable to execute": func(a *account) {
			a.Play(standin.Fault{On: standin.D1Rows, Message: standin.UnableToExecute})
		},
		"retention": func(a *account) {
			a.Limit(func(s *standin.Settings) { s.NotOlderThan = dayLength }, standin.D1Rows)
		},
	} {
		t.Run(why, func(t *testing.T) {
			a := newAccount(t, date(12))
			a.useProducts(date(10))
			refuse(a)
			report := a.read(Query{Since: date(10), Until: date(11)})
			hasGap(t, report.Gaps, "D1 rows: not known for 2026-11-10")
			hasGap(t, report.Gaps, why)
			want := dayOfProducts
			want.D1RowsRead, want.D1RowsWritten = 0, 0
			sameUsage(t, report.Usage, want)
			equal(t, "the refused meter is listed", hasMeter(report, estimator.MeterD1RowsRead), false)
			equal(t, "the day", fmt.Sprintln(report.ByDay[0].Partial, report.ByDay[0].NotCollected), "true D1 rows\n")
		})
	}
}

func TestAProductKeptForLessThanPromised(t *testing.T) {
	a := newAccount(t, date(14))
	for day := 10; day < 14; day++ {
		a.useProducts(date(day))
	}
	a.Play(standin.Fault{On: standin.QueueActions + "(", Times: 2, Message: standin.TooOld})
	report := a.read(Query{Since: date(10)})
	hasGap(t, report.Gaps, "Queue operations: not known for 2026-11-10 to 2026-11-11")
	equal(t, "operations", report.Usage.QueueOperations, 2*dayOfProducts.QueueOperations)
}

func TestWhatHasNoPriceIsNamed(t *testing.T) {
	a := newAccount(t, date(13))
	rare := labels{"bucketName": "a", "storageClass": "InfrequentAccess", "actionType": "GetObject"}
	a.use(standin.R2Storage, date(10), rare, values{"payloadSize": 60e9})
	a.use(standin.R2Actions, date(10), rare, values{"requests": 5})
	a.use(standin.R2Actions, date(10), labels{"actionType": "Novel"}, values{"requests": 2})
	a.use(standin.WorkersKVActions, date(10), labels{"actionType": "novel"}, values{"requests": 3})
	report := a.read(Query{Since: date(10), Until: date(12)})
	sameUsage(t, report.Usage, estimator.Usage{})
	for _, name := range []string{"logs", "KV requests of a kind that has no price (3)", "no price (7)", "(2.0 GB-months)"} {
		hasGap(t, report.NotPriced, name)
	}
	hasGap(t, report.Gaps, "R2 storage may be partial: it was in use, and has no reading for 2026-11-11.")
}

func TestLogsAreGuessedAndInNoTotal(t *testing.T) {
	a := newAccount(t, date(12))
	a.use(standin.Workers, date(10), nil, values{"requests": 5e6})
	a.use(standin.Periodic, date(10), nil, values{"inboundWebsocketMsgCount": 9e6})
	for kind, requests := range (values{"http": 5e6, "alarm": 5e6, "hibernation": 60e6}) {
		a.Add(standin.Invocations, standin.Row{Time: date(10), Type: kind, Values: values{"requests": requests}})
	}
	report := a.read(Query{Since: date(10), Until: date(11)})
	equal(t, "logs and their size", [2]float64{report.Logs.Events, report.Logs.Bytes}, [2]float64{75e6, 1000})
	near(t, "Cloudflare's example of 75 GB", report.Logs.AddedUSD, 7)
	equal(t, "logs in the usage", report.Usage.LogEvents+report.Usage.LogGB, 0)
}

func TestCollectingKeepsProductsAndMakesUpForARefusal(t *testing.T) {
	a := newAccount(t, date(11).Add(time.Hour))
	a.useProducts(date(10))
	query := Query{Since: date(10), Until: date(11), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	disable := func(datasets ...string) {
		a.Limit(func(s *standin.Settings) { s.Disabled = false })
		a.Limit(func(s *standin.Settings) { s.Disabled = true }, datasets...)
	}
	disable(standin.R2Actions)
	hasGap(t, a.collect(query).Gaps, "R2 operations: not known for 2026-11-10")
	a.setNow(date(13))
	disable(standin.R2Actions, standin.D1Rows)
	equal(t, "gaps when D1 is refused, but kept", len(a.collect(query).Gaps), 1)
	disable(standin.D1Rows)
	equal(t, "once R2 is given", fmt.Sprint(*a.collect(query)), "{[2026-11-10] [] []}")
	before := a.Queries()
	equal(t, "after that", fmt.Sprint(*a.collect(query)), "{[] [2026-11-10] []}")
	equal(t, "queries for a day that is whole", a.Queries()-before, 1)
	a.setNow(date(90))
	sameUsage(t, a.read(query).Usage, dayOfProducts)
}

// Days without a product must not pass for days on which it cost nothing.
func TestAProductThatBeginsToBeKnownIsNoChange(t *testing.T) {
	a := newAccount(t, date(1).Add(dayLength))
	a.Limit(func(s *standin.Settings) { s.NotOlderThan = 35 * dayLength })
	a.Limit(func(s *standin.Settings) { s.NotOlderThan = time.Hour }, standin.D1Rows)
	for day := -30; day <= 34; day++ {
		a.use(standin.D1Rows, date(day), nil, values{"rowsWritten": 10e6})
	}
	a.use(standin.QueueActions, date(5), nil, values{"billableOperations": 2e6})
	query := Query{Since: date(1), Until: date(31), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	a.collect(Query{HistoryPath: query.HistoryPath})

	a.setNow(date(35).Add(time.Hour))
	a.Limit(func(s *standin.Settings) { s.NotOlderThan = 20 * dayLength }, standin.D1Rows)
	report := a.read(query)
	equal(t, "D1 rows, from the 16th", report.Usage.D1RowsWritten, 150e6)
	near(t, "the change, which is the Queue's", report.Previous.ChangeUSD, 0.4)
	equal(t, "left out of it", report.Previous.Without, "D1 rows")
	equal(t, "findings", codesOf(report), "")

	a.Limit(func(s *standin.Settings) { s.NotOlderThan = 3 * dayLength }, standin.D1Rows)
	near(t, "the forecast, from two days of four", a.read(Query{Since: date(31)}).Forecast.TotalUSD, 5+310-50)
}

func TestAJumpInAProductIsFound(t *testing.T) {
	a := newAccount(t, date(16))
	a.use(standin.WorkersKVActions, date(15), labels{"actionType": "write"}, values{"requests": 2e6})
	report := a.read(Query{Since: date(10)})
	equal(t, "findings", codesOf(report), finding.UsageJump.Code)
	equal(t, "it names the meter", strings.Contains(fmt.Sprint(report.Findings), "Workers KV writes"), true)
}

func TestPreviewsAreApartFromProduction(t *testing.T) {
	a := newAccount(t, date(12))
	a.add("lobby", date(10), time.Hour, standin.Ticking)
	for preview, hours := range map[string]time.Duration{"pr-1": 2, "pr-2": 4} {
		a.AddRoom(standin.Room{Preview: preview, Name: "lobby", Start: date(10), Length: hours * time.Hour, Activity: standin.Leaking})
	}
	a.use(standin.Periodic, date(10), labels{"namespaceId": "deleted"}, values{"rowsWritten": 1})
	query := Query{Since: date(10), Until: date(11), HistoryPath: filepath.Join(t.TempDir(), "history.db")}
	a.collect(query)
	// The second account lists no namespace, so only the history can tell.
	for _, report := range []*Report{a.read(Query{Since: date(10), Until: date(11)}), newAccount(t, date(90)).read(query)} {
		d := report.Deployments
		near(t, "production's time", d.Production.Usage.AwakeSeconds, 3600)
		near(t, "the previews' time", d.Previews.Usage.AwakeSeconds, 6*3600)
		near(t, "the parts", d.Production.CostUSD+d.Previews.CostUSD+d.Unknown.CostUSD, report.CostUSD)
		equal(t, "rooms of a deleted namespace", d.Unknown.Rooms, 1)
		equal(t, "the dearest", d.ByPreview[0].Preview+" "+report.Rooms[0].Preview, "pr-2 pr-2")
		equal(t, "the dearest class is the previews'", report.ByClass[0].Previews && report.ByClass[0].Rooms == 2, true)
		equal(t, "its finding names it", strings.HasPrefix(report.Findings[0].Message, "lobby in the preview pr-2 "), true)
	}
}
