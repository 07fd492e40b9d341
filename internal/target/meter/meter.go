package meter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/target/claims"
	"github.com/roomscope/roomscope/internal/target/workerd"
)

const (
	drainEvery = time.Second
	// drainTimeout is a last resort: a drain queues behind every busy room, and it is for the caller to give up.
	drainTimeout = 15 * time.Minute
)

// Meter reads one runtime's counters. Its methods may be called at the same time.
type Meter struct {
	runtime *workerd.Runtime
	client  *http.Client
	// life ends, and every drain with it, when the meter is closed.
	life    context.Context
	stop    context.CancelFunc
	stopped chan struct{}
	// turn is held for a whole drain or restart. Waiting for it can be cancelled.
	turn chan struct{}
	// drainedAt is when the last drain that succeeded began. It is used only in a turn.
	drainedAt time.Time

	mu      sync.Mutex
	totals  totals
	delays  delays
	answers int64
}

// Watch drains the counters every second until Close. The runtime's config must
// have come from Wrap, and a runtime can have only one Meter.
func Watch(rt *workerd.Runtime) *Meter {
	return watch(rt, &http.Transport{})
}

// None is the meter of rooms that run elsewhere. Its readings are empty, with a zero At, and it needs no Close.
func None() *Meter { return &Meter{totals: newTotals()} }

func watch(rt *workerd.Runtime, transport http.RoundTripper) *Meter {
	ctx, stop := context.WithCancel(context.Background())
	m := &Meter{
		runtime: rt,
		client:  &http.Client{Transport: transport, Timeout: drainTimeout},
		life:    ctx,
		stop:    stop,
		stopped: make(chan struct{}),
		turn:    make(chan struct{}, 1),
		totals:  newTotals(),
	}
	go m.drainUntilDone(ctx)
	return m
}

func (m *Meter) drainUntilDone(ctx context.Context) {
	defer close(m.stopped)
	ticker := time.NewTicker(drainEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			_ = m.inTurn(ctx, m.drain) // The next drain brings what this one missed.
		case <-m.runtime.Exited():
			return
		case <-ctx.Done():
			return
		}
	}
}

// Close ends every drain, under way or to come, and leaves the runtime running. It does not
// drain: Read first for final figures.
func (m *Meter) Close() {
	m.stop()
	<-m.stopped
	m.client.CloseIdleConnections()
}

// Drain brings the figures up to now, which wakes no object. Callers that wait together share one request.
func (m *Meter) Drain(ctx context.Context) error {
	if m.runtime == nil {
		return nil
	}
	asked := time.Now()
	return m.inTurn(ctx, func(ctx context.Context) error {
		if m.drainedAt.After(asked) {
			return nil
		}
		return m.drain(ctx)
	})
}

// Read is Drain and then Latest, which it returns even with an error.
func (m *Meter) Read(ctx context.Context) (Reading, error) {
	err := m.Drain(ctx)
	return m.Latest(), err
}

// Latest returns the figures as of the last drain, and never waits for the runtime. It copies every object.
func (m *Meter) Latest() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	reading := m.totals.reading()
	reading.Objects = m.totals.objects.copies(slices.Collect(maps.Keys(m.totals.objects.byID)))
	return reading
}

// Totals is Latest without the objects.
func (m *Meter) Totals() Reading {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.totals.reading()
}

// Objects returns the objects with these ids, and the time of the last drain.
func (m *Meter) Objects(ids []string) ([]Object, time.Time) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.totals.objects.copies(ids), m.totals.at
}

// SetSource gives the code in which to find the entries' lines. Call it before the first request to the runtime.
func (m *Meter) SetSource(source Source) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.totals.entries.source = source
}

// Entries returns all that has been used as of the last drain, by line and cause. With Settings.Attribute they add up
// to Reading.Total and Reading.Wakes, and without it there are none. Their texts may hold secrets.
func (m *Meter) Entries() []Entry {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.totals.entries.list.all)
}

// Claimed returns the ids of a room's objects. Its work does not grow with the number of rooms.
func (m *Meter) Claimed(room *claims.Set) []string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.totals.objects.claimed(room)
}

// BusiestWorker returns the index of the Worker whose objects have had the most events, if any has had one.
func (m *Meter) BusiestWorker() (worker int, known bool) {
	m.mu.Lock()
	defer m.mu.Unlock()
	for other, events := range m.totals.eventsByWorker {
		if events > m.totals.eventsByWorker[worker] {
			worker = other
		}
	}
	return worker, m.totals.eventsByWorker[worker] > 0
}

// Forget drops an object's row, so that a long run's memory does not grow.
// Totals keep its usage, and what is drained later makes a new row.
func (m *Meter) Forget(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.totals.objects.forget(id)
}

// StartOver drains, and then counts usage from zero, so that what was done to prepare a game is in no bill.
func (m *Meter) StartOver(ctx context.Context) error {
	err := m.Drain(ctx)
	m.mu.Lock()
	defer m.mu.Unlock()
	m.totals.startOver()
	return err
}

// Restart drains, then kills the runtime and starts it again. What happens in
// the moment between the drain and the kill is not counted. If the drain fails,
// nothing is killed.
func (m *Meter) Restart(ctx context.Context) error {
	return m.inTurn(ctx, func(ctx context.Context) error {
		if err := m.drain(ctx); err != nil {
			return err
		}
		if err := m.runtime.Restart(ctx); err != nil {
			return err
		}
		m.client.CloseIdleConnections()
		m.mu.Lock()
		defer m.mu.Unlock()
		m.totals.closeIncarnations()
		return nil
	})
}

func (m *Meter) inTurn(ctx context.Context, work func(context.Context) error) error {
	select {
	case m.turn <- struct{}{}:
		defer func() { <-m.turn }()
		return work(ctx)
	case <-ctx.Done():
		return fmt.Errorf("reading the meter: %w", ctx.Err())
	}
}

func (m *Meter) drain(ctx context.Context) error {
	began := time.Now()
	m.mu.Lock()
	m.delays.pending = began
	m.mu.Unlock()

	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(m.life, cancel)()
	// These fail only once the runtime has ended.
	before, _ := m.runtime.Load()
	answers, err := m.askAll(ctx)
	after, _ := m.runtime.Load()

	m.mu.Lock()
	defer m.mu.Unlock()
	m.delays.end(time.Now())
	if err != nil {
		return fmt.Errorf("reading the meter: %w", cmp.Or(m.runtime.Err(), err))
	}
	m.answers++
	m.totals.limits.after = after
	m.totals.add(answers...)
	m.totals.limits.before = before
	m.drainedAt = began
	return nil
}

// askAll asks every Worker's isolate at once, so that a busy runtime is waited for once.
// It may read the cursors without mu: they change only in a turn.
func (m *Meter) askAll(ctx context.Context) ([]drained, error) {
	addresses := m.runtime.EntrypointURLs(drainEntrypoint)
	if len(addresses) == 0 {
		return nil, errors.New("the runtime was started without meter.Wrap")
	}
	answers := make([]drained, len(addresses))
	failures := make([]error, len(addresses))
	var asking sync.WaitGroup
	for worker, address := range addresses {
		asking.Go(func() { answers[worker], failures[worker] = m.ask(ctx, address, m.totals.cursors[worker]) })
	}
	asking.Wait()
	return answers, cmp.Or(failures...)
}

func (m *Meter) ask(ctx context.Context, address string, read cursor) (drained, error) {
	address += fmt.Sprintf("/?epoch=%s&acknowledged=%d", read.epoch, read.sequence)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return drained{}, err
	}
	response, err := m.client.Do(request)
	if err != nil {
		return drained{}, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return drained{}, fmt.Errorf("HTTP %s", response.Status)
	}
	var answer drained
	err = json.NewDecoder(response.Body).Decode(&answer)
	return answer, err
}
