package finding

// The faults that a run finds in a game.
var (
	PlayersCutOff = declare("players-cut-off", Fail, Game,
		"The rooms cut off most of their players before the match's end: with a code that reports a fault, such "+
			"as 1011; with no close frame; with a frame that cannot be read; or everyone with a code of the game's "+
			"own and no reason that explains it. "+
			"Restarts, bad links, eliminations and full rooms do not count. There is no bill or limit, "+
			"unless only the whole match shows it.")
	HandlersThrow = declare("handlers-throw", Fail, Game,
		"A tenth or more of the Worker's handlers threw or left a promise rejected, or as many as half of its "+
			"messages and requests. What is thrown on hearing of a close does not count. There is no bill or limit, "+
			"unless only the whole match shows it.")
	AwakeAlone = declare("awake-alone", Fail, Game,
		"A room never came to rest after its players left: a timer or an alarm still went on when a fast clock had "+
			"reached a year. Or it stayed awake for longer than a `linger` or `--slack` that you wrote. Clear timers "+
			"and the alarm when the last open socket goes, and do not count one that the room has closed, whose client "+
			"may never answer. It is a warning for an object that all rooms share, and in "+
			"`rooms-report`, where it is raised for 60 s awake with no connection.")
	NoRecovery = declare("no-recovery", Fail, Game,
		"Some player was not back in 12 s after a restart (60 s when deployed), or a room did not answer "+
			"after it had hibernated: load the save and take up the sockets in the constructor. Or a room let a "+
			"returning player in, and then ignored it or sent it nothing: see that an old socket's close does not "+
			"remove the new seat. Clear means only that players got back in; `state-lost` judges what they "+
			"found.").timed()
	LostCommands = declare("lost-commands", Fail, Game,
		"A restart undid commands that the bench had acknowledged: any in event mode, or more than the last 6 s "+
			"of them when it ticks. Write before the ack, or save as often as promised.")
	StateDiverged = declare("state-diverged", Fail, Game,
		"A player's patched view differs from what a fresh joiner is sent, a patch does not follow from the view, "+
			"or a lockstep room reports a desync. Look for a change that no patch carries.")
	Crosstalk = declare("crosstalk", Fail, Game,
		"A player saw a player or a message of another room. Rooms share an isolate, so keep their state on the "+
			"object and never in a module's variables.")
	BadFrame = declare("bad-frame", Fail, Game,
		"The room sent a frame that is malformed, nested over 64 deep or larger than 32 MiB, and the connection "+
			"was ended. Check what the room encodes.")
	HandlerStuck = declare("handler-stuck", Fail, Game,
		"One handler used 40 s of CPU on the local runtime without returning (a third over `limits.cpu_ms`, and at "+
			"least 10 s), or 1 s after Ctrl-C, and the run was "+
			"ended. On Linux the message names it. Look for a loop that never ends, or break the work up.")
	OutOfMemory = declare("out-of-memory", Fail, Game,
		"The Worker filled the local runtime's heap, with more for each object than the 128 MB that Cloudflare "+
			"allows an isolate. Look for a list or a map that only grows.")
	Budget = declare("budget", Fail, Game,
		"A figure broke a bound from `--budget` or the scenario's `budgets`.").timed()
	NotHibernating = declare("not-hibernating", Warning, Game,
		"A room was awake for 80% of the time that players were in it, though its events needed less than half of "+
			"that. Use `ctx.acceptWebSocket()`, alarms in place of timers, and an auto-response for keepalives, "+
			"and keep no RPC stub of a function or an `RpcTarget`.").symptom()
	GrowingCost = declare("growing-cost", Warning, Game,
		"A statement reads more rows the longer a match goes on, and costs over $1 in the twelfth month. It "+
			"usually scans a table that fills. Index the columns in its `WHERE`, keep a running total, or run it "+
			"less often. It needs `match` in the scenario.")
	StoragePilesUp = declare("storage-piles-up", Warning, Game,
		"What a match stores is still there a year later, and all that the matches leave costs over $1 in the "+
			"twelfth month. Set an alarm that calls `deleteAll()`, delete old rows, or give keys an expiry. It needs "+
			"`match` in the scenario.")
	Stall = declare("stall", Warning, Game,
		"Players waited for over 400 ms, and four times as long as the room usually takes. Stalls that keep a "+
			"period point to a save, an alarm or a clean-up. `--profile cpu` names the function.").timed()
	StarvedPlayer = declare("starved-player", Warning, Game,
		"A player got under half the frames of the median player, or waited four times as long for answers. Look "+
			"for a send loop that skips or stops early.").symptom().timed()
	PlayersLost = declare("players-lost", Warning, Game,
		"The room ended the connection of players who meant to stay, and they did not come back. They count in "+
			"the rates as players who were sent nothing more.").symptom()
	JoinsRefused = declare("joins-refused", Warning, Game,
		"Some players were not let in, as when a room is full. The rates are those of the rest. A group "+
			"that the game refuses whole, while most players get in, is taken to be meant so and raises nothing.").symptom()
	IgnoredCommands = declare("ignored-commands", Warning, Game,
		"Commands had no answer after 5 s on a live connection. Look for a handler that throws, returns early or "+
			"has fallen behind, or check the scenario's `reply`, or the answer that a bot waits for, against "+
			"`--trace`.").symptom()
	WorkerExceptions = declare("worker-exceptions", Warning, Game,
		"The Worker threw exceptions that nothing caught. The message counts the commonest. An alarm that throws "+
			"is named with its line: Cloudflare retries it six times at most, so it is no leak.")
	Superlinear = declare("superlinear", Warning, Game,
		"Between profiles of one room at several sizes, a function's time grew faster than the players. Look for "+
			"a search through all players that is made for each player.")
)
