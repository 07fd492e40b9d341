package finding

// What Cloudflare does to a room and a local runtime does not, and the rules that a scenario states.
var (
	BreaksAfterHibernation = declare("breaks-after-hibernation", Fail, Game,
		"After 10 s of quiet the room hibernated with its sockets open, and then commands were ignored, were refused "+
			"or threw, broadcasts stopped reaching someone, or its state had gone back. The same pause did no harm "+
			"to a room that stayed in memory. Keep state in storage and in `serializeAttachment()`, and take up "+
			"`ctx.getWebSockets()` in the constructor.")

	StateLost = declare("state-lost", Fail, Game,
		"After a restart or an eviction, what players are told had gone back to a new room's, or the room no longer "+
			"knew them. Save state when it changes, and load it in the constructor. It is a warning for a room that "+
			"loses only what came since its last save, and for a ticking room that never stores anything.")

	InvariantBroken = declare("invariant-broken", Fail, Game,
		"A rule under the scenario's `invariants` did not hold. The message has the values and the moment, and "+
			"`--trace` marks the messages with `!!`. For `rising` and `answered`, save before answering and never "+
			"write back what was read before an `await`. For `seated`, key seats by player and free them on every "+
			"close. For `agreed`, send every change to every socket.")

	InvariantNotChecked = declare("invariant-not-checked", Warning, Scenario,
		"No room could be held to one of the scenario's `invariants`, as when no message matched its `when` or had "+
			"a value at its `at`. The message says why. Compare it with `--trace`.")

	LimitCrossed = declare("limit-crossed", Fail, Game,
		"A room crossed one of Cloudflare's limits, whether or not the game caught the error: on a stored value or "+
			"key, a row, a socket's attachment, a room's memory, or the CPU of one event. The local runtime lets "+
			"several of them pass. It is a warning from 80%, and for a steady growth that would cross later. "+
			"Split what grows over keys or rows, or cap it. Only a whole match clears it, which needs `match` in "+
			"the scenario.")

	ObjectOverloaded = declare("object-overloaded", Fail, Game,
		"At the scenario's matches a day, an object that rooms share would get more than the 1,000 or so requests "+
			"and messages a second that Cloudflare lets one object take. It is a warning if only the peak passes "+
			"that, or if the object is one room's own. Spread the load over more objects, or send it in batches.")

	CloseUnanswered = declare("close-unanswered", Warning, Game,
		"The room sent no close frame back to most of the players who closed, so a browser waits and then reports "+
			"1006. Before the compatibility date 2026-04-07, or with `web_socket_manual_reply_to_close`, the answer "+
			"is left to the room: call `ws.close(1000)` in the close handler. Only a local project is checked.")
)
