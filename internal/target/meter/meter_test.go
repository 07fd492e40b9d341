package meter

import (
	"errors"
	"fmt"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/roomscope/roomscope/estimator"
)

func TestReadingWakesNothingAndIsNotCounted(t *testing.T) {
	t.Parallel()
	m := startMetered(t, knownConfig(recentDate))
	m.get("/ROOM/a/nothing")
	first := m.read()
	for deadline := time.Now().Add(patience); !m.Latest().At.After(first.At); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("nothing was drained in the background")
		}
	}
	if diff := cmp.Diff(first, m.read(), cmpopts.IgnoreFields(Reading{}, "At")); diff != "" {
		t.Error(diff)
	}
	if object := first.Objects[0]; object.Wakes != 1 || object.Events != 1 || object.Starts != 1 {
		t.Errorf("after one request: %+v", object)
	}
}

// lossyTransport delivers every request and, when told to, loses the response.
type lossyTransport struct {
	http.Transport
	losing atomic.Bool
}

func (l *lossyTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := l.Transport.RoundTrip(request)
	if err == nil && l.losing.Load() {
		response.Body.Close()
		return nil, errors.New("lost on purpose")
	}
	return response, err
}

func TestALostDrainLosesAndDoublesNothing(t *testing.T) {
	transport := &lossyTransport{}
	m := startMeteredVia(t, knownConfig(recentDate), transport)
	for _, losing := range []bool{true, false, true, true, false} {
		m.get("/ROOM/a/syncKeys")
		transport.losing.Store(losing)
		if _, err := m.Read(t.Context()); (err != nil) != losing {
			t.Fatalf("losing is %t and the error is %v", losing, err)
		}
	}
	m.wantCounts("total", m.read().Total, estimator.Usage{Requests: 5, WorkerRequests: 5, RowsWritten: 15, RowsRead: 15})
}

func TestForgetDropsTheRowAndKeepsTheTotals(t *testing.T) {
	m := startMetered(t, knownConfig(recentDate))
	m.get("/ROOM/a/nothing")
	m.Forget(m.object("a").ID)
	if objects := m.read().Objects; len(objects) != 0 {
		t.Errorf("still listed: %+v", objects)
	}
	m.get("/ROOM/a/nothing")
	m.wantCounts("the new row", m.object("a").Usage, estimator.Usage{Requests: 1})
	m.wantCounts("the class", m.read().ByClass["Room"], estimator.Usage{Requests: 2})
}

func TestExceptionMessagesAreBounded(t *testing.T) {
	sum := newTotals()
	for i := range int64(maxExceptionKinds + 30) {
		sum.add(drained{Batches: []batch{{Sequence: i + 1, Exceptions: map[string]int{fmt.Sprint("error ", i): 1}}}})
	}
	if got := sum.reading().Exceptions; len(got) != maxExceptionKinds+1 || got[otherExceptions] != 30 {
		t.Errorf("kept %d messages, with %d others", len(got), got[otherExceptions])
	}
}
