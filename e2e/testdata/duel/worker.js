// Two players take ten turns between them. With TURN_MS, whoever thinks for longer than that loses at once.
const TURNS = 10;

export class Duel {
  // Accepted sockets keep the room awake, so a match costs as much as it lasts.
  sockets = [];
  turn = 0;

  constructor(_ctx, env) {
    this.turnMs = Number(env.TURN_MS);
  }

  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    server.accept();
    server.addEventListener("message", () => this.next());
    server.addEventListener("close", () => this.leave(server));
    if (this.sockets.push(server) === 2) this.next();
    return new Response(null, { status: 101, webSocket: client });
  }

  next() {
    clearTimeout(this.deadline);
    if (this.turn === TURNS) return this.end();
    this.sockets[this.turn++ % 2].send('{"type":"turn"}');
    if (this.turnMs) this.deadline = setTimeout(() => this.end(), this.turnMs);
  }

  end() {
    for (const socket of this.sockets) socket.send('{"type":"over"}');
  }

  leave(socket) {
    clearTimeout(this.deadline);
    socket.close(1000);
  }
}

export default {
  fetch: (request, env) => env.ROOMS.getByName(new URL(request.url).pathname.slice(1)).fetch(request),
};
