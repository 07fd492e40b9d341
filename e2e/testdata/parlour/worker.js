// A room for bots. /new makes a code and sets a cookie, /who tells a player what the Worker sees of it, and a socket
// adds to a count, after a delay if it is asked to.
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  fetch(request) {
    if (!request.headers.get("upgrade")) return Response.json({ type: "count", count: this.add() });
    if (this.ctx.getWebSockets().length >= 3) return new Response("The room is full", { status: 409 });
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    server.send(JSON.stringify({ type: "hello", cookie: request.headers.get("cookie") }));
    server.send(JSON.stringify({ type: "count", count: this.ctx.storage.kv.get("count") ?? 0 }));
    const offered = request.headers.get("sec-websocket-protocol");
    const headers = offered ? { "sec-websocket-protocol": offered } : {};
    return new Response(null, { status: 101, webSocket: client, headers });
  }

  async webSocketClose(socket) {
    if (this.lateClose) await scheduler.wait(500);
    socket.close(1000);
  }

  add() {
    const count = (this.ctx.storage.kv.get("count") ?? 0) + 1;
    this.ctx.storage.kv.put("count", count);
    return count;
  }

  async webSocketMessage(socket, data) {
    if (typeof data !== "string") return socket.send(new Uint8Array(data).reverse());
    const { wait, cheat, bye, lateClose } = JSON.parse(data);
    this.lateClose ||= lateClose;
    if (wait) await scheduler.wait(wait);
    if (socket.readyState !== WebSocket.OPEN) return;
    if (bye) return socket.close(1000, "game over");
    socket.send(JSON.stringify(cheat ? { type: "no" } : { type: "count", count: this.add(), now: Date.now() }));
  }
}

export default {
  async fetch(request, env) {
    const { pathname, searchParams } = new URL(request.url);
    if (searchParams.has("slow")) await scheduler.wait(8000);
    if (pathname === "/new") return Response.json({ code: `c${crypto.randomUUID().slice(0, 6)}` });
    if (pathname === "/closed") return new Response("Come back later", { status: 429 });
    if (pathname === "/login") {
      return new Response(null, {
        status: 303,
        headers: { location: "/who", "set-cookie": `n=${searchParams.get("n")}` },
      });
    }
    if (pathname === "/who") {
      return Response.json({ cookie: request.headers.get("cookie"), ip: request.headers.get("cf-connecting-ip") });
    }
    return env.ROOM.getByName(pathname.split("/")[2]).fetch(request);
  },
};
