// A table at which every move is told to everyone. MODE says what it does with a third player,
// or that play and ticks begin only after a countdown.

import { DurableObject } from "cloudflare:workers";

/** @typedef {"open" | "refuse" | "watch" | "spread" | "crash" | "countdown"} Mode */
/** @typedef {{ TABLES: DurableObjectNamespace, MODE: Mode }} Env */

const SEATS = 2;
const COUNTDOWN_MS = 5000;
const TICK_MS = 100;

/** @extends {DurableObject<Env>} */
export class Table extends DurableObject {
  begun = this.env.MODE !== "countdown" || this.ctx.storage.kv.get("begun") === true;
  ticking = false;

  fetch() {
    const seat = this.ctx.getWebSockets().length;
    if (this.env.MODE === "refuse" && seat >= SEATS) return new Response("full", { status: 409 });
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    server.serializeAttachment(seat);
    if (!this.begun && seat === 0) {
      setTimeout(() => {
        this.begun = true;
        this.ctx.storage.kv.put("begun", true);
        this.tell({ type: "go" });
        this.tick();
      }, COUNTDOWN_MS);
    }
    if (this.begun && this.env.MODE === "countdown" && !this.ticking) this.tick();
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

  tick() {
    this.ticking = this.ctx.getWebSockets().some((socket) => socket.readyState === WebSocket.OPEN);
    if (!this.ticking) return;
    this.tell({ type: "tick", n: Math.round(Date.now() / TICK_MS) });
    setTimeout(() => this.tick(), TICK_MS);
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
