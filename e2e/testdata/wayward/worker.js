// A game whose faults are slow to show. MODE picks one, or something harmless that looks like one.
const MINUTE_MS = 60_000;
const DAY_MS = 86_400_000;
const ALARM_MS = { chain: MINUTE_MS, daily: DAY_MS, "clean-up": 30 * DAY_MS };

export class Room {
  constructor(ctx, env) {
    this.ctx = ctx;
    this.mode = env.MODE;
  }

  fetch() {
    if (this.ctx.storage.kv.get("over")) return new Response("no such room", { status: 404 });
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    if (this.mode === "short") {
      this.ctx.storage.kv.put("over", true);
      server.send("over");
    }
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(socket, data) {
    if (JSON.parse(data).n === 1) socket.send('{"re":1}');
  }

  webSocketClose(socket) {
    socket.close(1000);
    if (this.mode === "grace") setTimeout(() => {}, 5 * MINUTE_MS);
    if (this.mode === "interval" || this.mode === "renamed") setInterval(() => {}, 5000);
    if (this.mode === "timeouts") this.tick();
    if (this.mode in ALARM_MS) this.setAlarm();
  }

  tick() {
    setTimeout(() => this.tick(), 5000);
  }

  setAlarm() {
    this.ctx.storage.setAlarm(Date.now() + ALARM_MS[this.mode]);
  }

  alarm() {
    if (this.mode === "daily") return this.setAlarm();
    const rung = (this.ctx.storage.kv.get("rung") ?? 0) + 1;
    if (this.mode !== "chain" || rung === 3) return this.ctx.storage.deleteAll();
    this.ctx.storage.kv.put("rung", rung);
    this.setAlarm();
  }
}

// All rooms share it, and its alarm never stops.
export class Lobby {
  constructor(ctx) {
    this.storage = ctx.storage;
  }

  async fetch() {
    if (!(await this.storage.getAlarm())) this.alarm();
    return new Response();
  }

  alarm() {
    this.storage.setAlarm(Date.now() + MINUTE_MS);
  }
}

export default {
  async fetch(request, env) {
    if (env.MODE === "lobby") await env.LOBBY.getByName("lobby").fetch(request.url);
    const room = new URL(request.url).pathname.slice(1);
    return env.ROOMS.getByName(env.MODE === "renamed" ? btoa(room) : room).fetch(request);
  },
};
