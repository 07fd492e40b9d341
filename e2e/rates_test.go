package e2e

import (
	"net"
	"strings"
	"testing"
	"unicode/utf8"
)

func TestRatesMetersAndPricesTheBench(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	table := u.write("rows.yaml", "- {units: 20, players: 10, rate: 10, cps: 20}\n- {units: 200, sight: 100, players: 5, rate: 20, binary: true, deflate: false}\n")
	run := u.run("rates --duration 2s --repeat 2 --out run --json --table", table).healthy()

	first, second := run.Results[0], run.Results[1]
	equal(t, "rooms and players", [2]int{first.Rooms, first.Players}, [2]int{2, 20})
	equal(t, "requests", first.Usage.Requests, 20)
	equal(t, "messages, with each room's set-up", first.Usage.MessagesIn, float64(first.Commands.Sent+2))
	equal(t, "compressed joins", [2]int64{first.Joins.Compressed, second.Joins.Compressed}, [2]int64{20, 0})
	between(t, "ticks", second.TicksPerSecond.Median, 10, 30)
	between(t, "awake share of the steady phase", first.UsageByPhase.Steady.AwakeSeconds/first.Steady.RoomSeconds, 0.99, 1.01)
	between(t, "a room-hour", *second.RoomHourUSD, 0.0057, 0.009)
	between(t, "players in a room", *first.RoomHourUSD / *first.PlayerHourUSD, 9.99, 10.01)
	equal(t, "spread", first.Spread.TicksPerSecond.Min <= first.Spread.TicksPerSecond.Max && len(first.RoomRows) == 2, true)

	printed := u.run("roomscope report run").exits(0).says("20/0/10@10 20cps", "room-hour", "Spread between rooms")
	for line := range strings.Lines(printed.stdout.String()) {
		between(t, "width of "+line, utf8.RuneCountInString(line), 0, 101)
	}
}

func TestBadInputGetsOneMessageAndExitTwo(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_ = listener.Close()
	for line, message := range map[string]string{
		`rates --table [{"units":1,"player":2}]`:                   `--table:1:13: unknown key "player"; did you mean "players"?`,
		`rates --table [{"players":-2,"rate":1}]`:                  "players is -2; it must be from 1",
		"rates --players -5":                                       "--players is -5",
		"rates --duration 0":                                       "--duration is 0s",
		"rates --plyers 5":                                         `did you mean "--players"?`,
		"rates --full --units 5":                                   "does not go with --full",
		"rates --table missing.yaml":                               "cannot read missing.yaml",
		"rates --url game.example":                                 "--url must look like",
		"rates --url ws://" + listener.Addr().String():             "connection refused",
		"roomscope report nowhere":                                 "holds no saved run",
		"roomscope report " + u.write("new.json", `{"format":99}`): "newer than this Roomscope",
	} {
		out := u.run(line).exits(2).says(message)
		equal(t, "lines for "+line, strings.Count(out.stderr.String(), "\n"), 1)
	}
	newUser(t, "BENCH_KEY=another-key").run("rates --url", url).exits(2).says("the key in BENCH_KEY is wrong")
	newUser(t, "PATH=", "ROOMSCOPE_WORKERD=", "ROOMSCOPE_CACHE="+t.TempDir()).run("rates").exits(2).says("npm")
}
