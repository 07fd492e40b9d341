package finding

// The faults of a scenario, or of how it was run.
var (
	ErrorAnswers = declare("error-answers", Inconclusive, Scenario,
		"Over half of the room's answers were of the kind `error`, or had a top-level `error`. That is not the "+
			"play that was meant, so there is no bill or limit. Check what the scenario sends against `--trace`.").spoilsTiming()
	BotFailed = declare("bot-failed", Inconclusive, Scenario,
		"A bot threw, returned without `player.joined()` or ran for 10 s without waiting, or the process that runs "+
			"the bots died. The message has the line. There is no bill or limit. A bot that throws because it was "+
			"refused or cut off is counted as that instead.").spoilsTiming()
	RoomsClosed = declare("rooms-closed", Inconclusive, Scenario,
		"The rooms closed all their players on purpose, as with 1000 or 1001, and the scenario did not know that "+
			"the match was over. Set `until` to the message that ends it, or have a bot return then.").spoilsTiming()
	PlayStuck = declare("play-stuck", Inconclusive, Scenario,
		"Nothing was sent either way for most of the run, though the scenario has rules. The game has deadlocked, "+
			"or no rule answers its last message, which the finding shows.").timed()
	LittlePlayed = declare("little-played", Inconclusive, Scenario,
		"Most of the plan did not happen: rooms were not filled in time, steps failed, matches ended before a move "+
			"was made, commands were ignored, or players were reconnecting. There is no bill or limit.")
	NoTicks = declare("no-ticks", Inconclusive, Scenario,
		"No message had a rising number at the scenario's `tickAt`, so the room's speed was not measured. Check "+
			"that place against `--trace`, and that play has begun within the run.").spoilsTiming()
	RoomsUnplayed = declare("rooms-unplayed", Warning, Scenario,
		"Some rooms were not filled in time, or their play got stuck. An unfinished match, and a room with no "+
			"player, is in no price.")
	MostlyRefused = declare("mostly-refused", Inconclusive, Scenario,
		"Over half of the joins or of the commands were refused, or no command was answered. That is not the play "+
			"that was meant, so it gets no bill. Check the scenario against `--trace`.").spoilsTiming()
	NoMatchEnded = declare("no-match-ended", Inconclusive, Scenario,
		"No match reached the scenario's `until`, or the return of its bots, so there is none to price. Play for "+
			"longer, or check that end against `--trace`.")
	ReturnRefused = declare("return-refused", Inconclusive, Scenario,
		"Players were refused after a restart, by a rate limit or in the same way as one who returned without any, "+
			"so the room's recovery is not judged. Most often a token works only once: `capture` the next one in a "+
			"rule, or repeat the request for it under `onOpen`. If the game allows no return, list this code under "+
			"`accept`.")
	SetupRefused = declare("setup-refused", Inconclusive, Scenario,
		"A bench room did not take the command that sets it up, so it was not measured.")
	BudgetNotMeasured = declare("budget-not-measured", Inconclusive, Scenario,
		"A budget names a figure that the run did not measure, such as a cost where there is no meter.").symptom()
	StepFailed = declare("step-failed", Warning, Scenario,
		"A step was skipped, because a placeholder had no value or there was nothing to capture. `--trace` shows "+
			"what the room sent.")
	Unsendable = declare("unsendable", Inconclusive, Scenario,
		"A message could not be made as it is written, such as a `sendHex` with a number that does not fit in a "+
			"byte. It was not sent, so this is not the play that was meant. The message names the step.")
	BillInDoubt = declare("bill-in-doubt", Warning, Scenario,
		"Something may move the month's bill, and the run could not settle it: work that all rooms share grew with "+
			"the rooms made, and the message gives what that could come to; a whole match could not be played, or "+
			"not to its end; or a request was blocked or a binding threw, and the message has the mock to paste "+
			"into the scenario.").symptom()
	RuntimeShared = declare("runtime-shared", Inconclusive, Scenario,
		"Several local rooms filled over 90% of the one thread that they share, which they need not share on "+
			"Cloudflare (Linux only). Play fewer at once. One room that fills the thread is a true result.").spoilsTiming()
)
