// A room that does for each message what a small game does: it reads, writes and answers.
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS places (id INTEGER PRIMARY KEY, x)");
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(socket, text) {
    const { type, x } = JSON.parse(text);
    if (type === "save") {
      this.ctx.storage.sql.exec("SELECT x FROM places").toArray();
      this.ctx.storage.sql.exec("INSERT OR REPLACE INTO places VALUES (1, ?)", x);
    }
    socket.send(text);
  }
}

export default { fetch: (request, env) => env.ROOM.getByName("busy").fetch(request) };
