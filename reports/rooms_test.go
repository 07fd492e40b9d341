package reports

import (
	"encoding/csv"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
	goldmarkhtml "github.com/yuin/goldmark/renderer/html"
	"golang.org/x/net/html"

	"github.com/roomscope/roomscope/analytics"
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

var hostileNames = []string{
	`</text></svg><script>alert(1)</script>`, `"><img src=x onerror=alert(1)>`, `=HYPERLINK("x")`, " +1", "-2", "@all", "a;=1+1",
	"[a](x) ![b](y) `c` **d** ~~e~~ &amp;", `a | b \| c`, "https://x.example www.x.example a@x.example", "# title", "1. one",
	"a\r\nBcc: x@x.example", "\x1b[2J\x1b]0;x\a\u202e", "::error::x", "##[error]x",
}

// november is a month with a missing day and a partial one, in which the named rooms have findings.
func november(flagged ...string) *analytics.Report {
	prices, since := estimator.ListPrices(), time.Date(2026, 11, 1, 0, 0, 0, 0, time.UTC)
	r := &analytics.Report{
		Since: since, Until: since.AddDate(0, 1, 0), Source: estimator.SourceCloudflare, Scope: "the Worker arena", PricesAsOf: prices.AsOf,
		Gaps: []string{"1 November is past retention."}, RoomCount: 40,
		NotPriced: []string{"logs and traces"},
		Previous:  &analytics.Previous{Month: "2026-10", TotalUSD: 30, ChangeUSD: 12.5},
		Forecast:  &analytics.Forecast{Month: "2026-12", KnownDays: 9, UnroundedUSD: 51.2, TotalUSD: 55},
	}
	for i := range r.RoomCount {
		usage := estimator.Usage{AwakeSeconds: 2.5e6, Requests: 9e4, MessagesIn: 4e7, RowsWritten: 8e5, RowsRead: 7.2e9}.Times(1 / float64(i+1))
		room := analytics.Room{
			Class: "MatchRoom", Name: fmt.Sprint("match-", i), ObjectID: fmt.Sprintf("%064x", i), Usage: usage,
			AwakeSeconds: usage.AwakeSeconds, RowsWritten: usage.RowsWritten, CostUSD: prices.ListCost(usage),
		}
		if i < len(flagged) {
			room.Name, room.Flags = flagged[i], []string{"awake with nobody connected"}
			room.AwakeAloneSeconds, room.MostConnections = new(147600.0), new(8)
			r.Findings = append(r.Findings, runs.Finding{Code: fmt.Sprint("kind-", i), Message: room.Name + " was awake for 41 h with nobody connected."})
		}
		r.Rooms, r.Usage = append(r.Rooms, room), r.Usage.Plus(usage)
	}
	r.CostUSD, r.AwakeHours, r.ByMeter, r.Bill = prices.ListCost(r.Usage), r.Usage.AwakeSeconds/3600, prices.Charges(r.Usage), prices.Bill(r.Usage)
	r.ByClass = []analytics.ClassTotal{{Class: "MatchRoom", Worker: "arena", Rooms: r.RoomCount, Usage: r.Usage, CostUSD: r.CostUSD}}
	r.ByDay = []analytics.DayTotal{{Date: "2026-11-01"}}
	for day := 2; day <= 30; day++ {
		usage := r.Usage.Times(float64(day) / 464)
		r.ByDay = append(r.ByDay, analytics.DayTotal{Date: fmt.Sprintf("2026-11-%02d", day), Usage: &usage, CostUSD: new(prices.ListCost(usage)), Partial: day == 2})
	}
	return r
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var out strings.Builder
	if err := write(&out); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestRoomsAsTextIsInOrderAndFits(t *testing.T) {
	r := november(append(slices.Clone(hostileNames), strings.Repeat("部屋", 300))...)
	text := written(t, Rooms(r, 20).WriteText)
	for line := range strings.SplitSeq(text, "\n") {
		if ansi.StringWidth(line) > textWidth || line != format.Text(line) {
			t.Errorf("too wide, or not plain text: %q", line)
		}
	}
	rest := oneLine(text)
	for _, want := range []string{
		"November 2026: " + format.USD(r.Bill.TotalUSD) + " estimated, up $12.50 from October (part of the account, incomplete data)", "in UTC",
		"Findings", "By meter", "By class", "By day", "2026-11-01 – – – – – – no data", "partial", "an estimate for part of the account",
		"past retention", "December 2026 is $55.00", "└ awake with nobody connected", "match-19", "20 of 40 rooms",
	} {
		var found bool
		if _, rest, found = strings.Cut(rest, want); !found {
			t.Fatalf("no %q at its place in:\n%s", want, text)
		}
	}
}

func TestOtherProductsAndPreviewsSayWhoseTheyAre(t *testing.T) {
	r := november()
	used := estimator.ListPrices().Bill(estimator.Usage{D1RowsWritten: 62e6})
	r.OtherProducts = &analytics.OtherProducts{Lines: used.Lines, CostUSD: 62, AddedUSD: 12, TotalUSD: 412}
	preview := analytics.DeploymentTotal{Worker: "arena", Preview: "pr-7\x1b[2J", Rooms: 1, CostUSD: 3}
	r.Deployments = &analytics.Deployments{
		Production: analytics.DeploymentTotal{Rooms: 39, CostUSD: 9}, Previews: preview,
		ByPreview: []analytics.DeploymentTotal{preview},
	}
	r.Rooms[0].Preview = preview.Preview
	r.Logs = &analytics.LogsGuess{Events: 75e6, Bytes: 1000, AddedUSD: 7}
	r.ByDay[1].NotCollected = "R2 storage"
	r.Previous.Without = r.ByDay[1].NotCollected
	mail, err := Rooms(r, 5).Mail()
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(mail.Text, "not all collected") {
		t.Errorf("the day that lacks a product is not marked in:\n%s", mail.Text)
	}
	for _, document := range []string{mail.Text, mail.HTML} {
		for _, want := range []string{
			"up $12.50 from October apart from R2 storage, and $12.00 more for the account",
			"Rooms in 1 preview cost $3.00 of that, and those in production $9.00", "Preview pr-7", "match-0 (preview",
			"Other products, for the whole account", "D1 rows written", "With all of them it would be $412.00",
			"Not priced: logs and traces", "75,000,000 here, which at an assumed 1,000 bytes each would add $7.00",
		} {
			if !strings.Contains(oneLine(document), want) || strings.Contains(document, "\x1b") {
				t.Errorf("want %q, and no control character, in:\n%s", want, mail.Text)
			}
		}
	}
}

func TestAPeriodWithoutDataIsNotShownAsFree(t *testing.T) {
	r := &analytics.Report{Gaps: []string{"All of it is past retention."}, Bill: estimator.ListPrices().Bill(estimator.Usage{})}
	if text := written(t, Rooms(r, 30).WriteText); strings.Contains(text, "$") || !strings.Contains(text, "no data") {
		t.Errorf("want no figure in:\n%s", text)
	}
}

func TestNamesStayTextInMarkup(t *testing.T) {
	page := Rooms(november(hostileNames...), 30)
	mail, err := page.Mail()
	if err != nil {
		t.Fatal(err)
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.GFM), goldmark.WithRendererOptions(goldmarkhtml.WithUnsafe()))
	for name, document := range map[string]string{
		"html": written(t, page.WriteHTML), "mail": mail.HTML,
		"markdown": written(t, func(w io.Writer) error { return markdown.Convert([]byte(written(t, page.WriteMarkdown)), w) }),
	} {
		t.Run(name, func(t *testing.T) {
			texts := textsOfInertHTML(t, document, mail.Images)
			for _, hostile := range hostileNames {
				for _, want := range []string{hostile, hostile + " was awake for 41 h with nobody connected."} {
					if !slices.Contains(texts, oneLine(format.Text(want))) {
						t.Errorf("%q is not there as text", want)
					}
				}
			}
		})
	}
}

// textsOfInertHTML fails on anything that runs, links or is fetched.
func textsOfInertHTML(t *testing.T, document string, images map[string][]byte) (texts []string) {
	t.Helper()
	root, err := html.Parse(strings.NewReader(document))
	if err != nil {
		t.Fatal(err)
	}
	for node := range root.Descendants() {
		if node.Type == html.TextNode {
			texts = append(texts, oneLine(node.Data))
		} else if slices.Contains([]string{"script", "a", "link", "ol", "code", "strong", "del"}, node.Data) {
			t.Errorf("has a <%s>", node.Data)
		}
		for _, attribute := range node.Attr {
			if strings.HasPrefix(attribute.Key, "on") || attribute.Key == "src" && images[strings.TrimPrefix(attribute.Val, "cid:")] == nil {
				t.Errorf("has %s=%q", attribute.Key, attribute.Val)
			}
		}
	}
	return texts
}

func records(t *testing.T, write func(io.Writer) error) (rows []map[string]string) {
	t.Helper()
	all, err := csv.NewReader(strings.NewReader(written(t, write))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	for _, record := range all[1:] {
		row := map[string]string{}
		for i, name := range all[0] {
			row[name] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

func number(t *testing.T, text string) float64 {
	t.Helper()
	value, err := strconv.ParseFloat(text, 64)
	if err != nil {
		t.Fatal(err)
	}
	return value
}

func TestCSVHasEveryRoomAndNoFormula(t *testing.T) {
	r := november("=1+1", " +1", "-2", "@all", "\t=1", "a;=1", "a,\"b\"\n", "a-b")
	r.Rooms[len(r.Rooms)-1].RequestsOnly = true
	rows := records(t, func(w io.Writer) error { return WriteRoomsCSV(w, r) })
	if len(rows) != r.RoomCount {
		t.Fatalf("%d rows for %d rooms", len(rows), r.RoomCount)
	}
	for i, want := range []string{"'=1+1", "' +1", "'-2", "'@all", "' =1", "a;'=1", `a,"b" `, "a-b"} {
		if rows[i]["room"] != want || number(t, rows[i]["cost"]) != r.Rooms[i].CostUSD || rows[i]["awakeAloneSeconds"] != "147600" {
			t.Errorf("want room %q and its figures in %q", want, rows[i])
		}
	}
	if last := rows[len(rows)-1]; last["awakeAloneSeconds"] != "" || last["mostConnections"] != "" || last["awakeSeconds"]+last["rowsRead"] != "" {
		t.Errorf("what is not known has a figure: %q", last)
	}
}

func TestFOCUSAddsUpToTheBill(t *testing.T) {
	r := november()
	r.Bill = estimator.ListPrices().Bill(r.Usage.Plus(estimator.Usage{StoredGB: 9, KVReadUnits: 1, KVDeletes: 1, WorkerCPUMs: 1}))
	var billed float64
	for _, row := range records(t, func(w io.Writer) error { return WriteRoomsFOCUS(w, r, "account") }) {
		for column, value := range row {
			if value == "" && column != "ChargeClass" && row["ChargeCategory"] == "Usage" {
				t.Errorf("%s is null for %s", column, row["SkuId"])
			}
		}
		if product := number(t, row["ListUnitPrice"]) * number(t, row["PricingQuantity"]); math.Abs(product-number(t, row["ListCost"])) > 1e-9 {
			t.Errorf("price times quantity is %v in %q", product, row)
		}
		if row["BillingPeriodEnd"] != "2026-12-01T00:00:00Z" || row["ChargePeriodEnd"] != "2026-12-01T00:00:00Z" || row["ChargePeriodStart"] != "2026-11-01T00:00:00Z" {
			t.Errorf("wrong period in %q", row)
		}
		if row["SkuMeter"] == "" {
			t.Errorf("no SkuMeter in %q", row)
		}
		cpu := r.Usage.WorkerCPUMs + 1
		isSeconds := row["PricingUnit"] == "Seconds" && math.Abs(number(t, row["ConsumedQuantity"])-cpu/1000) < 1e-9
		if isSeconds != (row["SkuId"] == string(estimator.MeterWorkerCPU)) {
			t.Errorf("%v ms of CPU, and %q", cpu, row)
		}
		billed += number(t, row["BilledCost"])
	}
	if math.Abs(billed-r.Bill.TotalUSD) > 1e-9 {
		t.Errorf("billed %v, want %v", billed, r.Bill.TotalUSD)
	}
}
