package analytics

import (
	"github.com/roomscope/roomscope/internal/finding"
)

// The codes of the findings that analytics raise. In a report each is only a warning, since nothing is gated on it.
var (
	codeAwakeAlone     = finding.AwakeAlone.Code
	codeAlarmLoop      = finding.AlarmLoop.Code
	codeManyWaking     = finding.ManyWaking.Code
	codeUsageJump      = finding.UsageJump.Code
	codeRowsRead       = finding.RowsRead.Code
	codeNotHibernating = finding.NotHibernating.Code
	codeKeepalives     = finding.Keepalives.Code
	codeSpinning       = finding.Spinning.Code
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
