package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/roomscope/roomscope/runs"
)

// botRooms is played on a knownRoom by seededBot, whose number of moves depends on its player's seed.
const (
	botRooms  = "bot: bot.ts\nrooms: 4\nplayers: 3\nduration: 3s\naccept: [generator-lag, stall]\n"
	seededBot = `import { moves } from "./moves";
export default async function play(player: any) {
  const socket = new WebSocket("/rooms/" + player.room + "?player=" + player.id + "&key=" + process.env.BENCH_KEY);
  await new Promise((resolve) => (socket.onmessage = resolve));
  player.joined();
  for (let left = moves(player); left > 0; left--) {
    await player.command("move", () => socket.send(JSON.stringify({ t: "cmd", id: left, data: { type: "move" } })));
  }
  await new Promise((resolve) => player.signal.addEventListener("abort", resolve));
}`
)

func writeSeededBot(u *user) {
	u.write("s.yaml", botRooms)
	u.write("bot.ts", seededBot)
	u.write("moves.ts", "export const moves = (player: any) => 1 + Math.floor(player.random() * 9);")
}

// sameBotPlay compares with what one process plays.
func sameBotPlay(u *user, url string, spread runs.Result) {
	u.t.Helper()
	single := u.run("roomscope play s.yaml --json --url", url).saved().Results[0]
	equal(u.t, "joins", spread.Joins.OK, 12)
	between(u.t, "commands of one process", single.Commands.Sent, 13, 12*9)
	equal(u.t, "commands", spread.Commands.Sent, single.Commands.Sent)
}

func TestShardsOfBotsMergeIntoTheRunOfOneMachine(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	writeSeededBot(u)
	start := time.Now().Add(3 * time.Second).Format(time.RFC3339)
	line := "roomscope play s.yaml --json --shard %d/2 --out s%[1]d --start-at %s --url"
	first, second := u.start(fmt.Sprintf(line, 1, start), url), u.start(fmt.Sprintf(line, 2, start), url)
	equal(t, "joins of the first shard", first.wait().saved().Results[0].Joins.OK, 6)
	equal(t, "joins of the second shard", second.wait().saved().Results[0].Joins.OK, 6)
	sameBotPlay(u, url, u.run("roomscope merge s1 s2 --json --out all").saved().Results[0])
}

func TestAgentsPlayBotsOnlyWhenAllowed(t *testing.T) {
	t.Parallel()
	for _, flag := range []string{"", "--allow-bots"} {
		t.Run("agent "+flag, func(t *testing.T) {
			t.Parallel()
			room := &knownRoom{}
			u, url := room.serve(t)
			writeSeededBot(u)
			nats := startNATS(t)
			// The agents have none of the bot's files.
			elsewhere := *u
			elsewhere.dir = t.TempDir()
			for range 2 {
				startAgent(&elsewhere, nats, flag)
			}
			played := u.run("roomscope play s.yaml --json --agents 2 --url " + url + " --nats " + nats)
			if flag != "" {
				sameBotPlay(u, url, played.saved().Results[0])
				return
			}
			played.exits(2).says("start it with --allow-bots")
			equal(t, "joins at the room", room.joined.Load(), 0)
		})
	}
}

func TestOnlyABotNeedsNode(t *testing.T) {
	t.Parallel()
	u, url := (&knownRoom{}).serve(t)
	u.env = append(u.env, "PATH="+t.TempDir())
	u.write("steps.yaml", sixRooms)
	equal(t, "joins", u.run("roomscope play steps.yaml --json --url", url).saved().Results[0].Joins.OK, 18)
	writeSeededBot(u)
	u.run("roomscope play s.yaml --url", url).exits(2).says("a bot needs Node 18 or later on the PATH")
}

// The messages pile up while the bot is busy, and many of them straddle two reads of the pipe to Node.
func TestABotThatFallsBehindHearsEveryMessageWholeAndInOrder(t *testing.T) {
	t.Parallel()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, err := websocket.Accept(w, r, nil)
		if err != nil {
			return
		}
		defer func() { _ = conn.CloseNow() }()
		for i := range 450 {
			_ = conn.Write(r.Context(), websocket.MessageText, bytes.Repeat([]byte{byte('a' + i%26)}, i*i/2))
		}
		_, _, _ = conn.Read(r.Context())
	}))
	defer server.Close()
	u := newUser(t).timed()
	u.write("s.yaml", "bot: bot.js\nplayers: 1\nduration: 1s\n")
	u.write("bot.js", `export default async function play(player) {
  let heard = 0, whole = true;
  await new Promise((resolve) => {
    new WebSocket("/").onmessage = ({ data }) => {
      if (heard === 0) for (const until = Date.now() + 500; Date.now() < until; );
      whole &&= data === String.fromCharCode(97 + (heard % 26)).repeat((heard * heard) >> 1);
      if (++heard === 450) resolve();
    };
  });
  player.joined();
  player.check(whole, "whole and in order");
  await player.think(100);
}`)
	result := u.run("roomscope play s.yaml --json --url", server.URL).saved().Results[0]
	equal(t, "the check", result.Checks["invariant-broken"], runs.Clear)
}
