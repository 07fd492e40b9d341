// Rooms that hold a known amount of memory. Each message says what to keep: {kind, mb, keep, in}.
import { DurableObject } from "cloudflare:workers";

/** @type {Record<string, () => unknown>} Each makes a million bytes. */
const MEGABYTE = {
  array: () => new Array(125_000).fill(Math.random()),
  string: () => new TextDecoder().decode(new Uint8Array(1e6).fill(65)),
  buffer: () => new Uint8Array(1e6).fill(1),
};

/**
 * @param {string} kind
 * @param {number} mb
 */
const make = (kind, mb) => Array.from({ length: mb }, MEGABYTE[kind]);

/** @type {unknown[]} */
const forAllRooms = [];

export class Room extends DurableObject {
  /** @type {unknown[]} */
  kept = [];

  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  /**
   * @param {WebSocket} socket
   * @param {string} text
   */
  webSocketMessage(socket, text) {
    const order = JSON.parse(text);
    const list = order.in === "module" ? forAllRooms : this.kept;
    list.push(make(order.kind, order.mb));
    if (list.length > order.keep) list.shift();
    socket.send("kept");
  }

  /** @param {WebSocket} socket */
  webSocketClose(socket) {
    socket.close(1000);
  }
}

export default {
  /**
   * @param {Request} request
   * @param {{ rooms: DurableObjectNamespace }} env
   */
  fetch: (request, env) => env.rooms.getByName(new URL(request.url).pathname.slice(1)).fetch(request),
};
