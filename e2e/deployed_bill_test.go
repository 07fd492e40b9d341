package e2e

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/roomscope/roomscope/internal/cloudflare/cloudflaretest"
	"github.com/roomscope/roomscope/runs"
)

func TestDeployedRoomsEndInABillThatCanBeChecked(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{Lag: 500 * time.Millisecond}, "BENCH_KEY="+keptKey)
	name := strings.TrimSpace(c.run("roomscope bench up").exits(0).stdout.String())
	c.keptSecrets(c.run("roomscope doctor").exits(0).says("Rooms' usage", "bench list", "All that was tried is well"))

	const rates = "roomscope rates --units 5 --players 3 --cps 6 --duration 2s --json --out "
	local := c.start(rates + "local")
	deployed := c.start(rates + "deployed --worker " + name)
	local.wait()
	result := deployed.wait().saved().Results[0]
	// A room that ticks is awake throughout, which is $0.00576 an hour, and this one saves now and then.
	between(t, "dollars for a room-hour", *result.RoomHourUSD, 0.00576, 0.03)
	between(t, "dollars for its players", 3**result.PlayerHourUSD / *result.RoomHourUSD, 0.99, 1.01)
	c.run("roomscope report deployed").says("Cloudflare's count of 1 room")
	c.run("roomscope estimate --run deployed --matches-per-day 1000 --match-length 10m").exits(0).
		says("straight line from Cloudflare's count")

	var comparison runs.Comparison
	compared := c.run("roomscope compare local deployed --json").exits(0)
	if err := json.Unmarshal(compared.stdout.Bytes(), &comparison); err != nil {
		t.Fatal(err)
	}
	verdicts := map[string]string{}
	for _, meter := range comparison.Results[0].Beside.Meters {
		verdicts[meter.Quantity] = meter.Verdict
	}
	equal(t, "requests", verdicts["requests"], "agrees")
	contains(t, "agrees, too few to tell, as the play differs", verdicts["messagesIn"])
	t.Log(c.run("roomscope compare deployed local").exits(0).says("messagesIn", "not comparable").stdout.String())
}

func TestDeployedMonthLeavesOutARoomThatWasNotCounted(t *testing.T) {
	t.Parallel()
	c := newCustomer(t, cloudflaretest.PlatformOptions{Lag: time.Millisecond}, "BENCH_KEY="+keptKey, "ROOMSCOPE_POLL=400ms")
	name := strings.TrimSpace(c.run("roomscope bench up").exits(0).stdout.String())
	c.LoseRooms(1)
	c.write("game.yaml", "protocol: tickflare\npath: /rooms/{room}?player={player}\nrooms: 2\nplayers: 2\nduration: 1s\n"+
		"actions:\n  - send: {type: move}\n    rate: 5/s\nmatch: {length: 10m, perDay: 1000}\n")
	play := fmt.Sprintf("roomscope play game.yaml --json --out run --worker %s --url %s?key=%s", name, c.Address(name), keptKey)
	result := c.run(play).saved().Results[0]
	equal(t, "counted", result.Counted.Describe(), "1 of 2 rooms")
	between(t, "seconds awake in a match", result.Estimate.Match.Usage.AwakeSeconds, 590, 660)
	equal(t, "requests of the Worker in a match", result.Estimate.Match.Usage.WorkerRequests, 2)
	t.Log(c.run("roomscope report run").says("a month", "1 of 2 rooms counted", "any logs").stdout.String())
}
