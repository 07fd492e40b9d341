package judge

import (
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/runs"
)

// tenMinutesOf watches a size each second against a limit of 10,000.
func tenMinutesOf(size func(second float64) float64) Watched {
	w := Watched{Name: "A value", Limit: 10_000, Played: 10 * time.Minute, Horizon: 100 * time.Minute, Place: "a.js:7"}
	for second := range 600 {
		w.Samples = append(w.Samples, Sample{At: time.Duration(second) * time.Second, Size: size(float64(second))})
	}
	return w
}

func TestALimitIsJudgedByItsPeakAndItsTrend(t *testing.T) {
	for name, test := range map[string]struct {
		size     func(float64) float64
		severity runs.Severity
		want     string
	}{
		"crosses":           {func(s float64) float64 { return 40 * s }, runs.SeverityFail, "at 4 min 11 s into the match"},
		"just fits":         {func(float64) float64 { return 10_000 }, runs.SeverityWarning, "100%"},
		"near":              {func(float64) float64 { return 8000 }, runs.SeverityWarning, "80%"},
		"crosses later":     {func(s float64) float64 { return 2 * s }, runs.SeverityWarning, "at about 1 h 23 min"},
		"not near":          {size: func(float64) float64 { return 7999 }},
		"far too slow":      {size: func(s float64) float64 { return s / 2 }},
		"capped early":      {size: func(s float64) float64 { return min(20*s, 4000) }},
		"capped at the end": {size: func(s float64) float64 { return min(10*s, 5800) }},
		"levels off":        {size: func(s float64) float64 { return 7000 * s / (s + 100) }},
		"emptied by rounds": {size: func(s float64) float64 { return float64(int(s)%100) * 70 }},
		"grew once":         {size: func(s float64) float64 { return float64(int(s/500)) * 5000 }},
	} {
		j := Limits(tenMinutesOf(test.size))
		expect(t, name, j, finding.LimitCrossed, test.want)
		if len(j.Findings) > 0 && j.Findings[0].Severity != test.severity {
			t.Errorf("%s: %s", name, j.Findings[0].Severity)
		}
	}
}

func TestOnePlaceHasOneFindingOfALimit(t *testing.T) {
	near := tenMinutesOf(func(float64) float64 { return 9000 })
	late := tenMinutesOf(func(s float64) float64 { return 20 * s })
	early := tenMinutesOf(func(s float64) float64 { return 40 * s })
	expect(t, "three sightings", Limits(near, late, early), finding.LimitCrossed, "8 min 21 s")
}

func TestALimitsSymptomsGoAndOtherFaultsStay(t *testing.T) {
	crossed := Limits(tenMinutesOf(func(s float64) float64 { return 40 * s })).Findings[0]
	for thrown, want := range map[string]int{"Error: string or blob too big: SQLITE_TOOBIG": 1, "Error: no deck": 3} {
		run := runs.Run{
			Results:  []runs.Result{{Worker: &runs.Worker{Exceptions: map[string]int64{thrown: 1}}}},
			Findings: []runs.Finding{crossed, New(finding.WorkerExceptions, "a"), New(finding.IgnoredCommands, "b")},
		}
		if Tidy(&run); len(run.Findings) != want {
			t.Errorf("%s: %+v", thrown, run.Findings)
		}
	}
}

func TestAHandlerIsWaitedForWhileCloudflareWould(t *testing.T) {
	const s = time.Second
	spinning := func(cpu, limit time.Duration) Judgement {
		return Silent(Silence{For: cpu + 2*s, Still: cpu, CPU: cpu, CPULimit: limit})
	}
	expect(t, "12 s", spinning(12*s, 30*s), nil, "")
	expect(t, "35 s", spinning(35*s, 30*s), nil, "")
	expect(t, "endless", spinning(40*s, 30*s), finding.HandlerStuck, "40.0 s")
	expect(t, "a raised limit", spinning(200*s, 300*s), nil, "")
	expect(t, "a low limit", spinning(10*s, s), finding.HandlerStuck, "10.0 s")
}
