// A table that counts votes and lists its guests. Unless MODE is sound, it breaks every kind of invariant.

import { DurableObject } from "cloudflare:workers";

/** @typedef {{ TABLES: DurableObjectNamespace, MODE: string }} Env */

/** @extends {DurableObject<Env>} */
export class Table extends DurableObject {
  sound = this.env.MODE === "sound";

  /** @returns {number} */
  votes() {
    return this.ctx.storage.kv.get("votes") ?? 0;
  }

  /** @param {Request} request */
  fetch(request) {
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    const name = new URL(request.url).searchParams.get("name");
    /** @type {(string | null)[]} */
    const guests = this.ctx.storage.kv.get("guests") ?? [];
    if (!this.sound || !guests.includes(name)) guests.push(name);
    this.ctx.storage.kv.put("guests", guests);
    socket.send(JSON.stringify({ type: "hello", guests, votes: this.votes() }));
    return new Response(null, { status: 101, webSocket: client });
  }

  /**
   * @param {WebSocket} socket
   * @param {string} text
   */
  async webSocketMessage(socket, text) {
    const { id, wait } = JSON.parse(text);
    if (wait !== undefined) {
      const before = this.votes();
      await scheduler.wait(wait);
      const votes = (this.sound ? this.votes() : before) + 1;
      this.ctx.storage.kv.put("votes", votes);
      for (const other of this.ctx.getWebSockets()) {
        const state = { type: "state", votes, shown: this.sound ? votes : crypto.randomUUID() };
        if (other.readyState === WebSocket.OPEN) other.send(JSON.stringify(state));
      }
    }
    if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify({ type: "done", re: id }));
  }

  /** @param {WebSocket} socket */
  webSocketClose(socket) {
    socket.close(1000);
  }
}

/** @type {ExportedHandler<Env>} */
export default {
  fetch: (request, env) => env.TABLES.getByName(new URL(request.url).pathname).fetch(request),
};
