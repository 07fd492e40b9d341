package runs

import (
	"cmp"
	"slices"

	"github.com/roomscope/roomscope/estimator"
)

// Cron is one of a local project's cron triggers.
type Cron struct {
	Worker   string `json:"worker"`
	Schedule string `json:"schedule"`
	// PerMonth is how often it is due in a month.
	PerMonth float64 `json:"perMonth"`
	// Fired counts the times that it was due during the play.
	Fired int `json:"fired"`
	// Each is what one more firing used after the play. A month's bill has PerMonth of them, in its EachMonth.
	Each *estimator.Usage `json:"each,omitempty"`
	// NotPriced says why that firing gave no figure.
	NotPriced string `json:"notPriced,omitempty"`
}

// addCrons adds up the firings of the same crons in two trials.
func addCrons(a, b []Cron) []Cron {
	if len(a) != len(b) {
		return slices.Concat(a, b)
	}
	sum := slices.Clone(a)
	for i := range sum {
		sum[i].Fired += b[i].Fired
		sum[i].NotPriced = cmp.Or(a[i].NotPriced, b[i].NotPriced)
	}
	return sum
}

// unpricedCrons names the crons that a month's bill leaves out.
func (r Result) unpricedCrons() (names []string) {
	for _, cron := range r.Crons {
		if cron.Each == nil || cron.NotPriced != "" {
			names = appendNew(names, `the cron "`+cron.Schedule+`"`)
		}
	}
	return names
}
