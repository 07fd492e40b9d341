package record

import (
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/judge"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
)

func TestALoopThatWasHardlyPlayedIsNotPricedAsEndless(t *testing.T) {
	held := func(seconds float64) pricing.Mark {
		return pricing.Mark{Seconds: seconds, Stored: []pricing.Stored{{Object: "room", Bytes: 1e6}}}
	}
	leak := judge.Leak{Class: "Room", ID: "room", AwakeBecause: meter.BecauseTimer, Played: 20 * time.Second}
	whole := Whole{Leaks: []judge.Leak{leak}, Evidence: &pricing.Evidence{
		StatedSeconds: 600, After: []pricing.Mark{held(700)}, Late: []pricing.Mark{held(800), held(2000)},
		Tails: map[string]pricing.Tail{"room": {{Until: pricing.YearSeconds, Pace: 1}}},
	}}
	whole.cutUnsureTails(nil)
	evidence := whole.Evidence
	if evidence.Tails["room"][0].Until != 1300 || len(evidence.Late[0].Stored) != 1 || len(evidence.Late[1].Stored) != 0 {
		t.Errorf("priced as %+v", evidence)
	}
	if !strings.Contains(whole.Doubt, "still running 20.0 s after") {
		t.Errorf("the doubt is %q", whole.Doubt)
	}
}
