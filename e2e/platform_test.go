package e2e

import (
	"math"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/roomscope/roomscope/estimator"
	"github.com/roomscope/roomscope/runs"
)

func TestTheLadderExampleKeepsAccountsInD1AndSendsResultsThroughAQueue(t *testing.T) {
	t.Parallel()
	const seededAccounts, seededLeaders = 1000, 100
	u := inExample(t, "ladder")
	migrations := os.DirFS(filepath.Join("..", "examples", "ladder", "migrations"))
	if err := os.CopyFS(filepath.Join(u.dir, "migrations"), migrations); err != nil {
		t.Fatal(err)
	}
	result := playExample(u, "--duration 4s")
	usage, night := result.Usage.Minus(result.CronUsage), result.Crons[0].Each
	sent := usage.QueueOperations / 3
	accounts := usage.D1RowsWritten - sent

	between(t, "results sent", int(sent), max(1, result.Matches.Completed), len(result.RoomRows))
	between(t, "rows written, less one for each result", int64(accounts), result.Joins.OK, int64(result.Players))
	equal(t, "rows that the cron read", night.D1RowsRead, seededAccounts+accounts)
	equal(t, "rows that the cron wrote", night.D1RowsWritten, seededLeaders)
	equal(t, "in a month", math.Round(result.PerMatch.EachMonth.D1RowsWritten),
		math.Round(seededLeaders*estimator.DaysInMonth))
	between(t, "bytes of seed data", 1e9*result.PerMatch.EachMonth.D1StoredGB, 25_000, 100_000)
}

const quizWorker = `
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }
  webSocketMessage(socket, message) { socket.send(message); }
  webSocketClose(socket) { socket.close(); }
}

export default {
  async fetch(request, env) {
    const [, route, room, key] = new URL(request.url).pathname.split("/");
    if (route === "open") {
      await env.KV.put("deck", "d".repeat(7000));
      return Response.json({ key: "the-key-of-this-run" });
    }
    if (key !== "the-key-of-this-run") return new Response(null, { status: 403 });
    try {
      await env.DB.prepare("SELECT * FROM questions").all();
    } catch {
      return new Response(null, { status: 500 });
    }
    await env.FILES.put(room, "r".repeat(3000));
    return env.ROOM.getByName(room).fetch(request);
  },
  scheduled() { throw new Error("not today"); },
};`

// withQuiz is a user whose scenario has these steps in setup.run, after one that gives the players their key.
func withQuiz(t *testing.T, steps string) *user {
	u := newUser(t)
	u.write("index.js", quizWorker)
	u.write("db/schema.sql", "CREATE TABLE questions (text);\nINSERT INTO questions VALUES ('a'), ('b'), ('c');")
	u.write("bad.sql", "CREATE TABLE a (b);\nINSERT INTO c VALUES (1);")
	u.write("wrangler.json", `{"main": "index.js", "compatibility_date": "2026-01-01",
		"durable_objects": {"bindings": [{"name": "ROOM", "class_name": "Room"}]},
		"migrations": [{"tag": "v1", "new_sqlite_classes": ["Room"]}], "triggers": {"crons": ["0 0 1 7 *"]},
		"d1_databases": [{"binding": "DB"}], "kv_namespaces": [{"binding": "KV"}], "r2_buckets": [{"binding": "FILES"}]}`)
	u.write("roomscope.yaml", `path: /play/{room}/{key}
rooms: 2
duration: 1s
actions: [{rate: 5/s, send: hello}]
match: {length: 1m, perDay: 100}
setup:
  run:
    - {post: /open, capture: {key: key}}
`+steps)
	return u
}

func TestWhatSetupRunUsesIsInNoMatch(t *testing.T) {
	t.Parallel()
	for _, matchTime := range []string{"45s", "0"} {
		t.Run("match time "+matchTime, func(t *testing.T) {
			t.Parallel()
			u := withQuiz(t, "    - {sql: db/schema.sql}")
			out := u.run("roomscope play roomscope.yaml --project . --json --match-time", matchTime)
			checkQuiz(t, out.findsOnly("worker-exceptions"))
		})
	}
}

func checkQuiz(t *testing.T, run *runs.Run) {
	result := run.Results[0]
	contains(t, findingOf(t, run, "worker-exceptions").Message, "not today")

	equal(t, "Worker requests", result.Usage.WorkerRequests, 2)
	equal(t, "KV writes", result.Usage.WorkersKVWrites, 0)
	equal(t, "D1 rows written", result.Usage.D1RowsWritten, 0)
	equal(t, "D1 rows read", result.Usage.D1RowsRead, 2*3)
	equal(t, "bytes added to R2", math.Round(1e9*result.Usage.R2StoredGB), 2*3000)
	if result.PerMatch.Whole == nil {
		equal(t, "bytes that a match adds to R2", math.Round(1e9*result.PerMatch.Once.R2StoredGB), 3000)
	} else {
		near(t, "bytes in R2 in the middle of the month", 1e9*result.Estimate.Usage.R2StoredGB, 3000*100*daysInMonth/2)
	}
	equal(t, "bytes in KV each month", math.Round(1e9*result.PerMatch.EachMonth.WorkersKVStoredGB), 7000)
	equal(t, "the failed cron is not priced", slices.Contains(run.NotPriced(result), `the cron "0 0 1 7 *"`), true)
}

func TestSetupRunSaysWhatIsWrong(t *testing.T) {
	t.Parallel()
	const play = "roomscope play roomscope.yaml --project ."
	const cure = "setup: {run: [{sql: db/schema.sql, binding: DB}]}"
	withQuiz(t, "").run(play).exits(3).says("not-local", "no such table: questions", cure)
	for step, want := range map[string]string{
		"{get: '/play/a/{key}'}":          cure,
		"{sql: bad.sql}":                  "bad.sql:2: D1 refused this statement: no such table: c",
		"{sql: none.sql}":                 "there is no none.sql",
		"{sql: bad.sql, binding: BD}":     `no D1 binding "BD"`,
		"{sql: db/schema.sql, get: /a/b}": "a step with sql does nothing else",
	} {
		withQuiz(t, "    - "+step).run(play).exits(2).says("roomscope.yaml:9:", want)
	}
}
