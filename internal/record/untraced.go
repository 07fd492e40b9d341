package record

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/internal/pricing"
	"github.com/roomscope/roomscope/internal/target/meter"
)

// untracedWork returns a doubt if work went on after the matches that no object's alarm or timer is known to have set
// off. The meter cannot follow a call into another Worker, so it cannot say whose that work is, or when it ends.
func untracedWork(evidence pricing.Evidence) (doubt string) {
	marks := evidence.After
	if len(evidence.Tails) == 0 || len(marks) == 0 {
		return ""
	}
	last := marks[len(marks)-1]
	quarter := markAt(marks, 0.25)
	half := markAt(marks, 0.5)
	for _, entry := range last.Entries {
		early := countsAt(quarter, entry.Account)
		middle := countsAt(half, entry.Account)
		if entry.Root == "" && early != middle && middle != countsAt(last, entry.Account) {
			return fmt.Sprintf("Work in %s goes on with nobody connected, and could not be traced to the alarm or "+
				"timer that sets it off, as happens between Workers. What was played of it is priced with each match, "+
				"so the bill may be far out.", cmp.Or(entry.File, entry.Class, "the Worker"))
		}
	}
	return ""
}

// countsAt leaves out the time awake, which is known by its object.
func countsAt(mark pricing.Mark, account meter.Account) (used estimator.Usage) {
	if i := slices.IndexFunc(mark.Entries, func(entry meter.Entry) bool { return entry.Account == account }); i >= 0 {
		used = mark.Entries[i].Usage
	}
	used.AwakeSeconds = 0
	return used
}
