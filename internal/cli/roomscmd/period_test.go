package roomscmd

import (
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

func settled(t *testing.T, o options, now string) *options {
	t.Helper()
	moment, _ := parseDate(now)
	if err := o.settlePeriod(moment); err != nil {
		t.Fatal(err)
	}
	return &o
}

func TestPeriods(t *testing.T) {
	for want, o := range map[string]options{
		"2027-03-30 12:00:00 2027-03-31 12:00:00": {},
		"2027-02-01 00:00:00 2027-03-01 00:00:00": {month: "last"},
		"2026-12-01 00:00:00 2027-01-01 00:00:00": {month: "2026-12"},
		"2027-03-24 12:00:00 2027-03-31 11:30:00": {since: "7d", until: "30m"},
		"2027-03-01 00:00:00 2027-03-02 00:00:00": {until: "2027-03-02"},
		"2027-03-01 10:00:00 2027-03-31 12:00:00": {since: "2027-03-01T12:00:00+02:00"},
		"0001-01-01 00:00:00 2027-03-31 12:00:00": {collect: true},
	} {
		q := settled(t, o, "2027-03-31T12:00").query
		if got := q.Since.Format(time.DateTime) + " " + q.Until.Format(time.DateTime); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestWhichReportsCountAsTheSameMail(t *testing.T) {
	for _, c := range []struct {
		flags         options
		first, second string
		same          bool
	}{
		{options{month: "last"}, "2027-03-01T06:00", "2027-03-20T09:00", true},
		{options{month: "last"}, "2027-03-31T06:00", "2027-04-01T06:00", false},
		{options{month: "2027-03"}, "2027-03-31T06:00", "2027-04-01T06:00", false},
		{options{since: "7d"}, "2027-03-01T06:00", "2027-03-01T06:10", true},
		{options{since: "7d"}, "2027-03-01T06:00", "2027-03-02T06:00", false},
		{options{since: "1h"}, "2027-03-01T06:00", "2027-03-01T07:00", false},
	} {
		first := settled(t, c.flags, c.first).sendKey(nil)
		second := settled(t, c.flags, c.second).sendKey(nil)
		if (first == second) != c.same {
			t.Errorf("%q and %q: want same to be %v", first, second, c.same)
		}
	}
	o := settled(t, options{month: "last"}, "2027-03-01")
	account := o.sendKey(nil)
	o.query.Worker = "arena"
	if o.sendKey(nil) == account {
		t.Error("a Worker's report counts as the account's")
	}
}

func TestAnotherAccountsReportIsAnotherMail(t *testing.T) {
	o := settled(t, options{month: "last"}, "2027-03-01")
	cloudflaretest.New(t).Setenv(t)
	first := o.sendKey(nil)
	t.Setenv("CLOUDFLARE_ACCOUNT_ID", "another")
	if second := o.sendKey(nil); second == first || strings.Contains(first, cloudflaretest.AccountID) {
		t.Errorf("%q and %q: want them to differ, and to hide the account's id", first, second)
	}
}
