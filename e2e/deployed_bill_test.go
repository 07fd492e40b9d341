package e2e

import (
	"encoding/json"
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
	c.run("roomscope compare deployed local").exits(0).says("messagesIn", "not comparable")
}

// checkBillOfSleepingRoom takes the folder of a deployed run of game.yaml, whose 3 players send 5 moves a second each.
func (c customer) checkBillOfSleepingRoom(deployed string) {
	c.t.Helper()
	c.run("roomscope report "+deployed).
		says("a month at 1,000 matches a day", "Cloudflare's count of 1 room", "any logs")
	match := c.run("roomscope report --json " + deployed).exits(0).printed().Results[0].Estimate.Match.Usage
	equal(c.t, "requests in a match", match.Requests, 3)
	between(c.t, "messages in a match of 10 minutes", match.MessagesIn, 0.8*9000, 1.2*9000)

	c.run("roomscope play game.yaml --out local")
	c.run("roomscope compare local "+deployed).exits(0).says("see --wake", "each event kept the room awake")
}
