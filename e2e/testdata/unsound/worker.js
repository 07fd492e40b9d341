// A room that answers each message with its id, unless MODE says otherwise.
export class Room {
  constructor(ctx, env) {
    this.ctx = ctx;
    this.mode = env.MODE;
    this.messages = 0;
  }

  fetch() {
    const [client, socket] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(socket);
    socket.send(JSON.stringify({ type: "lobby" }));
    if (this.mode === "crash-at-once") socket.close(1011, "boom");
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(socket, text) {
    const { id } = JSON.parse(text);
    const others = this.ctx.getWebSockets().filter((other) => other.readyState === WebSocket.OPEN).length - 1;
    this.messages++;
    if (this.mode === "crash" && this.messages > 2) return socket.close(1011, "bug");
    if (this.mode === "goodbye" && this.messages > 2) return socket.close(1000);
    if (this.mode === "eliminate" && others > 0) return socket.close(4000);
    if (this.mode === "error") return socket.send(JSON.stringify({ type: "error", re: id, message: "unknown move" }));
    if (this.mode === "reject") Promise.reject(new Error("nobody waits for this"));
    if (this.mode === "outbound") await fetch("http://127.0.0.1:1/");
    socket.send(JSON.stringify({ re: id, error: null }));
  }

  webSocketClose(socket) {
    socket.close(1000);
    if (this.mode === "throw-on-close") throw new Error("too late to matter");
  }
}

export default {
  fetch(request, env) {
    const room = new URL(request.url).pathname;
    if (room === "/new") return new Response("the database is down", { status: 500 });
    return env.ROOM.getByName(room).fetch(request);
  },
};
