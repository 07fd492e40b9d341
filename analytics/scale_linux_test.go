package analytics

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"strconv"
	"testing"
	"time"

	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

const (
	mostQueries = 150
	mostMB      = 300
	// readerVariable makes the test binary a reader, so that its memory is measured apart from the stand-in's.
	readerVariable = "ROOMSCOPE_TEST_READER"
)

var afterTheMonth = date(31).Add(time.Hour)

// busyMonth has half-hour rooms that each leak for 15 minutes, which is the dearest to read. Pages are a tenth of the rooms.
func busyMonth(t testing.TB, rooms int) *account {
	a := newAccount(t, afterTheMonth)
	a.Limit(func(s *standin.Settings) { s.MaxPageSize = rooms / 10 })
	for i := range rooms {
		start := date(1).Add((30*dayLength - time.Hour) / time.Duration(rooms) * time.Duration(i)).Truncate(spanLength)
		a.add(fmt.Sprint("match-", i), start, 30*time.Minute, standin.Ticking)
		a.add(fmt.Sprint("match-", i), start.Add(30*time.Minute), 15*time.Minute, standin.Leaking)
	}
	return a
}

func TestABusyMonthTakesFewQueries(t *testing.T) {
	const rooms = 1000
	a := busyMonth(t, rooms)
	report := a.read(Query{Since: date(1), Until: date(31)})
	equal(t, "rooms", report.RoomCount, rooms)
	near(t, "hours", report.AwakeHours, rooms*0.75)
	for _, room := range report.Rooms {
		near(t, "longest stretch alone", *room.LongestAloneSeconds, 900)
	}
	equal(t, "findings", len(report.Findings), namedRooms+1)
	if a.Queries() > mostQueries {
		t.Errorf("took %d queries", a.Queries())
	}
}

func BenchmarkBusyMonth(b *testing.B) {
	const rooms = 100_000
	if os.Getenv(readerVariable) != "" {
		report, err := Read(b.Context(), Query{Since: date(1), Until: date(31), Now: afterTheMonth})
		if err != nil {
			b.Fatal(err)
		}
		equal(b, "rooms", report.RoomCount, rooms)
		near(b, "hours", report.AwakeHours, rooms*0.75)
		// A child's rusage would start from its parent's peak.
		status, err := os.ReadFile("/proc/self/status")
		equal(b, "error", err, nil)
		fmt.Printf("%s", status)
		return
	}
	a := busyMonth(b, rooms)
	for b.Loop() {
		a.setNow(a.now().Add(5 * time.Minute))
		before := a.Queries()
		reader := exec.CommandContext(b.Context(), os.Args[0], "-test.run=^$", "-test.bench=BusyMonth", "-test.benchtime=1x")
		reader.Env = append(a.Env(), readerVariable+"=1")
		output, err := reader.CombinedOutput()
		peak := regexp.MustCompile(`VmHWM:\s*(\d+)`).FindSubmatch(output)
		if err != nil || peak == nil {
			b.Fatalf("%v: %s", err, output)
		}
		kilobytes, _ := strconv.ParseFloat(string(peak[1]), 64)
		queries, megabytes := a.Queries()-before, kilobytes*1024/1e6
		b.ReportMetric(float64(queries), "queries")
		b.ReportMetric(megabytes, "peak-MB")
		if queries > mostQueries || megabytes > mostMB {
			b.Errorf("took %d queries and %.0f MB", queries, megabytes)
		}
	}
}
