package estimator

import (
	"cmp"
	"fmt"
)

// assumedLogBytes stands for the size of a log, which no source gives.
const assumedLogBytes = 1000

// logsKept is the part of a month for which a log is stored: seven days, of the 30 in Cloudflare's example.
const logsKept = 7.0 / 30

// LogSize is the month's bill if each log were of another size.
type LogSize struct {
	Bytes        float64 `json:"bytes"`
	UnroundedUSD float64 `json:"unroundedUsd"`
	TotalUSD     float64 `json:"totalUsd"`
}

func (p Prices) logBytes() float64 { return cmp.Or(p.LogBytes, assumedLogBytes) }

// logGB is the size of the usage's logs: its own figure, or else what its events come to.
func (p Prices) logGB(u Usage) float64 { return cmp.Or(u.LogGB, u.LogEvents*p.logBytes()/1e9) }

// SizeLogs returns the usage with LogGB worked out afresh from LogEvents, if it has any.
func (p Prices) SizeLogs(u Usage) Usage {
	if u.LogEvents > 0 {
		u.LogGB = 0
	}
	u.LogGB = p.logGB(u)
	return u
}

// addLogs says how the month's logs were sized. Where the size is our own guess and moves the bill,
// it also prices half and twice that size.
func (p Prices) addLogs(e *Estimate, month Usage) {
	e.Usage.LogGB = p.logGB(month)
	if month.LogEvents == 0 {
		return
	}
	if month.LogGB > 0 {
		e.Assumptions = append(e.Assumptions, fmt.Sprintf(
			"Logs are priced by logGb, which includes the logEvents. That makes each %.0f bytes.",
			month.LogGB*1e9/month.LogEvents))
		return
	}
	e.LogBytes = p.logBytes()
	if e.LogBytes != assumedLogBytes {
		e.Assumptions = append(e.Assumptions, fmt.Sprintf("Each log is %g bytes, as given.", e.LogBytes))
		return
	}
	e.Assumptions = append(e.Assumptions,
		"Each log is assumed to be 1 KB, since no source gives a size. --log-bytes replaces that.")
	at := func(bytes float64) LogSize {
		p.LogBytes = bytes
		bill := p.Bill(month)
		return LogSize{Bytes: bytes, UnroundedUSD: bill.UnroundedUSD, TotalUSD: bill.TotalUSD}
	}
	half := at(assumedLogBytes / 2)
	twice := at(assumedLogBytes * 2)
	if half.UnroundedUSD != twice.UnroundedUSD {
		e.LogSizes = []LogSize{half, twice}
	}
}
