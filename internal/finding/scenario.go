package finding

// The faults of a scenario, or of how it was run.
var (
	MostlyRefused = declare("mostly-refused", Inconclusive, Scenario,
		"Over half of the joins or of the commands were refused, or no command was answered. That is not the play "+
			"that was meant, so it gets no bill. Check the scenario against `--trace`.").spoilsTiming()
	NoMatchEnded = declare("no-match-ended", Inconclusive, Scenario,
		"No match reached the scenario's `until`, so there is none to price. Play for longer, or check `until` "+
			"against `--trace`.")
	SetupRefused = declare("setup-refused", Inconclusive, Scenario,
		"A bench room did not take the command that sets it up, so it was not measured.")
	BudgetNotMeasured = declare("budget-not-measured", Inconclusive, Scenario,
		"A budget names a figure that the run did not measure, such as a cost where there is no meter.")
	StepFailed = declare("step-failed", Warning, Scenario,
		"A step was skipped, because a placeholder had no value or there was nothing to capture. `--trace` shows "+
			"what the room sent.")
	Unsendable = declare("unsendable", Inconclusive, Scenario,
		"A message could not be made as it is written, such as a `sendHex` with a number that does not fit in a "+
			"byte. It was not sent, so this is not the play that was meant. The message names the step.")
	BillInDoubt = declare("bill-in-doubt", Warning, Scenario,
		"The run was too short to be sure of something that moves the month's bill by over 5%. The message gives "+
			"both prices. Run for longer.")
	RuntimeShared = declare("runtime-shared", Inconclusive, Scenario,
		"Several local rooms filled over 90% of the one thread that they share, which they need not share on "+
			"Cloudflare (Linux only). Play fewer at once. One room that fills the thread is a true result.").spoilsTiming()
)
