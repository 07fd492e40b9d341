package finding

// The faults that only rooms-report finds, in Cloudflare's analytics. docs/analytics.md has their thresholds.
var (
	AlarmLoop = declare("alarm-loop", Warning, Game,
		"In `rooms-report`: a room ran alarms all day with no connection and no message. Stop setting the alarm "+
			"when the last player leaves.")
	ManyWaking = declare("many-waking", Warning, Game,
		"In `rooms-report`: many rooms of one class have an alarm loop. Each looks cheap, and together they are "+
			"not.")
	UsageJump = declare("usage-jump", Warning, Game,
		"In `rooms-report`: a day cost far more than the days before it.")
	RowsRead = declare("rows-read", Warning, Game,
		"In `rooms-report`: a room reads a great many rows for each request. Look for a query with no index.")
	Keepalives = declare("keepalives", Warning, Game,
		"In `rooms-report`: an idle room is kept awake by keepalives that its code handles. Answer them with "+
			"`setWebSocketAutoResponse()`.")
	Spinning = declare("spinning", Warning, Game,
		"In `rooms-report`: a room's CPU time is close to its time awake. Look for a timer with no delay.")
)
