package workerd

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/hashicorp/cronexpr"
)

// Cron is one of a Worker's cron triggers. Nothing in this package fires it by itself.
type Cron struct {
	Worker string
	// Schedule is as the config has it, which is also what the handler is given.
	Schedule string
	// times is nil for a schedule that cannot be read.
	times *cronexpr.Expression
}

var cronRange = regexp.MustCompile(`(\w+)-(\w+)`)

// weekdayNumber matches a day of the week, and neither a step nor the 2 of "the second Monday".
var weekdayNumber = regexp.MustCompile(`(^|[,-])\d+`)

// ParseCron reads a schedule as Cloudflare does: five fields, with Quartz's L, W and #, in UTC, and with Sunday as
// day 1. With an error it returns a cron that is never due.
func ParseCron(worker, schedule string) (Cron, error) {
	cron := Cron{Worker: worker, Schedule: schedule}
	fields := strings.Fields(schedule)
	if len(fields) != 5 {
		return cron, errors.New("it needs five fields")
	}
	// The library would read such a range as empty.
	for _, ends := range cronRange.FindAllStringSubmatch(schedule, -1) {
		if cronValue(ends[1]) > cronValue(ends[2]) {
			return cron, fmt.Errorf("the range %s runs backwards", ends[0])
		}
	}
	// The library counts from Sunday as 0, and also takes 7 for it.
	known := true
	fields[4] = weekdayNumber.ReplaceAllStringFunc(fields[4], func(match string) string {
		digits := strings.TrimLeft(match, ",-")
		day, _ := strconv.Atoi(digits)
		known = known && day >= 1 && day <= 7
		return strings.TrimSuffix(match, digits) + strconv.Itoa(day-1)
	})
	times, err := cronexpr.Parse(strings.Join(fields, " "))
	if err != nil || !known {
		return cron, errors.New("a field is not valid")
	}
	cron.times = times
	return cron, nil
}

// cronValue returns the number of a month, of a day of the week, or in a number.
func cronValue(text string) int {
	for _, names := range []string{"SUN MON TUE WED THU FRI SAT", "JAN FEB MAR APR MAY JUN JUL AUG SEP OCT NOV DEC"} {
		begins := func(name string) bool { return strings.HasPrefix(strings.ToUpper(text), name) }
		if index := slices.IndexFunc(strings.Fields(names), begins); index >= 0 {
			return index + 1
		}
	}
	number, _ := strconv.Atoi(text)
	return number
}

// Next returns when the cron is first due after a time, or false if it never is.
func (c Cron) Next(after time.Time) (due time.Time, ok bool) {
	if c.times == nil {
		return due, false
	}
	// The library keeps a month's days in the expression, so each call has a copy.
	times := *c.times
	due = times.Next(after.UTC())
	return due, !due.IsZero()
}

// PerDay is how often the cron is due on the mean day of a year.
func (c Cron) PerDay() float64 {
	const day, daysInYear = 24 * time.Hour, 365
	// A second before a year that is no leap year. It is fixed, so that a price does not depend on the date.
	eve := time.Date(2027, time.January, 1, 0, 0, -1, 0, time.UTC)
	var days, timesADay float64
	for range daysInYear {
		due, ok := c.Next(eve)
		if !ok {
			break
		}
		eve = eve.Add(day)
		if due.After(eve) {
			continue
		}
		days++
		// The hours and minutes are the same on every day that it is due.
		for days == 1 && ok && !due.After(eve) {
			timesADay++
			due, ok = c.Next(due)
		}
	}
	return days * timesADay / daysInYear
}

// FireCron calls the scheduled handler of one of Platform.Crons as if it was due at a time, and returns when the
// handler and all that it waits for have ended.
func (r *Runtime) FireCron(ctx context.Context, cron Cron, due time.Time) error {
	query := url.Values{"worker": {cron.Worker}, "cron": {cron.Schedule}, "due": {strconv.FormatInt(due.UnixMilli(), 10)}}
	_, err := r.control(ctx, "/scheduled?"+query.Encode(), "")
	return err
}
