// A ticking room whose name holds a region that all rooms share. MODE makes it strain the runtime.
export class Room {
  constructor(ctx, env) {
    Object.assign(this, { ctx, env });
  }
  fetch(request) {
    if (request.headers.get("Upgrade") !== "websocket") return new Response("ok");
    const [client, socket] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(socket);
    this.ticks ??= setInterval(() => {
      for (const open of this.openSockets()) open.send("{}");
    }, 100);
    return new Response(null, { status: 101, webSocket: client });
  }
  async webSocketMessage(socket, text) {
    const kept = [];
    while (this.env.MODE === "spin");
    while (this.env.MODE === "hoard") kept.push(new Array(1e6).fill(1.5));
    for (let i = 0; this.env.MODE === "breed"; i++) await this.env.ROOM.getByName(`x${i}`).fetch("http://room/");
    socket.send(JSON.stringify({ re: JSON.parse(text).id }));
  }
  webSocketClose(socket) {
    socket.close(1000);
    if (this.openSockets().some((open) => open !== socket)) return;
    clearInterval(this.ticks);
    this.ticks = undefined;
  }
  webSocketError(socket) {
    this.webSocketClose(socket);
  }
  openSockets() {
    return this.ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
  }
}

export default {
  fetch(request, env) {
    const name = new URL(request.url).pathname.slice(1);
    if (name === "new") return Response.json({ region: "eu", code: `eu-${crypto.randomUUID()}` });
    return env.ROOM.getByName(name).fetch(request);
  },
};
