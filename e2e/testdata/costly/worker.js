// A room whose costs are not in its storage. Each message names the thing to do.
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  board = this.env.BOARDS.getByName(`board-${this.ctx.id.name}`);

  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(socket, message) {
    socket.send("heard");
    try {
      await this[message]();
    } catch {
      // The game goes on without an answer.
    }
  }

  quiet() {}

  print() {
    console.log("a move");
  }

  async ask() {
    await Promise.all([fetch("https://judge.example/verdict"), (async () => this.env.AI.run("a model"))()]);
  }

  async subscribe() {
    await this.board.subscribe(() => this.quiet());
  }

  async poll() {
    await this.board.poll(() => this.quiet());
  }
}

export class Board extends DurableObject {
  subscribe(callback) {
    this.subscriber ??= callback.dup();
  }

  async poll(callback) {
    await callback();
  }
}

export default {
  fetch: (request, env) => env.ROOMS.getByName(new URL(request.url).pathname.slice(1)).fetch(request),
};
