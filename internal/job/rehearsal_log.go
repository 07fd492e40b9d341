package job

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/roomscope/roomscope/internal/recorder/tape"
	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
)

// playLog records one room, and stops its play once its players have long been silent.
type playLog struct {
	players   *swarm.Swarm
	transport http.RoundTripper
	recorded  tape.Tape
	silence   time.Duration
	stop      func()

	mutex sync.Mutex
	// lastSend is zero until all have joined.
	lastSend netloop.Instant
}

func (l *playLog) add(event tape.Event) {
	now := l.players.Now()
	event.At = now.Time()
	l.mutex.Lock()
	defer l.mutex.Unlock()
	if event.Kind != tape.Receive && event.Method != http.MethodGet && l.lastSend != 0 {
		l.lastSend = now
	}
	if event.Kind == tape.Request && l.lastSend == 0 {
		return
	}
	if l.recorded.Add(event) != nil {
		l.stop()
	}
}

func (l *playLog) watch(spec *swarm.RoomSpec) {
	first := spec.Seats[0].Number
	spec.Hears = func(p *swarm.Player, _ string, data []byte, binary bool) {
		l.add(tape.Event{Kind: tape.Receive, Player: p.Number - first, Data: slices.Clone(data), Binary: binary})
	}
	for seat := range spec.Seats {
		spec.Seats[seat].Sent = func(command swarm.Command) {
			l.add(tape.Event{Kind: tape.Send, Player: seat, Data: slices.Clone(command.Data), Binary: command.Binary})
		}
	}
}

// begin starts the watch for silence.
func (l *playLog) begin(room *swarm.Room) {
	room.Do(func(players []*swarm.Player) {
		loop := players[0].Loop()
		var look func(netloop.Instant)
		look = func(netloop.Instant) {
			l.mutex.Lock()
			defer l.mutex.Unlock()
			l.lastSend = cmp.Or(l.lastSend, loop.Now())
			if due := l.lastSend.Add(l.silence); due > loop.Now() {
				loop.At(due, look)
			} else {
				l.stop()
			}
		}
		look(0)
	})
}

// RoundTrip implements http.RoundTripper.
func (l *playLog) RoundTrip(request *http.Request) (*http.Response, error) {
	const longestExcerpt = 200
	event := tape.Event{Kind: tape.Request, Player: -1, Method: request.Method, URL: request.URL, Header: http.Header{}}
	response, err := l.transport.RoundTrip(request)
	if errors.Is(err, context.Canceled) {
		return nil, err
	}
	if err == nil {
		event.Status = response.StatusCode
	}
	if event.Status >= http.StatusBadRequest {
		event.Answer, _ = io.ReadAll(io.LimitReader(response.Body, longestExcerpt)) // Its player meets the same error.
		response.Body = struct {
			io.Reader
			io.Closer
		}{io.MultiReader(bytes.NewReader(event.Answer), response.Body), response.Body}
	}
	l.add(event)
	return response, err
}
