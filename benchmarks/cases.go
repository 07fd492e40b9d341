package main

import "fmt"

const plain, deflated, secure = "plain", "deflated", "wss"

// load is what a feed sends, and where.
type load struct {
	players, rate int
	// oneCore gives the client one core and the feed another. Otherwise they share all.
	oneCore bool
}

type benchCase struct {
	*client
	encoding string
	load
}

func (c benchCase) String() string {
	name := fmt.Sprintf("%s %s %d@%d", c.name, c.encoding, c.players, c.rate)
	if c.oneCore {
		return name + ", one core"
	}
	return name
}

func allCases() []benchCase {
	usual := load{2000, 10, false}
	cases := []benchCase{
		{floor, plain, usual}, {rates, plain, usual}, {nodeWS, plain, usual}, {k6, plain, usual}, {play, plain, usual},
		{rates, deflated, usual}, {nodeWS, deflated, usual}, {k6, deflated, usual},
		{rates, secure, usual}, {nodeWS, secure, usual},
	}
	// The first three send as many frames a second, so only the number of players differs.
	for _, scale := range []load{{1000, 15, true}, {5000, 3, true}, {15_000, 1, true}, {10_000, 5, true}} {
		cases = append(cases, benchCase{floor, plain, scale}, benchCase{rates, plain, scale})
	}
	return append(cases, benchCase{rates, deflated, load{1000, 5, true}}, benchCase{rates, deflated, load{6000, 5, true}})
}
