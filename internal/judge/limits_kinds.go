package judge

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/format"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/runs"
)

const (
	splitValue = "Give each item a key or a row of its own, or drop the old ones."
	notHere    = "The local runtime takes it, but Cloudflare throws and saves nothing. "
	// cpuOf begins the name of the limit on CPU.
	cpuOf = "The CPU time of "
)

// sizeKinds has the words for each kind of size that the meter watches.
var sizeKinds = map[string]Watched{
	meter.SizeAttachment: {
		Name: "A socket's attachment", Enforced: true,
		Cure: "Keep only an id in the attachment, and the rest in storage.",
	},
	meter.SizeKey: {
		Name: "A key on the key-value backend",
		Cure: notHere + "Use an id or a hash as the key.",
	},
	meter.SizeValue: {
		Name: "A value on the key-value backend", LimitIs: "128 KiB",
		Cure: notHere + splitValue,
	},
	meter.SizeSQLiteValue: {Name: "A value on the SQLite backend", LimitIs: "8 MB", Enforced: true, Cure: splitValue},
	meter.SizeRow:         {Name: "A SQLite row", LimitIs: "8 MB", Enforced: true, Cure: splitValue},
	meter.SizeD1Row: {
		Name: "A D1 row", LimitIs: "2 MB",
		Cure: notHere + "Give each item a row of its own, or keep large values in R2.",
	},
	meter.SizeStatement: {
		Name: "An SQL statement", Enforced: true,
		Cure: "Pass values as parameters, and write fewer rows with each statement.",
	},
}

// WatchedSize gives a size from the meter its words, and counts its times from began.
func WatchedSize(size meter.Size, began time.Time) Watched {
	w := sizeKinds[size.Kind]
	w.Limit = size.Limit
	w.AtLeast = size.Unmeasured
	w.Class, w.Room, w.Place = size.Class, size.Room, size.Place
	for _, peak := range size.Peaks {
		w.Samples = append(w.Samples, Sample{At: peak.At.Sub(began), Size: peak.Bytes})
	}
	return w
}

// WatchedCPU does the same for one run of a handler.
func WatchedCPU(spin meter.Spin, place string, began time.Time) Watched {
	class, room, _ := strings.Cut(spin.Object, " ")
	return Watched{
		Name: cpuOf + cmp.Or(spin.Handler, "a handler"), Limit: spin.Limit.Seconds(), Unit: format.Seconds,
		Samples: []Sample{{At: spin.At.Sub(began), Size: spin.CPU.Seconds()}},
		Class:   class, Room: room, Place: place,
		Cure: "That is for one event, after which Cloudflare may reset the object. Spread the work over several " +
			"alarms, or raise limits.cpu_ms in the wrangler config.",
	}
}

// limitError matches what the local runtime throws at the limits that it enforces.
var limitError = regexp.MustCompile(`'attachment' cannot be larger|SQLITE_TOOBIG`)

// ThrewAtLimit reports whether a Worker, which may be nil, left such an error uncaught.
func ThrewAtLimit(worker *runs.Worker) bool {
	return worker != nil && slices.ContainsFunc(format.ByCount(worker.Exceptions), limitError.MatchString)
}

// withoutLimitsSymptoms drops what only follows from a limit that was crossed, and warnings of that same limit.
func withoutLimitsSymptoms(findings []runs.Finding, results []runs.Result) []runs.Finding {
	crossed := map[string]bool{}
	spun := false
	for _, found := range findings {
		if isOf(found, finding.LimitCrossed) && found.Severity == runs.SeverityFail {
			crossed[found.Cause] = true
			spun = spun || strings.HasPrefix(found.Cause, cpuOf)
		}
	}
	if len(crossed) == 0 {
		return findings
	}
	// These hold the names of results.
	threwAtLimit, threwOtherwise := map[string]bool{}, map[string]bool{}
	for _, result := range results {
		for message := range cmp.Or(result.Worker, &runs.Worker{}).Exceptions {
			if limitError.MatchString(message) {
				threwAtLimit[result.Name] = true
			} else {
				threwOtherwise[result.Name] = true
			}
		}
	}
	return slices.DeleteFunc(findings, func(found runs.Finding) bool {
		switch {
		case isOf(found, finding.LimitCrossed):
			return found.Severity == runs.SeverityWarning && crossed[found.Cause]
		case isOf(found, finding.HandlersThrow, finding.WorkerExceptions):
			return threwAtLimit[found.Result] && !threwOtherwise[found.Result]
		case isOf(found, finding.OutOfMemory):
			return crossed[memoryName]
		case isOf(found, finding.IgnoredCommands):
			return spun || threwAtLimit[found.Result]
		}
		return spun && isOf(found, finding.Stall)
	})
}
