package bench

import (
	"fmt"
	"slices"

	"github.com/roomscope/roomscope/internal/input/quantity"
	"github.com/roomscope/roomscope/internal/input/suggest"
)

// FaultBinding is the text binding that names the fault to show.
const FaultBinding = "BENCH_FAULT"

// Faults are the ways in which the bench can misbehave on purpose.
var Faults = []string{"leak", "forget", "hitch", "stuck", "diverge", "crosstalk", "starve", "quadratic"}

// CheckFault fails unless the value of --fault is empty or one of Faults.
func CheckFault(name string) error {
	if name != "" && !slices.Contains(Faults, name) {
		return fmt.Errorf("--fault %s is unknown; %s", quantity.Quote(name), suggest.Hint(name, Faults))
	}
	return nil
}
