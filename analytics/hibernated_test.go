package analytics

import (
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

func TestARoomWhoseSocketsCountAsNoneIsAloneOnlyOnceItIsSilent(t *testing.T) {
	a := newAccount(t, date(12))
	a.HideHibernatedSockets()
	a.add("arena", date(10), 3*time.Hour, cloudflaretest.Ticking)
	query := Query{Since: date(10), Until: date(11)}
	report := a.read(query)
	equal(t, "findings", codesOf(report), "")
	equal(t, "seconds alone", *report.Rooms[0].AwakeAloneSeconds, 0)

	a.add("arena", date(10).Add(3*time.Hour), 2*time.Hour, cloudflaretest.Leaking)
	report = a.read(query)
	equal(t, "findings", codesOf(report), "awake-alone")
	equal(t, "seconds alone", *report.Rooms[0].AwakeAloneSeconds, 7200)
}
