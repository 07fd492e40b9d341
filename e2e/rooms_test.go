package e2e

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

const hostileRoom = "=1+1<script>\x1b[2J\r\nBcc: x@example.com"

// accountWithRooms has, from start, a leaking room and five matches of the Worker game, and a room of another Worker.
func accountWithRooms(t *testing.T, start time.Time) *cloudflaretest.Server {
	account := cloudflaretest.New(t)
	account.Limit(func(s *cloudflaretest.Settings) { s.NotOlderThan = 100 * 24 * time.Hour })
	account.AddRoom(cloudflaretest.Room{Name: hostileRoom, Start: start, Length: 4 * time.Hour, Activity: cloudflaretest.Leaking})
	for i := range 5 {
		account.AddRoom(cloudflaretest.Room{Name: fmt.Sprint("match-", i), Start: start, Length: 30 * time.Minute, Activity: cloudflaretest.Ticking})
	}
	account.AddRoom(cloudflaretest.Room{Worker: "chat", Class: "Chat", Name: "general", Start: start, Length: time.Hour, Activity: cloudflaretest.Ticking})
	return account
}

func hoursAgo(hours time.Duration) time.Time {
	return time.Now().UTC().Truncate(time.Hour).Add(-hours * time.Hour)
}

// roomsJSON is what tickflare-rooms prints.
type roomsJSON struct {
	Since            time.Time
	Rooms            int
	AwakeHours, Cost float64
	Top              []struct {
		Class, Room, ObjectID, NamespaceID, Flags                                                string
		AwakeSeconds, Cost, RowsWritten, MostConnections, AwakeAloneSeconds, LongestAloneSeconds float64
	}
}

func (o *outcome) rooms() (report roomsJSON) {
	o.t.Helper()
	if err := json.Unmarshal(o.exits(0).stdout.Bytes(), &report); err != nil {
		o.t.Fatal(err)
	}
	return report
}

func csvRecords(t *testing.T, text string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(text)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	return records
}

func TestRoomsReportKeepsTickflaresInterface(t *testing.T) {
	u := newUser(t, accountWithRooms(t, hoursAgo(8)).Env()...)
	printed := u.run("rooms-report --worker game --top 2 --json")
	report := printed.rooms()
	equal(t, "rooms", report.Rooms, 6)
	between(t, "hours since", time.Since(report.Since).Hours(), 24, 24.2)
	between(t, "awakeHours", report.AwakeHours, 6.499, 6.501)
	if len(report.Top) != 2 || printed.stderr.Len() == 0 {
		t.Fatalf("want two rooms, and progress: %+v", report)
	}
	leak, match := report.Top[0], report.Top[1]
	equal(t, "room", leak.Room, hostileRoom)
	equal(t, "objectId", leak.ObjectID, cloudflaretest.Room{Name: hostileRoom}.ObjectID())
	between(t, "longestAloneSeconds", leak.LongestAloneSeconds, 14399, 14401)
	between(t, "cost of all rooms", report.Cost-leak.Cost-5*match.Cost, -1e-9, 1e-9)
	equal(t, "the leak is flagged", leak.Flags != "", true)
	equal(t, "mostConnections", match.MostConnections, 8)

	equal(t, "rooms of the account", u.run("rooms-report --json").rooms().Rooms, 7)
	chat := cloudflaretest.Room{Worker: "chat", Class: "Chat"}.NamespaceID()
	equal(t, "rooms of a namespace", u.run("rooms-report --json --namespace", chat).rooms().Rooms, 1)
	equal(t, "rooms before they began", u.run("rooms-report --json --since 2d --until 12h").rooms().Rooms, 0)
	equal(t, "flags of an expected room", u.run("rooms-report --json --expected", leak.ObjectID).rooms().Top[0].Flags, "")
}

func TestRoomsReportInEachFormat(t *testing.T) {
	u := newUser(t, accountWithRooms(t, hoursAgo(8)).Env()...)
	table := u.run("rooms-report --worker game").exits(0).says("Findings", "By meter", "By class", "By day", "part of the account", "match-4")
	if strings.ContainsAny(table.stdout.String()+table.stderr.String(), "\x1b\r") {
		t.Error("a room's name reached the terminal as control characters")
	}
	u.run("rooms-report --format markdown").exits(0).says("## Findings", `\<script\>`)
	u.run("rooms-report --format focus").exits(0).says("BilledCost", cloudflaretest.AccountID, "GB-Seconds")
	rooms := csvRecords(t, u.run("rooms-report --format csv --top 1").exits(0).stdout.String())
	equal(t, "CSV lines", len(rooms), 8)
	equal(t, "the name starts as text", rooms[1][1][:5], "'=1+1")

	equal(t, "standard output with --out", u.run("rooms-report --out out/rooms.html").exits(0).stdout.String(), "")
	page, err := os.ReadFile(filepath.Join(u.dir, "out", "rooms.html"))
	if err != nil || !strings.Contains(string(page), "<svg") || strings.Contains(string(page), "<script") {
		t.Errorf("want charts and no script: %v\n%.500s", err, page)
	}
}

func TestRoomsReportCoversOtherProductsAndPreviews(t *testing.T) {
	t.Parallel()
	account := accountWithRooms(t, hoursAgo(8))
	account.AddRoom(cloudflaretest.Room{
		Preview: "pr-7", Name: "lobby", Start: hoursAgo(8), Length: 2 * time.Hour, Activity: cloudflaretest.Leaking,
	})
	account.Add(cloudflaretest.D1Rows, cloudflaretest.Row{Time: hoursAgo(8), Values: map[string]float64{"rowsWritten": 62e6}})
	account.DropDataset(cloudflaretest.QueueActions)
	u := newUser(t, account.Env()...)
	u.run("rooms-report --format markdown").exits(0).says(
		"D1 rows written", "17.00", "Production and previews", "Logs are not read", "Queue operations: not known")
	u.run("rooms-report --format markdown --worker game").exits(0).says(
		"Other products, for the whole account", "With all of them it would be")
	u.run("rooms-report --format csv").exits(0).says(",pr-7", "--format focus lists them", "Not priced: logs")

	billed := map[string]string{}
	rows := csvRecords(t, u.run("rooms-report --format focus --worker game").exits(0).stdout.String())
	for _, row := range rows[1:] {
		cell := func(column string) string { return row[slices.Index(rows[0], column)] }
		billed[cell("SkuId")] = fmt.Sprintln(cell("BilledCost"), cell("x_WholeAccount"), cell("x_PreviewsListCost"))
	}
	equal(t, "D1", billed["d1RowsWritten"], "12.0 true 0.0\n")
	equal(t, "duration", billed["duration"][:len("0.0 false 0.0115")], "0.0 false 0.0115")
}

func TestRoomsReportRemembersWhatCloudflareForgets(t *testing.T) {
	account := accountWithRooms(t, hoursAgo(72))
	u := newUser(t, account.Env()...)
	u.run("rooms-report --collect --since 5d").exits(0).says("Added", filepath.Join(".roomscope", "history.db"))
	u.run("rooms-report --collect --since 5d").exits(0)
	account.Limit(func(s *cloudflaretest.Settings) { s.NotOlderThan = 24 * time.Hour })
	report := u.run("rooms-report --since 5d --json").rooms()
	equal(t, "rooms", report.Rooms, 7)
	between(t, "awakeHours", report.AwakeHours, 7.499, 7.501)
}

func TestRoomsReportOnARunNeedsNoAccount(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	run := u.run("rates --players 2 --duration 2s --json --out run").saved()
	report := u.run("rooms-report --run run --json").rooms()
	if report.Rooms != len(run.Results) || report.Cost <= 0 {
		t.Errorf("want a room for each result, and its cost: %+v", report)
	}
	u.run("rooms-report --run run").exits(0).says("metered locally")
}

func TestRoomsReportRefusesBadInputByName(t *testing.T) {
	u := newUser(t, cloudflaretest.New(t).Env()...)
	for flags, want := range map[string]string{
		"--month last --since 7d":           "--since does not go with --month",
		"--run x --worker game":             "--worker does not go with --run",
		"--collect --mail-to a@example.com": "--mail-to does not go with --collect",
		"--json --format csv":               "--json does not go with --format csv",
		"--format htm":                      `did you mean "html"`,
		"--since 7":                         `--since "7" is not a time`,
		"--since 1h --until 2h":             "not before --until",
		"--month 2999-01":                   "has not begun",
		"--worker=":                         "--worker is empty",
		"--resend":                          "--resend needs --mail-to",
		"--mail-to nobody":                  "not a mail address",
		"--mail-to a@example.com":           "SMTP_URL is not set",
	} {
		u.run("rooms-report " + flags).exits(2).says(want)
	}
	u.env = append(u.env, "CLOUDFLARE_API_TOKEN=")
	u.run("rooms-report").exits(2).says("CLOUDFLARE_API_TOKEN")
}
