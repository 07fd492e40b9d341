// A room that keeps its moves in the way that MODE says. With CAP it keeps only so many.
export class Room {
  moves = 0;
  constructor(ctx, env) {
    Object.assign(this, { ctx, env });
  }
  fetch() {
    const [client, socket] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(socket);
    return new Response(null, { status: 101, webSocket: client });
  }
  async webSocketMessage(socket, text) {
    this.moves++;
    const kept = Math.min(this.moves, Number(this.env.CAP ?? Infinity));
    for (const mode of this.env.MODE.split("+")) await this[mode](kept, socket);
    socket.send(JSON.stringify({ re: JSON.parse(text).id }));
  }
  attachment(moves, socket) {
    socket.serializeAttachment("x".repeat(400 * moves));
  }
  value(moves) {
    this.ctx.storage.put("moves", "x".repeat(4400 * moves)).catch(() => {});
  }
  async d1(moves) {
    if (this.moves !== 20) return;
    await this.env.DB.exec("CREATE TABLE IF NOT EXISTS replays (moves)");
    const replay = "é".repeat(50_001 * moves);
    await this.env.DB.prepare("INSERT INTO replays VALUES (?)").bind(replay).run();
  }
  // It counts, and reads no clock, so that a busy machine does not shorten it.
  cpu(moves) {
    for (let i = 0; moves === 25 && i < 5e7; i++) this.noise = (this.noise * 31 + i) | 0;
  }
  throws(moves) {
    if (moves > 30) throw new Error("no cards left");
  }
  webSocketClose(socket) {
    socket.close(1000);
  }
}

export default {
  fetch: (request, env) => env.ROOM.getByName(new URL(request.url).pathname).fetch(request),
};
