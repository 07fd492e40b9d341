package judge

import (
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/finding"
	"github.com/roomscope/roomscope/internal/target/meter"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

func TestASilenceIsBlamedOnTheRightParty(t *testing.T) {
	const s = time.Second
	running := meter.Trail{Running: true, Object: "Room r1", Handler: "alarm"}
	awaited := meter.Trail{Object: "Room r1", Handler: "alarm"}
	stuck := finding.HandlerStuck
	machine := finding.RuntimeUnresponsive
	for name, test := range map[string]struct {
		silence Silence
		kind    *finding.Kind
		want    string
	}{
		"spinning": {
			Silence{For: 13 * s, Still: 11 * s, CPU: 10 * s, Trail: running, Place: "a.ts:7"},
			stuck, "alarm (a.ts:7) in Room r1 had not returned",
		},
		"after an await":  {Silence{For: 13 * s, Still: 11 * s, CPU: 10 * s, Trail: awaited}, stuck, "to begin"},
		"Ctrl-C":          {Silence{For: 4 * s, CPU: s, Trail: running, Interrupted: true}, stuck, "1.0 s"},
		"stopped":         {Silence{For: 12 * s, Still: 10 * s, Trail: running}, machine, "was not running"},
		"starved":         {Silence{For: 60 * s, Still: 58 * s, CPU: 2 * s, Waited: 56 * s}, machine, "for a core"},
		"busy for good":   {Silence{For: 60 * s}, machine, "too busy"},
		"a slow handler":  {Silence{For: 6 * s, Still: 4 * s, CPU: 4 * s, Trail: running}, nil, ""},
		"overloaded":      {Silence{For: 40 * s, Still: s, CPU: s, Trail: running}, nil, ""},
		"briefly starved": {Silence{For: 20 * s, Still: 18 * s, Waited: 18 * s}, nil, ""},
	} {
		expect(t, name, Silent(test.silence), test.kind, test.want)
	}
}

func TestOnlyAHeapThatCloudflareWouldRefuseIsTheGamesFault(t *testing.T) {
	heap := workerd.Failure{Shortage: workerd.OutOfHeap, HeapMB: 1400}
	expect(t, "one room", Failed(heap, 1), finding.OutOfMemory, "1,400 MB for 1 object")
	expect(t, "many rooms", Failed(heap, 2000), finding.RuntimeFailed, "need not share")
	expect(t, "files", Failed(workerd.Failure{Shortage: workerd.OutOfFiles}, 1), finding.RuntimeFailed, "ulimit")
	expect(t, "killed", Failed(workerd.Failure{State: "signal: killed"}, 1), finding.RuntimeFailed, "from outside")
}
