package finding

// The faults of this machine, of the other machines of a run, and of what they reach.
var (
	NotLocal = declare("not-local", Inconclusive, Machine,
		"Play failed after the Worker used a binding or a host that is not available locally. That is no fault of "+
			"the game. The message has the cure: a mock, a step of setup.run, or another --config.").spoilsTiming()
	GeneratorLag = declare("generator-lag", Inconclusive, Machine,
		"Roomscope's own timers ran late at p99 by over half a tick, or 50 ms without ticks. Or its bots were over 100 ms "+
			"behind at p95. Use fewer players, or a machine with more free cores.").spoilsTiming()
	GeneratorLimit = declare("generator-limit", Inconclusive, Machine,
		"This machine ran out of open files or local ports. Raise `ulimit -n`, or give several addresses with "+
			"`--local-addr`.").spoilsTiming()
	RuntimeStarved = declare("runtime-starved", Inconclusive, Machine,
		"The local runtime waited for a core for over 25% of the window (Linux only). Stop other work on this "+
			"machine.").spoilsTiming()
	RuntimeUnresponsive = declare("runtime-unresponsive", Inconclusive, Machine,
		"The local runtime did not run for 10 s, or was too starved or busy to answer for a minute, and the run was "+
			"ended. Stop other work on this machine, or play fewer rooms.").spoilsTiming()
	RuntimeFailed = declare("runtime-failed", Inconclusive, Machine,
		"The local runtime crashed, was killed, or ran out of open files, memory or disk space, and the run was "+
			"ended. It holds every object in one process, which Cloudflare does not.").spoilsTiming()
	RecoveryUnknown = declare("recovery-unknown", Warning, Machine,
		"Nobody came back to a match that was under way when Roomscope killed the local runtime. The kill may have "+
			"swallowed the message that ends it. If that happens to most of several rooms, it is `no-recovery`. "+
			"Also raised where a player who came back was sent the game but never answered, as a spectator would be.")
	MachineLimit = declare("machine-limit", Inconclusive, Machine,
		"In a search this machine gave way before the room did, so the room may hold more players. It is only a "+
			"warning in the `measure` of a game that held its scenario's own players.")
	RunStopped = declare("run-stopped", Inconclusive, Machine,
		"An error ended the run before its plan was played. What had been measured is kept.")
	NotSaved = declare("not-saved", Inconclusive, Machine,
		"The run, or a file that was asked for, could not be written. Most often the disk is full. Free some "+
			"space, or write elsewhere.")
	AnalyticsMissing = declare("analytics-missing", Inconclusive, Machine,
		"Cloudflare's analytics lack some of the rooms, and the usage is that of the rest. It is only a warning where "+
			"the run does not check for leaks, or where nine rooms in ten were counted, and one of each ending.")
	ProfileFailed = declare("profile-failed", Warning, Machine,
		"A profile could not be taken or saved. The rest of the run stands.")
	BenchLeft = declare("bench-left", Warning, Machine,
		"The deployed bench could not be deleted. Delete it with `roomscope bench down`.")
	AgentFailed = declare("agent-failed", Inconclusive, Machine,
		"An agent could not play its shard, or was lost. What it had reported is kept.")
	ShardMissing = declare("shard-missing", Inconclusive, Machine,
		"A shard was not given to `merge`, so its rooms are not in the figures.").spoilsTiming()
	ShardRepeated = declare("shard-repeated", Inconclusive, Machine,
		"A shard was given to `merge` more than once, and counts once.").spoilsTiming()
	ShardMismatched = declare("shard-mismatched", Inconclusive, Machine,
		"A shard has another scenario, seed, target, budget or price list than the rest, and is left out.").spoilsTiming()
	ShardCutShort = declare("shard-cut-short", Inconclusive, Machine,
		"A shard did not finish. What it reported is kept, and it is not played again.").spoilsTiming()
	ShardLate = declare("shard-late", Inconclusive, Machine,
		"A shard began over 5 s after `--start-at`, so its load did not line up with the others'.").spoilsTiming()
	ShardsApart = declare("shards-apart", Warning, Machine,
		"Shards of a run on `--url` began over 5 s apart. Give each the same `--start-at`.")
	ShardVersions = declare("shard-versions", Warning, Machine,
		"The shards were played by different versions of Roomscope.")
)
