// A lounge that copes with rude guests, but for the faults that FAULTS lists.

import { DurableObject } from "cloudflare:workers";

/** @typedef {{ LOUNGES: DurableObjectNamespace, FAULTS: string }} Env */
/** @typedef {{ name: string, visit: string }} Guest */
/** @typedef {"ghost" | "mute" | "cold-alarm" | "roster" | "stale-close" | "one-ticket"} Fault */

const SWEEP_MS = 30_000;

/** @extends {DurableObject<Env>} */
export class Lounge extends DurableObject {
  kv = this.ctx.storage.kv;
  /** @type {string | undefined} */
  title;

  /** @param {Fault} fault */
  has(fault) {
    return this.env.FAULTS.split(",").includes(fault);
  }

  /** @param {Request} request */
  async fetch(request) {
    const url = new URL(request.url);
    const name = url.searchParams.get("name");
    if (this.has("one-ticket") && this.kv.get(`used:${name}`)) return new Response("used", { status: 401 });
    this.kv.put(`used:${name}`, true);
    this.title = url.pathname;
    await this.ctx.storage.setAlarm(Date.now() + SWEEP_MS);

    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    if (name) {
      this.seat(socket, name);
    } else {
      socket.send(JSON.stringify({ type: "denied" }));
      socket.close(4001, "no name");
    }
    return new Response(null, { status: 101, webSocket: client });
  }

  /**
   * @param {WebSocket} socket
   * @param {string} name
   */
  seat(socket, name) {
    const visit = crypto.randomUUID();
    socket.serializeAttachment({ name, visit });
    this.kv.put(`seat:${name}`, visit);
    /** @type {string[]} */
    const guests = this.kv.get("guests") ?? [];
    if (this.has("roster") || !guests.includes(name)) guests.push(name);
    this.kv.put("guests", guests);
    socket.send(JSON.stringify({ type: "hello", guests }));
  }

  /**
   * @param {WebSocket} socket
   * @param {string} text
   */
  webSocketMessage(socket, text) {
    /** @type {Guest | null} */
    const guest = socket.deserializeAttachment();
    if (guest && this.kv.get(`seat:${guest.name}`) && socket.readyState === WebSocket.OPEN) {
      socket.send(JSON.stringify({ type: "done", re: JSON.parse(text).id }));
    }
  }

  /** @param {WebSocket} socket */
  webSocketClose(socket) {
    if (!this.has("mute")) socket.close(1000);
    /** @type {Guest | null} */
    const guest = socket.deserializeAttachment();
    if (!guest) return;
    const seat = `seat:${guest.name}`;
    if (this.has("stale-close") || this.kv.get(seat) === guest.visit) this.kv.delete(seat);
  }

  async alarm() {
    if (this.has("cold-alarm") && !this.title) throw new Error("no title");
    const present = this.ctx.getWebSockets().filter((ws) => this.has("ghost") || ws.readyState === WebSocket.OPEN);
    if (present.length > 0) await this.ctx.storage.setAlarm(Date.now() + SWEEP_MS);
  }
}

/** @type {ExportedHandler<Env>} */
export default {
  fetch: (request, env) => env.LOUNGES.getByName(new URL(request.url).pathname).fetch(request),
};
