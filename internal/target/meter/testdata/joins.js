// A room that writes 1 row to start, 2 for a join, 4 for a leave, 8 for a message and 16 in a loop that a join starts.
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  started = this.write(1);

  write(rows) {
    for (let row = 0; row < rows; row++) this.ctx.storage.put(`row${row}`, 1);
  }

  fetch(request) {
    if (!request.headers.has("Upgrade")) return new Response();
    const [client, server] = Object.values(new WebSocketPair());
    if (this.ctx.id.name === "hibernating") {
      this.ctx.acceptWebSocket(server);
    } else {
      server.accept();
      server.addEventListener("message", () => this.webSocketMessage(server));
      server.addEventListener("close", () => this.webSocketClose(server));
    }
    this.write(2);
    this.loop();
    return new Response(null, { status: 101, webSocket: client });
  }

  async loop() {
    for (let turn = 0; turn < 3; turn++) await scheduler.wait(50);
    this.write(16);
  }

  webSocketMessage(socket) {
    this.write(8);
    socket.send("done");
  }

  webSocketClose(socket) {
    this.write(4);
    socket.close(1000);
  }
}

export default {
  fetch: (request, env) => env.ROOM.getByName(new URL(request.url).pathname.slice(1)).fetch(request),
};
