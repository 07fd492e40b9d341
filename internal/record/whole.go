package record

import (
	"context"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/runs"
)

// Whole is what came of playing whole matches on a fast clock.
type Whole struct {
	// Evidence is nil if none could be played.
	Evidence *pricing.Evidence
	Leaks    []judge.Leak
	// Doubt, which may be empty, says why none could, or what went wrong in them.
	Doubt string
}

// playWhole gives a result the model of a whole match in place of the window's, and returns the leaks that showed.
// fast says whether the site's clock may be run fast.
func (t *Trial) playWhole(ctx context.Context, result *runs.Result, fast bool) []judge.Leak {
	if t.Spec.Whole == nil || !t.Site.Local() || result.Refused || result.Partial {
		return nil
	}
	whole := Whole{Doubt: "With --allow-outbound no whole match is played, since its requests would all be sent at " +
		"once. Answer them with mocks instead."}
	if fast {
		whole = t.Spec.Whole(ctx, *result)
	}
	if ctx.Err() != nil {
		return nil
	}
	if whole.Evidence != nil {
		model := pricing.Whole(*whole.Evidence)
		if window := result.PerMatch; window != nil {
			// The crons and the seed data were priced in the window.
			model.EachMonth = model.EachMonth.Plus(window.EachMonth)
		}
		result.PerMatch = model
		t.keep(judge.Whole(*model, *t.Spec.Played, t.recorder.Prices))
	}
	if whole.Doubt != "" {
		t.keep(judge.Judgement{Findings: []runs.Finding{judge.New(finding.BillInDoubt, "%s", whole.Doubt)}})
		if result.PerMatch != nil {
			result.PerMatch.Doubts = append(result.PerMatch.Doubts, t.recorder.Secrets.Text(whole.Doubt))
		}
	}
	return whole.Leaks
}
