// A table at which every move is told to everyone. MODE says what it does with a third player.

import { DurableObject } from "cloudflare:workers";

/** @typedef {"open" | "refuse" | "watch" | "spread" | "crash" | "countdown"} Mode */
/** @typedef {{ TABLES: DurableObjectNamespace, MODE: Mode }} Env */

const SEATS = 2;
const COUNTDOWN_MS = 2000;

/** @extends {DurableObject<Env>} */
export class Table extends DurableObject {
  begun = this.env.MODE !== "countdown";

  fetch() {
    const seat = this.ctx.getWebSockets().length;
    if (this.env.MODE === "refuse" && seat >= SEATS) return new Response("full", { status: 409 });
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    server.serializeAttachment(seat);
    if (!this.begun && seat === 0) {
      setTimeout(() => {
        this.begun = true;
        this.tell({ type: "go" });
      }, COUNTDOWN_MS);
    }
    return new Response(null, { status: 101, webSocket: client });
  }

  /** @param {WebSocket} socket @param {string} text */
  webSocketMessage(socket, text) {
    const { id } = JSON.parse(text);
    const extra = socket.deserializeAttachment() >= SEATS;
    if (this.env.MODE === "crash" && this.ctx.getWebSockets().length > SEATS) throw new Error("too many");
    if (!this.begun || (this.env.MODE === "watch" && extra)) {
      socket.send(JSON.stringify({ type: "no", re: id }));
      return;
    }
    socket.send(JSON.stringify({ type: "yes", re: id }));
    this.tell({ type: "moved", board: "x".repeat(500) });
  }

  /** @param {object} message */
  tell(message) {
    for (const socket of this.ctx.getWebSockets()) socket.send(JSON.stringify(message));
  }
}

let arrivals = 0;

export default {
  /** @param {Request} request @param {Env} env */
  fetch(request, env) {
    const table = env.MODE === "spread" ? Math.floor(arrivals++ / SEATS) : 0;
    return env.TABLES.getByName(`${new URL(request.url).pathname}/${table}`).fetch(request);
  },
};
