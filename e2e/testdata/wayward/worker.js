// A game whose faults are slow to show. MODE picks one, or something harmless that looks like one.
const ALARM_MS = { loop: 2500, once: 2500, later: 300_000, tomorrow: 86_400_000 };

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
    if (this.mode === "leak") setInterval(() => {}, 100);
    if (this.mode in ALARM_MS) this.ctx.storage.setAlarm(Date.now() + ALARM_MS[this.mode]);
  }

  alarm() {
    if (this.mode === "loop") this.ctx.storage.setAlarm(Date.now() + ALARM_MS.loop);
  }
}

export default {
  fetch(request, env) {
    const room = new URL(request.url).pathname.slice(1);
    return env.ROOMS.getByName(env.MODE === "leak" ? btoa(room) : room).fetch(request);
  },
};
