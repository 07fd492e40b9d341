package tickplay

import (
	"context"
	"errors"
	"fmt"

	"github.com/tidwall/gjson"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/netloop"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

// AwaitMatch waits in a matchmaking queue, off the loop, and returns the room that the player is given.
func AwaitMatch(ctx context.Context, p *swarm.Player, address wsclient.Address) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, swarm.JoinTimeout)
	defer cancel()
	wait := &queueWait{player: p, since: p.Loop().Now(), over: make(chan wsclient.End, 1), matched: make(chan string, 1)}
	leave, err := p.Visit(ctx, address, wait)
	if err != nil {
		return "", err
	}
	defer leave()
	select {
	case room := <-wait.matched:
		return room, nil
	case end := <-wait.over:
		return "", fmt.Errorf("closed with %d %s", end.Code, end.Reason)
	case <-ctx.Done():
		return "", errors.New("no match in " + swarm.JoinTimeout.String())
	}
}

type queueWait struct {
	player  *swarm.Player
	since   netloop.Instant
	found   bool
	matched chan string
	over    chan wsclient.End
}

func (*queueWait) Wire(int) {}

func (q *queueWait) Message(data []byte, _ bool) error {
	if message := gjson.ParseBytes(data); message.Get("t").Str == "match" && !q.found {
		q.found = true
		q.player.Matched(q.player.Loop().Now().Sub(q.since))
		q.matched <- message.Get("room").Str
	}
	return nil
}

func (q *queueWait) Ended(end wsclient.End) {
	if !q.found {
		q.over <- end
	}
}
