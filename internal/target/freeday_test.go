package target

import (
	"strings"
	"testing"

	"github.com/roomscope/roomscope/estimator"
)

func TestARunIsHeldToHalfOfTheFreePlansDay(t *testing.T) {
	rows := func(written float64) Forecast { return Forecast{Usage: estimator.Usage{RowsWritten: written}} }
	messages := Forecast{Usage: estimator.Usage{MessagesIn: 60_000}, Unknown: true}
	for _, test := range []struct {
		allowance Allowance
		forecast  Forecast
		refused   bool
		says      string
	}{
		{Allowance{}, rows(49_000), false, "could use 49% of the Free plan's rows written for a day."},
		{Allowance{}, rows(50_500), true, "--max-free-share 0.51"},
		{Allowance{MaxFreeShare: 0.51}, rows(50_500), false, "rows written"},
		{Allowance{MaxFreeShare: 0.1}, rows(20_000), true, "20%"},
		{Allowance{Paid: true}, rows(900_000), false, "900%"},
		// 78,000 s at 0.128 GB are 9,984 of 13,000 GB-s.
		{Allowance{}, Forecast{Usage: estimator.Usage{AwakeSeconds: 78_000, Requests: 9}}, true, "77% of the Free plan's duration"},
		{Allowance{}, messages, true, "timed actions could use 60% of the Free plan's room requests for a day, if each"},
		{Allowance{MaxFreeShare: 1}, messages, false, "cannot be forecast"},
		{Allowance{}, Forecast{Unknown: true}, false, "cannot be forecast"},
	} {
		var said string
		err := test.allowance.approve(test.forecast, estimator.ListPrices(), func(line string) { said += line })
		if err != nil {
			said = err.Error()
		}
		if (err != nil) != test.refused || !strings.Contains(said, test.says) {
			t.Errorf("%+v: refused is %v, and it says %q; want %q", test.allowance, err != nil, said, test.says)
		}
	}
}
