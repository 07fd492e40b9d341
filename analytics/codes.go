package analytics

// The codes of findings.
const (
	codeAwakeAlone     = "awake-alone"
	codeAlarmLoop      = "alarm-loop"
	codeManyWaking     = "many-waking"
	codeUsageJump      = "usage-jump"
	codeRowsRead       = "rows-read"
	codeNotHibernating = "not-hibernating"
	codeKeepalives     = "keepalives"
	codeSpinning       = "spinning"
)

// flagOf is the short text for a room with a finding. The texts for time alone are those of tickflare-rooms.
var flagOf = map[string]string{
	codeAwakeAlone:     "awake with nobody connected",
	codeAlarmLoop:      "alarms with nobody connected",
	codeRowsRead:       "many rows read for each request",
	codeNotHibernating: "not hibernating",
	codeKeepalives:     "kept awake by keepalives",
	codeSpinning:       "CPU close to awake time",
}

const flagLongAlone = "awake 10+ min with nobody connected"
