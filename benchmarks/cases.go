package main

import "fmt"

const plain, deflated, secure = "plain", "deflated", "wss"

// load is what a feed sends, and where.
type load struct {
	// At a rate of 0 the players are idle, and only their memory is measured.
	players, rate int
	// oneCore gives the client one core and the feed another. Otherwise they share all.
	oneCore bool
	// ownFrames sends neighbours different patches, as a room does whose players each have a view.
	ownFrames bool
}

type benchCase struct {
	*client
	encoding string
	load
}

func (c benchCase) String() string {
	name := fmt.Sprintf("%s %s %d@%d", c.name, c.encoding, c.players, c.rate)
	if c.ownFrames {
		name += ", own frames"
	}
	if c.oneCore {
		name += ", one core"
	}
	return name
}

func allCases() []benchCase {
	usual, own := load{players: 2000, rate: 10}, load{players: 2000, rate: 10, ownFrames: true}
	alone := func(players, rate int) load {
		return load{players: players, rate: rate, oneCore: true, ownFrames: true}
	}
	cases := []benchCase{
		{floor, plain, usual}, {rates, plain, usual}, {nodeWS, plain, usual}, {k6, plain, usual}, {play, plain, usual},
		{rates, deflated, usual}, {nodeWS, deflated, usual}, {k6, deflated, usual},
		{rates, secure, usual}, {nodeWS, secure, usual},
		{floor, plain, own}, {rates, plain, own}, {nodeWS, plain, own}, {rates, deflated, own}, {nodeWS, deflated, own},
	}
	cases = append(cases, benchCase{bots, plain, usual}, benchCase{bots, plain, load{players: 5000}})
	// Node cannot keep up with the usual load deflated, so it is also measured where it can.
	light := load{players: 2000, rate: 4, ownFrames: true}
	cases = append(cases, benchCase{floor, plain, light}, benchCase{rates, deflated, light}, benchCase{nodeWS, deflated, light})
	cases = append(cases, benchCase{nodeWS, plain, light}, benchCase{bots, plain, light})
	// The first three send as many frames a second, so only the number of players differs.
	for _, scale := range []load{alone(1000, 15), alone(5000, 3), alone(15_000, 1), alone(10_000, 5)} {
		cases = append(cases, benchCase{floor, plain, scale}, benchCase{rates, plain, scale})
	}
	return append(cases, benchCase{rates, deflated, alone(1000, 5)}, benchCase{rates, deflated, alone(6000, 5)})
}
