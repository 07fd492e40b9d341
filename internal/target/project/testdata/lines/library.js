// The test puts this in node_modules.
import { DurableObject } from "cloudflare:workers";

export function save(storage) {
  storage.kv.put("saved", 1);
}

export class Server extends DurableObject {
  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    this.ctx.storage.kv.get("name"); // @library
    return new Response(null, { status: 101, webSocket: client });
  }
  webSocketMessage(socket) {
    this.onMessage(socket);
  }
}
