// A game whose every count is known. MODE picks a way to misbehave.
const everyone = new Set();

export class Room {
  sockets = new Set();
  passed = 0;

  constructor(ctx, env) {
    this.ctx = ctx;
    this.mode = env.MODE;
  }

  fetch(request) {
    if (request.method === "POST") return Response.json({ ok: true });
    const [client, server] = Object.values(new WebSocketPair());
    if (this.mode === "accept") {
      server.accept();
      server.addEventListener("message", (event) => this.webSocketMessage(server, event.data));
      server.addEventListener("close", () => server.close(1000));
    } else this.ctx.acceptWebSocket(server);
    this.sockets.add(server);
    if (this.mode === "timer") setInterval(() => {}, 100);
    if (this.mode === "alarm") this.alarm();
    const protocol = request.headers.get("Sec-WebSocket-Protocol");
    const headers = protocol ? { "Sec-WebSocket-Protocol": protocol.split(",")[0] } : {};
    return new Response(null, { status: 101, webSocket: client, headers });
  }

  alarm() {
    this.ctx.storage.setAlarm(Date.now() + 500);
  }

  async webSocketMessage(socket, data) {
    if (typeof data !== "string") return socket.send(new Uint8Array([0x81, ...new Uint8Array(data).slice(1)]));
    const message = JSON.parse(data);
    if (message.op === "boom") throw new Error(`no such move, with ${message.secret}`);
    if (message.op === "illegal") return socket.send(JSON.stringify({ type: "error", reason: "not your turn" }));
    if (message.op === "pass") return this.pass(socket, data);
    await this.ctx.storage.put("last", message.n);
    socket.send(JSON.stringify({ type: "hit", re: message.n }));
  }

  pass(sender, data) {
    if (this.mode === "lossy" && this.passed++ % 2 === 0) return;
    for (const socket of this.sockets) if (socket !== sender) socket.send(data);
    if (this.mode !== "leaky") return;
    for (const stray of everyone) if (stray.room !== this) sender.send(stray.data);
    everyone.add({ room: this, data });
  }

  webSocketClose(socket) {
    this.sockets.delete(socket);
    socket.close(1000);
  }
}

export default {
  fetch(request, env) {
    const { pathname, origin } = new URL(request.url);
    if (request.headers.get("Origin") !== origin) return new Response("wrong origin", { status: 403 });
    if (!pathname.startsWith("/r/")) return new Response("no such page", { status: 404 });
    console.log("routing for", env.MODE ?? "nobody");
    return env.ROOMS.getByName(pathname.split("/")[2]).fetch(request);
  },
};
