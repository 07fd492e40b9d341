package analytics

import (
	"fmt"
	"time"

	"github.com/roomscope/roomscope/estimator"
)

// Query says what to read from Cloudflare. The credentials are CLOUDFLARE_API_TOKEN and CLOUDFLARE_ACCOUNT_ID.
type Query struct {
	// The period runs from Since up to, but without, Until. A zero or future Until means now.
	Since, Until time.Time
	// Worker and Namespaces each add to what is read. With neither, it is the whole account.
	Worker     string
	Namespaces []string
	// Expected has the classes, room names and object ids that never have connections by design.
	Expected []string
	// Prices are the list prices unless set.
	Prices estimator.Prices
	// HistoryPath is the history file, if any. Only Collect makes it.
	HistoryPath string
	// Progress, if set, is given a line for each step and each wait.
	Progress func(string)
	// Now is the present unless set.
	Now time.Time
}

// complete fills in the defaults and checks the period.
func (q Query) complete() (Query, error) {
	if q.Now.IsZero() {
		q.Now = time.Now()
	}
	if q.Until.IsZero() || q.Until.After(q.Now) {
		q.Until = q.Now
	}
	q.Since = q.Since.UTC().Truncate(time.Second)
	q.Until = q.Until.UTC().Truncate(time.Second)
	q.Now = q.Now.UTC()
	if q.Prices.Meters == nil {
		q.Prices = estimator.ListPrices()
	}
	if q.Progress == nil {
		q.Progress = func(string) {}
	}
	if !q.Since.Before(q.Until) {
		return q, fmt.Errorf("the period starts at %s, which is not before its end or the present, %s", moment(q.Since), moment(q.Until))
	}
	return q, q.Prices.Check()
}

func moment(t time.Time) string { return t.Format("2006-01-02 15:04 UTC") }
