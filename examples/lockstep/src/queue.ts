import { DurableObject } from "cloudflare:workers";
import { accept, openSockets, playerOf, send } from "./sockets";

const PLAYERS_IN_MATCH = 2;

/** A matchmaking queue. Its open sockets are the whole of its state. */
export class Queue extends DurableObject {
  override fetch(request: Request): Response {
    const { response } = accept(this.ctx, request);
    const waiting = openSockets(this.ctx);
    if (waiting.length === PLAYERS_IN_MATCH) {
      send(waiting, { t: "match", room: crypto.randomUUID(), players: waiting.map(playerOf) });
      for (const socket of waiting) socket.close(1000);
    }
    return response;
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }
}
