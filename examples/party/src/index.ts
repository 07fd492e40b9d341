// A tug of war on partyserver: every pull moves the rope, and everyone sees where it is.

import { type Connection, routePartykitRequest, Server, type WSMessage } from "partyserver";

interface Env {
  Tug: DurableObjectNamespace<Tug>;
}

export default {
  async fetch(request, env) {
    return (await routePartykitRequest(request, env)) ?? new Response("Not found", { status: 404 });
  },
} satisfies ExportedHandler<Env>;

export class Tug extends Server<Env> {
  // Without this line the room is billed for as long as anyone is connected.
  static override options = { hibernate: true };

  private rope = 0;

  override onStart(): void {
    this.rope = this.ctx.storage.kv.get<number>("rope") ?? 0;
  }

  override onConnect(connection: Connection): void {
    connection.send(JSON.stringify({ type: "rope", at: this.rope }));
  }

  override onMessage(connection: Connection, message: WSMessage): void {
    if (message !== "left" && message !== "right") {
      connection.send(JSON.stringify({ type: "error", reason: "pull left or right" }));
      return;
    }
    this.rope += message === "left" ? -1 : 1;
    this.ctx.storage.kv.put("rope", this.rope);
    this.broadcast(JSON.stringify({ type: "rope", at: this.rope, by: connection.id }));
  }
}
