// A room whose players add to a pile. It also tells what may differ anyway: a clock, an id and where cursors are.
// MODE joins its faults with "+":
//   names     it knows its sockets' names only from memory
//   audience  it broadcasts only to the sockets that it remembers
//   unsaved   it never stores the pile
//   timer     it stores the pile only every 20 s
//   ticks     it sends the pile five times a second
//   accepted  it accept()s its sockets, and so cannot hibernate
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  names = new Map();
  cursors = {};
  session = crypto.randomUUID();

  constructor(ctx, env) {
    super(ctx, env);
    this.pile = ctx.storage.kv.get("pile") ?? 0;
  }

  is(mode) {
    return this.env.MODE.split("+").includes(mode);
  }

  fetch(request) {
    const [client, server] = Object.values(new WebSocketPair());
    const name = new URL(request.url).searchParams.get("name");
    if (this.is("accepted")) {
      server.accept();
      server.addEventListener("message", (event) => this.webSocketMessage(server, event.data));
      server.addEventListener("close", () => this.webSocketClose(server));
    } else {
      this.ctx.acceptWebSocket(server);
      server.serializeAttachment(name);
    }
    this.names.set(server, name);
    if (this.is("ticks")) this.ticker ??= setInterval(() => this.broadcast({ type: "tick", pile: this.pile }), 200);
    if (this.is("timer")) this.saver ??= setInterval(() => this.ctx.storage.kv.put("pile", this.pile), 20_000);
    server.send(JSON.stringify({ type: "hello", session: this.session, pile: this.pile, cursors: this.cursors }));
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(socket, text) {
    const name = this.names.get(socket) ?? (this.is("names") ? undefined : socket.deserializeAttachment());
    if (!name) return;
    const { id, x } = JSON.parse(text);
    this.cursors[name] = x;
    this.pile++;
    if (!this.is("unsaved") && !this.is("timer")) this.ctx.storage.kv.put("pile", this.pile);
    socket.send(JSON.stringify({ type: "done", re: id }));
    this.broadcast({ type: "added", pile: this.pile, now: Date.now(), cursors: this.cursors });
  }

  webSocketClose(socket) {
    this.names.delete(socket);
    if (this.names.size === 0) {
      clearInterval(this.ticker);
      clearInterval(this.saver);
      this.ticker = undefined;
      this.saver = undefined;
    }
    socket.close(1000);
  }

  broadcast(message) {
    const remembered = this.is("audience") || this.is("accepted");
    for (const socket of remembered ? this.names.keys() : this.ctx.getWebSockets()) {
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
    }
  }
}

export default {
  fetch: (request, env) => env.ROOM.getByName(new URL(request.url).pathname).fetch(request),
};
