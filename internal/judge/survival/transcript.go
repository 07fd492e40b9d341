package survival

import (
	"fmt"
	"strings"
	"sync"
	"time"
)

const (
	// Of a stream's messages in one phase, the first few and the last are kept, and between them one in each gap.
	firstKept = 8
	keptGap   = 200 * time.Millisecond
	// Past mostKinds, a kind is taken for data. Past mostBytes, only a stream's first and last in each phase are kept.
	mostKinds      = 64
	mostBytes      = 16 << 20
	largestMessage = 2 << 20
)

// stream is the messages of one kind to one seat.
type stream struct {
	seat int
	kind string
}

type message struct {
	phase Phase
	at    time.Duration
	text  string
}

// Transcript is what a room told its players. It counts every seat's messages, and keeps those of a few.
type Transcript struct {
	mutex sync.Mutex
	phase Phase
	// witnesses are the seats whose messages are kept.
	witnesses map[int]bool
	kinds     map[string]string
	counts    map[Phase]map[stream]int
	messages  map[stream][]message
	bytes     int
	// byID has the paths of the maps whose keys are known to be ids.
	byID map[string]bool
	// places is made from the messages when it is first needed.
	places map[place][]sample
}

// NewTranscript begins in the phase Joining.
func NewTranscript(witnesses ...int) *Transcript {
	t := &Transcript{
		witnesses: map[int]bool{}, kinds: map[string]string{},
		counts: map[Phase]map[stream]int{Joining: {}}, messages: map[stream][]message{},
	}
	for _, seat := range witnesses {
		t.witnesses[seat] = true
	}
	return t
}

// Begin starts a phase.
func (t *Transcript) Begin(phase Phase) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	t.phase = phase
	t.counts[phase] = map[stream]int{}
}

// Hear takes a message, at a time since the episode began. It keeps neither kind nor data.
func (t *Transcript) Hear(seat int, at time.Duration, kind string, data []byte, binary bool) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if binary && len(data) > 0 {
		// Most binary protocols begin with the kind.
		kind = fmt.Sprintf("binary %02x", data[0])
	}
	from := stream{seat, t.intern(kind)}
	t.counts[t.phase][from]++
	if !t.witnesses[seat] || t.phase == Idle || len(data) > largestMessage {
		return
	}
	kept := t.messages[from]
	if t.isCrowded(kept, t.counts[t.phase][from]) {
		t.bytes -= len(kept[len(kept)-1].text)
		kept = kept[:len(kept)-1]
	}
	t.bytes += len(data)
	t.messages[from] = append(kept, message{t.phase, at, string(data)})
}

func (t *Transcript) intern(kind string) string {
	if known, is := t.kinds[kind]; is {
		return known
	}
	if len(t.kinds) >= mostKinds {
		return "other"
	}
	kind = strings.Clone(kind)
	t.kinds[kind] = kind
	return kind
}

// isCrowded reports whether a stream's last message should make way for the next, which is the nth of its phase.
func (t *Transcript) isCrowded(kept []message, nth int) bool {
	if len(kept) < 2 || nth <= 2 {
		return false
	}
	return t.bytes > mostBytes || nth > firstKept && kept[len(kept)-1].at-kept[len(kept)-2].at < keptGap
}

// samples returns every value that was told at each place, in order. The episode must be over.
func (t *Transcript) samples() map[place][]sample {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	if t.places != nil {
		return t.places
	}
	t.places = map[place][]sample{}
	for from, messages := range t.messages {
		for _, m := range messages {
			for path, told := range valuesIn(from.kind, m.text, t.byID) {
				where := place{from, path}
				t.places[where] = append(t.places[where], sample{m.phase, m.at, told})
			}
		}
	}
	t.messages = nil
	return t.places
}

// keys returns the keys that were seen under each path. It must come before samples.
func (t *Transcript) keys() map[string]map[string]bool {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	keys := map[string]map[string]bool{}
	for from, messages := range t.messages {
		for _, m := range messages {
			for path := range valuesIn(from.kind, m.text, nil) {
				addKeys(keys, path)
			}
		}
	}
	return keys
}

// heardOn counts a stream's messages in the phases from one to another.
func (t *Transcript) heardOn(on stream, from, to Phase) (count int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for phase := from; phase <= to; phase++ {
		count += t.counts[phase][on]
	}
	return count
}

// heard counts the messages of a phase, to all players.
func (t *Transcript) heard(phase Phase) (count int) {
	t.mutex.Lock()
	defer t.mutex.Unlock()
	for _, n := range t.counts[phase] {
		count += n
	}
	return count
}
