package judge

import (
	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/cloudflare/deploy"
	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/runs"
)

// Counted judges a deployed room by Cloudflare's count of it. how says how its players left.
// The count need not have settled, since what is still to come cannot clear a room.
func Counted(room deploy.Room, count deploy.Count, how string, prices estimator.Prices) (j Judgement) {
	var alarms float64
	for _, object := range count.Objects {
		alarms = max(alarms, object.AlarmsAlone(room))
	}
	switch {
	case count.AloneSeconds > room.Linger.Seconds():
		cost := awakeCost(prices, count.AloneSeconds)
		money := format.Thousand(cost, "such rooms")
		var monthly float64
		if count.StillAwake {
			monthly = awakeCost(prices, estimator.MonthSeconds)
			money = format.USD(monthly) + " a month if it goes on"
		}
		found := j.raise(finding.AwakeAlone, "By Cloudflare's count, %s was awake for at least %s after %s, "+
			"where %s is allowed (%s). Stop its timers and its alarm when the last player leaves; "+
			"a local run says which keeps it awake.",
			room.Name, format.Seconds(count.AloneSeconds), how, format.Seconds(room.Linger.Seconds()), money)
		found.Room = room.Name
		found.Cause = "awake"
		found.CostUSD = cost
		found.MonthlyUSD = monthly
	case alarms >= 2:
		cost := prices.ListCost(estimator.Usage{Requests: alarms})
		found := j.raise(finding.AwakeAlone, "By Cloudflare's count, %s was woken by at least %s after %s (%s). "+
			"Stop setting the alarm when the last player leaves.%s",
			room.Name, format.Plural(alarms, "alarm"), how, format.Thousand(cost, "such rooms"),
			format.Either(alarms > 1+mostRetries, "",
				" So few may also be one alarm that throws and is retried; a local run tells which."))
		found.Room = room.Name
		found.Cause = "alarm"
		found.CostUSD = cost
	}
	return j
}

// Uncounted judges a result of whose rooms some are missing from the analytics, for the reason why.
// It is only a warning unless the result's leak check had too few rooms to go by.
func Uncounted(result runs.Result, why error) (j Judgement) {
	check, checksLeaks := result.Checks[finding.AwakeAlone.Code]
	found := j.raise(finding.AnalyticsMissing, "%s counted: Cloudflare's analytics lack the rest (%v). %s%s",
		result.Counted.Describe(), why,
		format.Either(result.Counted.Rooms > 0, "Usage and cost are those of the rooms counted.", "Usage is left out."),
		format.Either(checksLeaks, " A missing room may have stayed awake unseen.", ""))
	if !checksLeaks || check != runs.NotChecked {
		found.Severity = runs.SeverityWarning
	}
	return j
}
