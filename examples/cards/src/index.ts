// A turn-based card game. A table holds no timer, so it hibernates while its players think.

import { DurableObject } from "cloudflare:workers";
import { deal, type Game, isOver, lay, SEATS } from "./game";

const TURN_MS = 30_000;

interface Env {
  TABLE: DurableObjectNamespace<Table>;
}

interface Saved {
  hostKey: string;
  seats: { name: string; session: string; host: boolean }[];
  game?: Game;
}

export default {
  async fetch(request, env) {
    const { pathname } = new URL(request.url);
    if (request.method === "POST" && pathname === "/api/tables") {
      const code = crypto.randomUUID();
      return Response.json({ code, hostKey: await env.TABLE.getByName(code).open() }, { status: 201 });
    }

    const [, code, part] = pathname.match(/^\/api\/tables\/([\w-]+)\/(seats|socket)$/) ?? [];
    if (part === "seats" && request.method === "POST") {
      const { name, hostKey } = parse(await request.text());
      if (typeof name !== "string") return new Response("Expected a name", { status: 400 });
      const session = await env.TABLE.getByName(code).sit(name, String(hostKey));
      if (!session) return new Response("No seat at this table", { status: 409 });
      const cookie = `session=${session}; Path=/api/tables/${code}; Secure; HttpOnly; SameSite=Strict`;
      return new Response(null, { status: 204, headers: { "Set-Cookie": cookie } });
    }
    if (part === "socket" && request.headers.get("Upgrade") === "websocket") {
      return env.TABLE.getByName(code).fetch(request);
    }
    return new Response("Not found", { status: 404 });
  },
} satisfies ExportedHandler<Env>;

export class Table extends DurableObject<Env> {
  private table = this.ctx.storage.kv.get<Saved>("table");

  /** Opens the table, and returns the key to the host's seat. */
  open(): string {
    this.table = { hostKey: crypto.randomUUID(), seats: [] };
    this.save();
    return this.table.hostKey;
  }

  /** Returns the session of a new seat. One seat is kept for the host. */
  sit(name: string, hostKey: string): string | undefined {
    if (!this.table) return;
    const host = hostKey === this.table.hostKey;
    const taken = this.table.seats.filter((seat) => seat.host === host).length;
    if (taken === (host ? 1 : SEATS - 1)) return;
    const session = crypto.randomUUID();
    this.table.seats.push({ name, session, host });
    this.save();
    return session;
  }

  override fetch(request: Request): Response {
    const session = request.headers.get("Cookie")?.match(/(?:^|; )session=([\w-]+)/)?.[1];
    const seat = this.table?.seats.findIndex((seat) => seat.session === session) ?? -1;
    if (!this.table || seat < 0) return new Response("Take a seat first", { status: 401 });

    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    socket.serializeAttachment(seat);
    send(socket, { type: "seated", seat });
    this.show(this.table);
    return new Response(null, { status: 101, webSocket: client });
  }

  override async webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): Promise<void> {
    const refusal = this.apply(socket.deserializeAttachment(), parse(message));
    send(socket, refusal ? { type: "error", reason: refusal } : { type: "done" });
    if (this.table && !refusal) await this.moveOn(this.table);
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  // An alarm, unlike a timer, lets the table sleep. It plays for a slow player and clears a deserted table.
  override async alarm(): Promise<void> {
    if (!this.table || this.openSockets().length === 0) return this.clear();
    const { game } = this.table;
    if (game) lay(game, game.turn, game.hands[game.turn][0]);
    await this.moveOn(this.table);
  }

  private apply(seat: number, { type, card }: Record<string, unknown>): string | undefined {
    const { table } = this;
    if (!table) return "the match is over";
    if (table.game) return type === "play" ? lay(table.game, seat, Number(card)) : "expected a play";
    if (type !== "deal" || !table.seats[seat].host) return "the host has yet to deal";
    if (table.seats.length < SEATS) return "a seat is empty";
    table.game = deal();
  }

  private async moveOn(table: Saved): Promise<void> {
    if (table.game && isOver(table.game)) {
      for (const socket of this.openSockets()) send(socket, { type: "over", tricks: table.game.tricks });
      return this.clear();
    }
    this.save();
    this.show(table);
  }

  private show({ seats, game }: Saved): void {
    const sockets = this.openSockets();
    for (const socket of sockets) {
      const seat: number = socket.deserializeAttachment();
      if (game) send(socket, { type: "state", turn: seats[game.turn].name, laid: game.laid, hand: game.hands[seat] });
      else send(socket, { type: "lobby", full: sockets.length >= SEATS });
    }
  }

  private save(): void {
    this.ctx.storage.kv.put("table", this.table);
    this.ctx.storage.setAlarm(Date.now() + TURN_MS);
  }

  // Stored bytes are billed until they are deleted.
  private async clear(): Promise<void> {
    this.table = undefined;
    await this.ctx.storage.deleteAlarm();
    await this.ctx.storage.deleteAll();
  }

  private openSockets(): WebSocket[] {
    return this.ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
  }
}

function send(socket: WebSocket, message: object): void {
  socket.send(JSON.stringify(message));
}

function parse(message: string | ArrayBuffer): Record<string, unknown> {
  try {
    return JSON.parse(String(message)) ?? {};
  } catch {
    return {};
  }
}
