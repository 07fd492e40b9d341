package record

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/runs"
)

// Whole is what came of playing whole matches on a fast clock.
type Whole struct {
	// Evidence is nil if none could be played.
	Evidence *pricing.Evidence
	Leaks    []judge.Leak
	// SQLReadsClock is set if a statement went by SQLite's own clock, which is not the fast one.
	SQLReadsClock bool
	// Worker, which may be nil, is what the Worker threw or lacked in them.
	Worker *runs.Worker
	// Faults are the game's, and showed only in them.
	Faults []runs.Finding
	// Doubt, which may be empty, says why none could, or what went wrong in them.
	Doubt string
}

// playWhole gives a result the model of a whole match in place of the window's, and returns the leaks that showed.
// seen has the window's leaks.
func (t *Trial) playWhole(ctx context.Context, result *runs.Result, seen []judge.Leak) []judge.Leak {
	if t.Spec.Whole == nil || !t.Site.Local() || result.Refused || result.Partial {
		return nil
	}
	whole := Whole{Doubt: "With --allow-outbound no whole match is played, since its requests would all be sent at " +
		"once. Answer them with mocks instead."}
	if t.Site.FastRuntime() != nil {
		whole = t.Spec.Whole(ctx, *result)
	}
	if ctx.Err() != nil {
		return nil
	}
	addFailedAlarms(result, whole.Worker)
	t.keep(judge.Judgement{Findings: whole.Faults})
	t.playedWhole = whole.Evidence != nil
	if evidence := whole.Evidence; t.playedWhole && evidence.CutShort {
		t.Say("the limits were watched for the %s of the match that fitted in --match-time, and by their trend beyond",
			format.Seconds(evidence.MatchSeconds))
	}
	if t.Spec.Played == nil {
		// Nothing is priced, so a doubt matters only if it left the limits unwatched.
		if !t.playedWhole {
			t.Say("%s is not checked beyond what was played. %s", finding.LimitCrossed.Code, whole.Doubt)
		} else if model := pricing.Whole(*whole.Evidence); model != nil && t.Spec.Traffic != nil {
			t.keep(judge.Overloads(*model, *t.Spec.Traffic, t.recorder.Prices))
		}
		return whole.Leaks
	}
	if whole.Evidence != nil {
		whole.cutUnsureTails(seen)
		whole.Doubt = strings.TrimSpace(whole.Doubt + " " + untracedWork(*whole.Evidence))
		model := pricing.Whole(*whole.Evidence)
		model.Whole.Sources = t.sourcesOf(model.Whole.Uses)
		if window := result.PerMatch; window != nil {
			// The crons and the seed data were priced in the window.
			model.EachMonth = model.EachMonth.Plus(window.EachMonth)
		}
		result.PerMatch = model
		judgement := judge.Whole(*model, *t.Spec.Played, t.recorder.Prices)
		t.keep(judgement)
		grows := judge.Has(judgement.Findings, finding.GrowingCost, finding.StoragePilesUp, finding.BillInDoubt)
		if whole.SQLReadsClock && (grows || len(whole.Leaks) > 0) {
			whole.Doubt = strings.TrimSpace(whole.Doubt + " The game's SQL reads SQLite's clock, which cannot be run " +
				"fast. Rows that it would delete by their age, and alarms that it would stop, are priced as staying. " +
				"Pass Date.now() to the statement for a sure bill.")
		}
	}
	if whole.Doubt != "" {
		t.doubtBill(result, whole.Doubt)
	}
	return whole.Leaks
}

// doubtJoinsInWindow is for a bill that is a straight line through a window in which players joined.
func (t *Trial) doubtJoinsInWindow(result *runs.Result) {
	straight := result.PerMatch != nil && result.PerMatch.Whole == nil
	if straight && t.Spec.JoinsInWindow && t.Spec.Played != nil && !result.Refused {
		t.doubtBill(result, "Players joined during the window and no whole match was played, so the bill has them "+
			"joining at that rate throughout a match. For a surer bill, play without stages.")
	}
}

func (t *Trial) doubtBill(result *runs.Result, doubt string) {
	t.keep(judge.Judgement{Findings: []runs.Finding{judge.New(finding.BillInDoubt, "%s", doubt)}})
	if result.PerMatch != nil {
		result.PerMatch.Doubts = append(result.PerMatch.Doubts, t.recorder.Secrets.Text(doubt))
	}
}

// cutUnsureTails prices what was not played for long enough to call endless as one more match's length, and says so.
func (w *Whole) cutUnsureTails(seen []judge.Leak) {
	evidence := w.Evidence
	var doubt string
	for _, leak := range w.Leaks {
		confirmed := slices.ContainsFunc(seen, func(other judge.Leak) bool {
			return other.Class == leak.Class && other.IsSure()
		})
		if leak.IsSure() || confirmed || !leak.IsEndless() || leak.SQLReadsClock {
			continue
		}
		length := max(evidence.StatedSeconds, evidence.MatchSeconds, leak.Played.Seconds())
		ends := evidence.After[0].Seconds + length
		evidence.Tails[leak.ID] = pricing.Tail{{Until: ends, Pace: 1}}
		// It may well clean up when it stops, so its storage must not be said to stay.
		for i, mark := range evidence.Late {
			if mark.Seconds > ends {
				isOwn := func(stored pricing.Stored) bool { return stored.Object == leak.ID }
				evidence.Late[i].Stored = slices.DeleteFunc(mark.Stored, isOwn)
			}
		}
		doubt = fmt.Sprintf("%s was still running %s after its players left, when the time for "+
			"playing was up. It is priced as running for %s, and then as deleting its storage. "+
			"A longer --match-time would tell.", leak.Class,
			format.Seconds(leak.Played.Round(time.Second).Seconds()), format.Seconds(length))
	}
	w.Doubt = strings.TrimSpace(w.Doubt + " " + doubt)
}
