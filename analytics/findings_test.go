package analytics

import (
	"fmt"
	"strings"
	"testing"
	"time"

	standin "github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/internal/finding"
)

func TestEachCauseHasItsFindingAndHealthyRoomsNone(t *testing.T) {
	tickingOnAccept, quickHandlers := standin.Ticking, standin.TurnBased
	tickingOnAccept.Accepted, tickingOnAccept.CPUShare = true, 0.005
	quickHandlers.AwakeShare, quickHandlers.CPUShare = 0.001, 0.001
	const awakeDayUSD = 24 * 0.00576
	for name, test := range map[string]struct {
		activity standin.Activity
		code     string
		usd      float64
	}{
		"ticking":           {activity: standin.Ticking},
		"turn-based":        {activity: standin.TurnBased},
		"ticking on accept": {activity: tickingOnAccept},
		"quick handlers":    {activity: quickHandlers},
		"alarm loop":        {standin.AlarmLoop, finding.AlarmLoop.Code, 0.002*awakeDayUSD + (8640*0.15+17280+86.4)/1e6},
		"unindexed":         {standin.Unindexed, finding.RowsRead.Code, 8.64},
		"accept":            {standin.NotHibernating, finding.NotHibernating.Code, awakeDayUSD * (1 - 0.0004 - 17282*0.02/86400)},
		"keepalives":        {standin.Keepalives, finding.Keepalives.Code, awakeDayUSD + 69124*0.15/20e6},
		"leak":              {standin.Leaking, finding.AwakeAlone.Code, awakeDayUSD + 2880*1.15/1e6},
		"spinning":          {standin.Spinning, finding.Spinning.Code, 0.019 * awakeDayUSD},
	} {
		t.Run(name, func(t *testing.T) {
			a := newAccount(t, date(12))
			a.add("r\x1b", date(10), dayLength, test.activity)
			report := a.read(Query{Since: date(10), Until: date(11)})
			equal(t, "findings", codesOf(report), test.code)
			equal(t, "flags", len(report.Rooms[0].Flags), len(report.Findings))
			for _, finding := range report.Findings {
				near(t, "cost", finding.CostUSD, test.usd)
				near(t, "monthly cost", finding.MonthlyUSD, test.usd*730/24)
				equal(t, "names the room safely", strings.HasPrefix(finding.Message, "r\ufffd "), true)
				t.Log(finding.Message)
			}
		})
	}
}

func TestTimeAloneJoinsAcrossMidnightAndBreaksAtAVisit(t *testing.T) {
	a := newAccount(t, date(13))
	a.add("r", date(11).Add(-2*time.Hour), time.Hour, standin.Ticking)
	a.add("r", date(11).Add(-time.Hour), 3*time.Hour, standin.Leaking)
	a.add("r", date(11).Add(2*time.Hour), time.Hour, standin.Ticking)
	a.add("r", date(11).Add(3*time.Hour), 30*time.Minute, standin.Leaking)
	a.add("lingers", date(11), time.Hour, standin.TurnBased)
	a.add("lingers", date(11).Add(time.Hour), 10*time.Second, standin.Leaking)
	report := a.read(Query{Since: date(10)})
	near(t, "alone", *report.Rooms[0].AwakeAloneSeconds, 3.5*3600)
	near(t, "longest", *report.Rooms[0].LongestAloneSeconds, 3*3600)
	equal(t, "flag", report.Rooms[0].Flags[0], flagLongAlone)
	equal(t, "findings", codesOf(report), finding.AwakeAlone.Code)
	equal(t, "monthly cost of a leak that ended", report.Findings[0].MonthlyUSD, 0)
}

func TestExpectedRoomsRaiseNothingForBeingAlone(t *testing.T) {
	a := newAccount(t, date(12))
	a.add("cron", date(11), 2*time.Hour, standin.AlarmLoop)
	a.AddRoom(standin.Room{Class: "World", Name: "w", Start: date(11), Length: time.Hour, Activity: standin.Leaking})
	equal(t, "unmarked", codesOf(a.read(Query{Since: date(11)})), "awake-alone alarm-loop")
	equal(t, "marked", codesOf(a.read(Query{Since: date(11), Expected: []string{"cron", "World"}})), "")
}

func TestManyWakingObjectsAreOneFindingAndCostNoSpans(t *testing.T) {
	a := newAccount(t, date(12))
	for i := range 40 {
		a.add(fmt.Sprint("agent", i), date(10), dayLength, standin.AlarmLoop)
	}
	a.add("leak", date(10), dayLength, standin.Leaking)
	a.add("match", date(10), time.Hour, standin.Ticking)
	a.Limit(func(s *standin.Settings) { s.MaxPageSize = 100 })
	report := a.read(Query{Since: date(10), Until: date(11)})
	equal(t, "findings", codesOf(report), "many-waking awake-alone")
	equal(t, "queries", a.Queries(), 15)
	near(t, "the leak's longest stretch", *report.Rooms[0].LongestAloneSeconds, 86400)
	near(t, "an agent's time alone", *report.Rooms[1].AwakeAloneSeconds, 172.8)
	equal(t, "an agent's longest stretch", report.Rooms[1].LongestAloneSeconds, nil)
	hasGap(t, report.Gaps, "not known for 40 rooms")
}

func TestAJumpInTheTotal(t *testing.T) {
	a := newAccount(t, date(20))
	for day, millions := range []float64{1, 1, 1, 2, 9, 9} {
		a.add("r", date(10+day), time.Minute, standin.Activity{Connections: 1, RowsWritten: millions * 1e6})
	}
	equal(t, "before it", codesOf(a.read(Query{Since: date(10), Until: date(14)})), "")
	report := a.read(Query{Since: date(10), Until: date(16)})
	equal(t, "findings", codesOf(report), finding.UsageJump.Code)
	near(t, "cost", report.Findings[0].CostUSD, 16)
	near(t, "monthly cost", report.Findings[0].MonthlyUSD, 8*730.0/24)
}

func TestFindingsAreBounded(t *testing.T) {
	a := newAccount(t, date(12))
	for i := range 120 {
		a.AddRoom(standin.Room{Class: fmt.Sprint("C", i%20), Name: fmt.Sprint(i), Start: date(11), Length: 15 * time.Minute, Activity: standin.Leaking})
	}
	report := a.read(Query{Since: date(11)})
	equal(t, "findings", len(report.Findings), mostFindings)
	hasGap(t, report.Gaps, "the other 30 cost")
}

func TestAnAlarmLoopsPaceIsOfTheTimeThatItRan(t *testing.T) {
	a := newAccount(t, date(12))
	a.add("new", date(12).Add(-2*time.Hour), 2*time.Hour, standin.AlarmLoop)
	a.add("ended", date(11), time.Hour, standin.AlarmLoop)
	findings := a.read(Query{Since: date(11)}).Findings
	near(t, "monthly cost of a new loop", findings[0].MonthlyUSD, findings[0].CostUSD/2*730)
	equal(t, findings[0].Message, strings.Contains(findings[0].Message, "one every 10.0 s"), true)
	equal(t, "monthly cost of a loop that ended", findings[1].MonthlyUSD, 0)
}

func TestASlowAlarmThatStaysAwakeIsALoop(t *testing.T) {
	a := newAccount(t, date(12))
	for i := range 144 {
		a.add("r", date(11).Add(time.Duration(i)*10*time.Minute), time.Minute, standin.Activity{AwakeShare: 0.8, Alarms: 1})
	}
	equal(t, "findings", codesOf(a.read(Query{Since: date(11)})), finding.AlarmLoop.Code)
}

func TestLeaksThatEndByThemselvesCostThePeriodsPace(t *testing.T) {
	for _, leak := range []time.Duration{15 * time.Minute, time.Hour} {
		a := newAccount(t, date(12))
		for i := range 300 {
			start := date(11).Add(time.Duration(i-12) * spanLength)
			a.add(fmt.Sprint(i), start.Add(-30*time.Minute), 30*time.Minute, standin.Ticking)
			a.add(fmt.Sprint(i), start, leak, standin.Leaking)
		}
		group := a.read(Query{Since: date(11)}).Findings[0]
		near(t, fmt.Sprint("monthly cost of leaks of ", leak), group.MonthlyUSD, group.CostUSD*730/24)
	}
}

func TestLeaksThatGoOnCostTheirOwnPace(t *testing.T) {
	a := newAccount(t, date(12))
	a.add("ended", date(10), 3*time.Hour, standin.AlarmLoop)
	for i := range manyRooms {
		a.add(fmt.Sprint(i), date(12).Add(-2*time.Hour), 2*time.Hour, standin.AlarmLoop)
	}
	a.Limit(func(s *standin.Settings) { s.MaxPageSize = 100 })
	group := a.read(Query{Since: date(10)}).Findings[0]
	hourUSD := group.CostUSD / (3 + 2*manyRooms)
	// So many rooms' spans are skipped, which leaves the pace of their last day.
	near(t, "monthly cost", group.MonthlyUSD, (manyRooms*2/24.0+3/48.0)*hourUSD*730)
}

func TestATickingRoomIsNotIdleForHavingBeenFullerOnce(t *testing.T) {
	a := newAccount(t, date(12))
	for name, framesPerMinute := range map[string]float64{"ticks": 600, "relays": 24} {
		for hour, players := range []float64{8, 2, 2, 2, 2, 2} {
			a.add(name, date(11).Add(time.Duration(hour)*time.Hour), time.Hour, standin.Activity{
				Connections: int(players), AwakeShare: 1, CPUShare: 0.005, Accepted: true, Messages: 12 * players, MessagesOut: framesPerMinute * players,
			})
		}
	}
	report := a.read(Query{Since: date(11)})
	equal(t, "findings", codesOf(report), finding.NotHibernating.Code)
	equal(t, "room", report.Findings[0].Room, "relays")
}
