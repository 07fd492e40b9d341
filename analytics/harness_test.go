package analytics

import (
	"math"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare"
	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
)

// date is midnight on a day of November 2026, which has 30. Other numbers reach the months around it.
func date(day int) time.Time { return time.Date(2026, time.November, day, 0, 0, 0, 0, time.UTC) }

// account is a stand-in on a clock that only waits and the test move.
type account struct {
	*cloudflaretest.Server
	t    testing.TB
	unix atomic.Int64
}

func newAccount(t testing.TB, now time.Time) *account {
	a := &account{Server: cloudflaretest.New(t), t: t}
	a.setNow(now)
	a.SetClock(a.now)
	return a
}

func (a *account) now() time.Time     { return time.Unix(a.unix.Load(), 0).UTC() }
func (a *account) setNow(t time.Time) { a.unix.Store(t.Unix()) }

func (a *account) client() *cloudflare.Client {
	client := cloudflare.New(a.URL, cloudflaretest.Token, cloudflaretest.AccountID)
	client.Now = a.now
	client.Pace = func(length time.Duration) time.Duration {
		a.setNow(a.now().Add(length))
		return 0
	}
	return client
}

func (a *account) add(name string, start time.Time, length time.Duration, activity cloudflaretest.Activity) {
	a.AddRoom(cloudflaretest.Room{Name: name, Start: start, Length: length, Activity: activity})
}

func (a *account) try(query Query) (*Report, error) {
	query.Now = a.now()
	return read(a.t.Context(), a.client(), query)
}

func (a *account) read(query Query) *Report {
	a.t.Helper()
	report, err := a.try(query)
	if err != nil {
		a.t.Fatal(err)
	}
	return report
}

func (a *account) collect(query Query) *Collected {
	a.t.Helper()
	query.Now = a.now()
	collected, err := collect(a.t.Context(), a.client(), query)
	if err != nil {
		a.t.Fatal(err)
	}
	return collected
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func near(t testing.TB, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-6*math.Abs(want)) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}

func hasGap(t testing.TB, gaps []string, text string) {
	t.Helper()
	if !slices.ContainsFunc(gaps, func(gap string) bool { return strings.Contains(gap, text) }) {
		t.Errorf("no gap has %q: %q", text, gaps)
	}
}

func failsWith(t testing.TB, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("error = %v, want one with %q", err, text)
	}
}

func codesOf(report *Report) string {
	var codes []string
	for _, finding := range report.Findings {
		codes = append(codes, finding.Code)
	}
	return strings.Join(codes, " ")
}
