package bench

// FaultBinding is the text binding that names the fault to show.
const FaultBinding = "BENCH_FAULT"

// Faults are the ways in which the bench can misbehave on purpose.
var Faults = []string{"leak", "forget", "hitch", "stuck", "diverge", "crosstalk", "starve", "quadratic"}
