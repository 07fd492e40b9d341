package target

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/format"
)

// UsualFreeShare is how much of the Free plan's day a run may use unasked.
const UsualFreeShare = 0.5

// PaidVariable says what --paid does, if it is set to 1.
const PaidVariable = "ROOMSCOPE_PAID"

// Allowance is what the user has said of a Cloudflare account's plan, which Roomscope does not look up.
type Allowance struct {
	Paid bool
	// MaxFreeShare is UsualFreeShare if it is 0.
	MaxFreeShare float64
}

const pastTheLimit = "past that limit, the account's other games fail too, until 00:00 UTC"

// approve says what share of the Free plan's day a run could use, and fails if that is more than is allowed.
func (a Allowance) approve(forecast Forecast, prices estimator.Prices, say func(string)) error {
	day := shareOfFreeDay(forecast.Usage, prices)
	allowed := cmp.Or(a.MaxFreeShare, UsualFreeShare)
	subject := format.Either(forecast.Unknown, "joins and timed actions", "load")
	use := fmt.Sprintf("run's %s could use %s of the Free plan's %s for a day",
		subject, format.Percent(day.Share), strings.ToLower(day.Label))
	if day.First == estimator.MeterRequests && forecast.Usage.MessagesIn > 0 {
		use += ", if each message counts as one"
	}
	if day.Share > allowed && !a.Paid {
		return fmt.Errorf("this %s; %s. If the account is on Workers Paid, give --paid or set %s=1; "+
			"otherwise play less, or allow it with --max-free-share %g",
			use, pastTheLimit, PaidVariable, math.Ceil(day.Share*100)/100)
	}
	if day.Share > 0 {
		say("This " + use + "." + format.Either(a.Paid, " A paid account has no such limit.", ""))
	}
	if forecast.Unknown && !a.Paid {
		say("The run's whole share of the Free plan's day cannot be forecast: the game decides its rows, alarms and " +
			"time awake, and what rules and bots send. A short run with --project measures them.")
	}
	return nil
}

// shareOfFreeDay finds the daily limit that one day's usage comes nearest to.
func shareOfFreeDay(usage estimator.Usage, prices estimator.Prices) estimator.FreePlan {
	month := usage.Times(estimator.DaysInMonth)
	if day := prices.FreePlan(month); !day.Unavailable {
		return day
	}
	// The user's own prices need not have the Free plan's limits.
	return estimator.ListPrices().FreePlan(month)
}

// onAccount is the part of a Target whose rooms already run, and may be on Cloudflare.
type onAccount struct {
	allowance Allowance
	// say is nil unless the rooms are known to be on Cloudflare.
	say func(string)
}

// LimitTo has Approve hold a run to the account's allowance.
func (o *onAccount) LimitTo(allowance Allowance, say func(string)) {
	o.allowance = allowance
	o.say = say
}

// Approve implements Target.
func (o *onAccount) Approve(forecast Forecast, prices estimator.Prices) error {
	if o.say == nil {
		return nil
	}
	return o.allowance.approve(forecast, prices, o.say)
}

// Release implements Target.
func (*onAccount) Release() error { return nil }
