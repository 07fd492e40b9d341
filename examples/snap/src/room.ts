// Four players lay cards on one pile, and every move is logged for a replay.
// It plays well on a laptop. It also has two faults that real games have had, for Roomscope to find.

import { DurableObject } from "cloudflare:workers";

const SEATS = 4;
const KEPT_MS = 5 * 60_000;

interface Env {
  ROOM: DurableObjectNamespace<Room>;
}

export default {
  fetch(request, env) {
    const name = new URL(request.url).pathname.match(/^\/rooms\/([\w-]+)$/)?.[1];
    if (name && request.headers.get("Upgrade") === "websocket") return env.ROOM.getByName(name).fetch(request);
    return new Response("Not found", { status: 404 });
  },
} satisfies ExportedHandler<Env>;

export class Room extends DurableObject<Env> {
  // FAULT 1: the pile is only in memory, so it is empty after every deploy and every quiet spell.
  // The cure is to store it when it changes, and to load it here.
  private pile: number[] = [];

  override fetch(request: Request): Response {
    const player = new URL(request.url).searchParams.get("player") ?? "";
    const seated = new Set(this.openSockets().flatMap((socket) => this.ctx.getTags(socket)));
    if (seated.size >= SEATS && !seated.has(player)) return new Response("The table is full", { status: 409 });

    this.ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS moves (player TEXT, card INTEGER)");
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket, [player]);
    socket.send(JSON.stringify({ type: "welcome", pile: this.pile.length }));
    return new Response(null, { status: 101, webSocket: client });
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    const { id, card } = JSON.parse(String(message));
    const [player] = this.ctx.getTags(socket);
    const { sql } = this.ctx.storage;
    this.pile.push(card);
    sql.exec("INSERT INTO moves VALUES (?, ?)", player, card);

    // FAULT 2: this reads every earlier move for each new one, and rows read are billed.
    // The cure is last_insert_rowid(), which is the same number.
    const move = sql.exec("SELECT count(*) AS moves FROM moves").one().moves;

    socket.send(JSON.stringify({ type: "done", re: id }));
    const laid = JSON.stringify({ type: "laid", move, player, card, pile: this.pile.length });
    for (const other of this.openSockets()) other.send(laid);
  }

  override async webSocketClose(socket: WebSocket): Promise<void> {
    socket.close(1000);
    await this.ctx.storage.setAlarm(Date.now() + KEPT_MS);
  }

  // Stored bytes are billed until they are deleted, so an empty room goes after a while.
  override async alarm(): Promise<void> {
    if (this.openSockets().length === 0) await this.ctx.storage.deleteAll();
  }

  private openSockets(): WebSocket[] {
    return this.ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
  }
}
