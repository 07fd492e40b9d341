package analytics

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roomscope/roomscope/estimator"
)

// The samples were written by the first release: its history of 10 and 11 November, and its report from that history.
const (
	firstHistory = "testdata/0b6ce6f-history.db"
	firstReport  = "testdata/0b6ce6f-report.json"
)

func contents(t *testing.T, path string) []byte {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func queryOfFirstHistory(t *testing.T) Query {
	path := filepath.Join(t.TempDir(), "history.db")
	if err := os.WriteFile(path, contents(t, firstHistory), 0o600); err != nil {
		t.Fatal(err)
	}
	return Query{Since: date(10), Until: date(12), HistoryPath: path}
}

// hasFirstRooms checks every figure of every room, and of every class, against the first release's.
func hasFirstRooms(t *testing.T, report *Report) (first Report) {
	t.Helper()
	if err := json.Unmarshal(contents(t, firstReport), &first); err != nil {
		t.Fatal(err)
	}
	approximately := cmpopts.EquateApprox(1e-9, 0)
	equal(t, "rooms", len(report.Rooms), 2)
	equal(t, "difference in rooms", cmp.Diff(first.Rooms, report.Rooms, approximately), "")
	equal(t, "difference in classes", cmp.Diff(first.ByClass, report.ByClass, approximately), "")
	near(t, "cost", report.CostUSD, first.CostUSD)
	return first
}

func TestTheFirstReleasesHistoryOpensWhole(t *testing.T) {
	query := queryOfFirstHistory(t)
	report := newAccount(t, date(90)).read(query)
	first := hasFirstRooms(t, report)
	sameUsage(t, report.Usage, first.Usage)
	equal(t, "difference in the bill", cmp.Diff(first.Bill, report.Bill, cmpopts.EquateApprox(1e-9, 0)), "")
	equal(t, "the file is unchanged", bytes.Equal(contents(t, query.HistoryPath), contents(t, firstHistory)), true)

	hasGap(t, report.Gaps, "D1, Workers KV, R2 and Queues: not known for 2026-11-10 to 2026-11-11, and left out: "+
		"that was not collected")
	equal(t, "other products", report.OtherProducts, nil)
	equal(t, "D1 is shown as zero", hasMeter(report, estimator.MeterD1RowsRead), false)
	equal(t, "not collected", report.ByDay[0].NotCollected, "D1, Workers KV, R2 and Queues")
}

func TestTheFirstReleasesDaysGetTheProductsThatCloudflareStillHas(t *testing.T) {
	query := queryOfFirstHistory(t)
	a := newAccount(t, date(20))
	a.useProducts(date(10))
	a.useProducts(date(11))
	check := func() {
		t.Helper()
		report := a.read(query)
		sameUsage(t, report.Usage, hasFirstRooms(t, report).Usage.Plus(dayOfProducts.Times(2)))
		equal(t, "gaps", fmt.Sprint(report.Gaps), "[]")
	}
	check()
	equal(t, "collected", fmt.Sprint(*a.collect(query)), "{[2026-11-10 2026-11-11] [] []}")
	a.setNow(date(90))
	check()
}
