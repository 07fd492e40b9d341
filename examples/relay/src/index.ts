// A relay: the game runs on the players' machines, and the room passes each message on to the others unread.

import { DurableObject } from "cloudflare:workers";

interface Env {
  RELAY: DurableObjectNamespace<Relay>;
}

export default {
  fetch(request, env) {
    const room = new URL(request.url).pathname.match(/^\/relay\/([\w-]+)$/)?.[1];
    if (!room) return new Response("Not found", { status: 404 });
    if (request.headers.get("Upgrade") !== "websocket") return new Response("Expected a WebSocket", { status: 426 });
    return env.RELAY.getByName(room).fetch(request);
  },
} satisfies ExportedHandler<Env>;

export class Relay extends DurableObject<Env> {
  override fetch(): Response {
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    return new Response(null, { status: 101, webSocket: client });
  }

  override webSocketMessage(sender: WebSocket, message: string | ArrayBuffer): void {
    for (const socket of this.ctx.getWebSockets()) {
      if (socket !== sender && socket.readyState === WebSocket.OPEN) socket.send(message);
    }
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }
}
