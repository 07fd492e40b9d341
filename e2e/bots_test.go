package e2e

import (
	"path/filepath"
	"testing"

	"github.com/roomscope/roomscope/runs"
)

// parlourClient keeps its socket in the module, as many games' clients do.
const parlourClient = `
export let socket: WebSocket;
export const next = () => new Promise<any>((resolve, reject) => {
  socket.onmessage = ({ data }) => { socket.onmessage = null; resolve(typeof data === "string" ? JSON.parse(data) : data); };
  socket.onclose = () => reject(new Error("closed"));
});
export async function connect(room: string) {
  socket = new window.WebSocket(` + "`ws://${location.host}/rooms/${room}`" + `, "parlour");
  const hello = await next();
  await next();
  return hello;
}
export async function ask(message: object) {
  socket.send(JSON.stringify(message));
  const answer = await next();
  if (answer.type === "no") throw new Error("no cheating");
  return answer;
}
`

// playBot runs a command on a bot with this body, whose first line is the bot's third.
func playBot(t *testing.T, command, scenario, body string) *outcome {
	t.Helper()
	u := newUser(t, "PARLOUR_KEY=hush-hush-4711").timed()
	project, _ := filepath.Abs(filepath.Join("testdata", "parlour"))
	u.write("tsconfig.json", `{"compilerOptions": {"paths": {"@/*": ["./client/*"]}}}`)
	u.write("client/net.ts", parlourClient)
	u.write("bot.ts", "import { ask, connect, next, socket } from '@/net';\n"+
		"export default async function play(player: any) {\n"+body+"\n}\n")
	file := u.write("s.yaml", "bot: bot.ts\nlinger: 100ms\naccept: [generator-lag, runtime-starved, stall]\n"+scenario)
	return u.run("roomscope "+command, file, "--json", "--project", project)
}

const steadyBot = `await connect(player.room);
player.joined();
for (;;) {
  await player.think(0.2, 0.4);
  await player.command("add", () => ask({}));
}`

func TestABotHasItsOwnBrowserAndItsMatchesEnd(t *testing.T) {
	t.Parallel()
	o := playBot(t, "play --trace", "rooms: 2\nplayers: 2\nduration: 4s\n"+
		"invariants: {when: {type: count}, at: count, is: answered}", `
const code = await player.shared("code", async () => (await (await fetch("/new", { method: "POST" })).json()).code);
const who = await (await fetch("/login?n=" + player.id)).json();
const hello = await connect(code);
player.joined();
player.check(who.cookie === "n=" + player.id && hello.cookie === who.cookie && who.ip.startsWith("198.18."), "own");
player.check(socket.protocol === "parlour", "subprotocol");
player.check(await fetch("http://127.0.0.1:1/").catch((e) => e.message.includes("only the target")), "no other host");
socket.send(new Uint8Array([1, 2, 3]));
player.check(new Uint8Array(await (await next()).arrayBuffer()).join() === "3,2,1", "binary");
console.log("the key is", process.env.PARLOUR_KEY);
await player.command("add", () => ask({ wait: 200 }));
await player.command("add", () => ask({ wait: 200 }));
await player.command("wave", () => {});
await player.command("cheat", () => ask({ cheat: true, wait: 200 }));`)
	result := o.exits(0).says("p0: the key is [secret]", `→ {"wait":200}`).saved().Results[0]
	matches := int64(result.Matches.Completed)
	between(t, "matches", matches, 2, 20)
	between(t, "acked", result.Commands.Acked, 4*matches, 4*matches+8)
	between(t, "untimed", result.Commands.Untimed, 2*matches, 2*matches+4)
	between(t, "refused", result.Commands.Rejections["cheat: no cheating"], 2*matches, 2*matches+4)
	between(t, "round trip", result.CommandMs.P50, 190, 4000)
	equal(t, "checks and invariants", len(result.Invariants), 5)
	equal(t, "check", result.Checks["invariant-broken"], runs.Clear)
}

func TestABotThatIsStillConnectingWhenTheTimeIsUpHasNotFailed(t *testing.T) {
	t.Parallel()
	run := playBot(t, "play", "rooms: 1\nplayers: 2\nduration: 5s\n", `
// In the second match one player is slow to get in, and the room is slow to answer the other's close.
await connect(player.id === "p3" ? player.room + "?slow" : player.room);
player.joined();
await player.command("add", () => ask({ lateClose: player.id === "p2" }));
if (player.id === "p2") await player.think(60);`).saved()
	for _, found := range run.Findings {
		equal(t, found.Message, found.Code == "bot-failed", false)
	}
}

func TestWhatGoesWrongWithABot(t *testing.T) {
	t.Parallel()
	const joins = "await connect(player.room); player.joined(); await player.think(0.1);\n"
	for name, c := range map[string]struct {
		body       string
		verdict    runs.Verdict
		code, says string
	}{
		"throws":        {joins + "(null as any).x;", runs.Inconclusive, "bot-failed", "bot.ts:4: TypeError"},
		"in a timer":    {joins + "setTimeout(() => { throw new Error('late') });\nawait next();", runs.Inconclusive, "bot-failed", "bot.ts:4: late"},
		"in a command":  {joins + "await player.command('add', () => (null as any).x);", runs.Inconclusive, "bot-failed", "bot.ts:4: TypeError"},
		"no room made":  {"await player.shared('code', () => fetch('/closed').then((r) => r.json()));", runs.Inconclusive, "mostly-refused", "2 of 2 joins"},
		"after the end": {joins + "await ask({ bye: true }).catch(() => (null as any).x);", runs.Inconclusive, "bot-failed", "bot.ts:4: TypeError"},
		"in too soon":   {"const ready = connect(player.room); player.joined(); await ready; await player.think(60);", runs.Pass, "joins-refused", "1 of 4"},
		"spins":         {joins + "for (;;);", runs.Inconclusive, "bot-failed", "bot.ts:4: a bot ran for 10.0 s without waiting"},
		"dies":          {joins + "process.kill(process.pid, 'SIGKILL');", runs.Inconclusive, "bot-failed", "process ended"},
		"never in":      {"await connect(player.room);", runs.Inconclusive, "bot-failed", "without calling player.joined()"},
		"check":         {joins + "player.check(false, 'someone won');", runs.Fail, "invariant-broken", `"someone won" (bot.ts:4)`},
		"refused":       {steadyBot, runs.Pass, "joins-refused", "1 of 4 joins was refused (1 × HTTP 409"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			players := map[bool]string{false: "2", true: "4"}[c.code == "joins-refused"]
			run := playBot(t, "play", "duration: 2s\nplayers: "+players, c.body).saved()
			contains(t, findingOf(t, run, c.code).Message, c.says)
			equal(t, "verdict", run.Verdict, c.verdict)
		})
	}
}

func TestABotThatLagsIsFound(t *testing.T) {
	t.Parallel()
	run := playBot(t, "play", "duration: 2s", `await connect(player.room);
player.joined();
for (;;) {
  await player.command("add", () => ask({}));
  for (const until = Date.now() + 400; Date.now() < until; );
}`).saved()
	findingOf(t, run, "generator-lag")
	between(t, "lag", run.Results[0].Generator.BotLagMs.P95, 200, 10_000)
}

func TestABotFollowsTheFastClock(t *testing.T) {
	t.Parallel()
	run := playBot(t, "play --match-time 2m", "players: 2\nduration: 1s\nmatch: {length: 10m, perDay: 10}", `
await connect(player.room);
player.joined();
for (const began = Date.now(); ; ) {
  const { now } = await player.command("add", () => ask({}));
  player.check(Math.abs(now - new Date().getTime()) < 10_000, "the clocks agree");
  await new Promise((resolve) => setTimeout(resolve, 30_000));
}`).exits(0).saved()
	for _, check := range run.Results[0].Invariants {
		between(t, "checks in the window and the whole match", check.Matched, 40, 44)
	}
	equal(t, "checks", len(run.Results[0].Invariants), 1)
}

func TestABotThatCannotReconnectStartsOverAfterARestart(t *testing.T) {
	t.Parallel()
	run := playBot(t, "soak --match-time 3m --disturb restart --scenario", "players: 1",
		"await connect(player.room); player.joined();\n"+
			"for (;;) { await player.think(4); await player.command('add', () => ask({})); }").exits(0).saved()
	contains(t, run.Results[0].Survival[0].Note, "It kept `count`")
}

func TestTheWaitForABotIsNotTakenForTheRoomsRecovery(t *testing.T) {
	t.Parallel()
	// Its timer on the close makes it look about to reconnect, which it never does.
	run := playBot(t, "soak --duration 3s --lanes 1 --scenario", "players: 1",
		"await connect(player.room); player.joined();\n"+
			"socket.addEventListener('close', () => setTimeout(() => {}, 1000));\n"+
			"for (;;) await player.think(0.2);").saved()
	restarts := run.Results[0].Soak.Restarts["kill"]
	equal(t, "restarts", restarts.Count, 1)
	if took := restarts.RecoveryMs; took != nil {
		t.Errorf("the room is said to have taken %g ms", took.Max)
	}
	equal(t, "no-recovery", run.Results[0].Checks["no-recovery"], runs.Clear)
}

func TestABotThatIsSentAwayWhileItThinksGoesOn(t *testing.T) {
	t.Parallel()
	result := playBot(t, "play", "players: 2\nduration: 3s", `
const thinkThroughAClose = () => (socket.send('{"bye":true,"wait":100}'), player.think(0.5));
await connect("lobby-" + player.id);
await thinkThroughAClose();
await connect(player.room);
player.joined();
player.check(player.seats === 2, "it knows the room's size");
await player.command("add", () => ask({}));
await thinkThroughAClose();`).exits(0).saved().Results[0]
	equal(t, "refused joins", result.Joins.Failed, 0)
	between(t, "matches", int64(result.Matches.Completed), 1, 6)
}

func TestACommandOnAClosedSocketWasNotIgnored(t *testing.T) {
	t.Parallel()
	commands := playBot(t, "play", "players: 1\nduration: 6s", `
await connect("chat");
await connect(player.room);
player.joined();
await ask({ bye: true }).catch(() => {});
await player.command("add", () => ask({}));`).saved().Results[0].Commands
	equal(t, "unanswered", commands.Unanswered, 1)
	equal(t, "ignored", commands.Ignored, 0)
}

func TestABotThatBreaksIsNotHeldAgainstTheGame(t *testing.T) {
	t.Parallel()
	run := playBot(t, "soak --match-time 3m --disturb restart --scenario", "players: 1", `
if (localStorage.getItem("was in")) setTimeout(() => { throw new Error("lost my place") }, 2000);
localStorage.setItem("was in", "yes");
`+steadyBot).saved()
	equal(t, "verdict", run.Verdict, runs.Inconclusive)
	contains(t, run.Results[0].Survival[0].Note, "bot.ts:4: lost my place")
}

func TestABotPlaysOverHTTPAlone(t *testing.T) {
	t.Parallel()
	result := playBot(t, "play", "players: 2\nduration: 2s\ninvariants: {when: {type: count}, at: count, is: rising}", `
player.joined();
while (!player.signal.aborted) {
  await player.command("poll", () => fetch("/rooms/" + player.room));
  await player.think(0.2);
}`).exits(0).saved().Results[0]
	between(t, "acked", result.Commands.Acked, 4, 100)
	equal(t, "check", result.Checks["invariant-broken"], runs.Clear)
	equal(t, "has phases", result.UsageByPhase != nil, true)
}

func TestABotThatSleepsBetweenPollsIsNoDeadlock(t *testing.T) {
	t.Parallel()
	result := playBot(t, "play", "players: 2\nduration: 4s", `
player.joined();
await player.think(0.1);
await player.command("poll", () => fetch("/rooms/" + player.room));
if (player.seat > 0) await new Promise((wake) => setTimeout(wake, 10_000));`).saved().Results[0]
	equal(t, "stuck rooms", result.Turnout.RoomsStuck, 0)
	contains(t, result.Turnout.LastExchange, "sent GET /rooms/")
}

func TestTheStarterBotPlays(t *testing.T) {
	t.Parallel()
	u := newUser(t).timed()
	project, _ := filepath.Abs(filepath.Join("testdata", "parlour"))
	u.run("roomscope init --bot").exits(0).says("bot.ts")
	run := u.run("roomscope play roomscope.yaml --json --duration 2s --match-time 1m --project", project).saved()
	if model := run.Results[0].PerMatch; model == nil || !model.EndsByItself {
		t.Errorf("it was not priced from whole matches: %+v", run.Findings)
	}
}

func TestInvariantsReadABotsEncodedMessages(t *testing.T) {
	t.Parallel()
	// The room sends bytes back reversed, and these are then {n: 2} and {n: 1}.
	o := playBot(t, "play --trace", "encoding: msgpack\nduration: 1s\ninvariants: {when: {n: '*'}, at: n, is: rising}", `
await connect(player.room);
player.joined();
for (const n of [2, 1]) {
  socket.send(new Uint8Array([n, 0x6e, 0xa1, 0x81]));
  await next();
}
await player.think(60, 60);`)
	run := o.says(`← msgpack {"n":2}`).saved()
	contains(t, findingOf(t, run, "invariant-broken").Message, "n is 2, and then 1")
}
