package swarm_test

import (
	"context"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/swarm"
	"github.com/roomscope/roomscope/internal/swarm/wsclient"
)

func TestASetUpThatTheRunCutShortIsNoRefusal(t *testing.T) {
	ended, end := context.WithCancel(t.Context())
	end()
	game := newTable(t, swarm.Role{}, 1)
	game.Do(func(players []*swarm.Player) {
		players[0].Address = func(context.Context, *swarm.Player) (wsclient.Address, error) { return wsclient.Address{}, ended.Err() }
	})
	game.Join(ended)
	time.Sleep(100 * time.Millisecond)
	game.Finish()
	if joins := game.seen().Joins; joins.Failed > 0 {
		t.Errorf("%+v", joins)
	}
}
