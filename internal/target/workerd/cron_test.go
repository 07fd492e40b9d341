package workerd

import (
	"math"
	"testing"
	"time"
)

func TestCronSchedules(t *testing.T) {
	friday := time.Date(2027, time.January, 1, 10, 15, 0, 0, time.UTC)
	for schedule, want := range map[string]struct {
		next    string
		perYear float64
	}{
		"* * * * *":        {"Fri Jan 1 10:16", 365 * 1440},
		"*/15 * * * *":     {"Fri Jan 1 10:30", 365 * 96},
		"0 0 * * *":        {"Sat Jan 2 00:00", 365},
		"0 17 * * 1":       {"Sun Jan 3 17:00", 52},
		"10 7 * * mon-fri": {"Mon Jan 4 07:10", 261},
		"0 18 * * 6L":      {"Fri Jan 29 18:00", 12},
		"59 23 LW * *":     {"Fri Jan 29 23:59", 12},
		"0 0 2 6 sun":      {"Wed Jun 2 00:00", 5},
		"0 0 31 * *":       {"Sun Jan 31 00:00", 7},
		"0 0 30 2,3 *":     {"Tue Mar 30 00:00", 1},
		"0 0 * * 2#2":      {"Mon Jan 11 00:00", 12},
		"0 0 * * 1-7/3":    {"Sat Jan 2 00:00", 156},
		"0 0 31 2 *":       {"", 0},
	} {
		cron, err := ParseCron("game", schedule)
		if err != nil {
			t.Fatalf("%s: %v", schedule, err)
		}
		next := ""
		if due, ok := cron.Next(friday); ok {
			next = due.UTC().Format("Mon Jan 2 15:04")
		}
		if perYear := math.Round(365 * cron.PerDay()); next != want.next || perYear != want.perYear {
			t.Errorf("%s: next at %q and %v a year, want %+v", schedule, next, perYear, want)
		}
	}
	for _, schedule := range []string{
		"", "0 0 * * fri-mon", "* * * * * *", "60 * * * *", "0 0 * * 0", "*/0 * * * *", "0 0 * * 8", "0 22-2 * * *",
	} {
		cron, err := ParseCron("game", schedule)
		if _, due := cron.Next(friday); err == nil || due {
			t.Errorf("%q was accepted", schedule)
		}
	}
}
