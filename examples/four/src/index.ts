// A board for two. It holds no timer and saves every move, so it hibernates and survives a restart.

import { DurableObject } from "cloudflare:workers";
import { drop, type Game, legalMoves, newGame, type State } from "./rules";

const KEPT_MS = 10 * 60_000;
const LONGEST_KEY = 64;

interface Env {
  BOARD: DurableObjectNamespace<Board>;
}

interface Saved {
  /** Each seat's key, which its player made up and shows again to return. */
  keys: string[];
  game: Game;
}

export default {
  async fetch(request, env) {
    const { pathname } = new URL(request.url);
    if (request.method === "POST" && pathname === "/api/rooms") {
      const code = crypto.randomUUID();
      await env.BOARD.getByName(code).open();
      return Response.json({ code }, { status: 201 });
    }
    const code = pathname.match(/^\/api\/rooms\/([\w-]+)\/socket$/)?.[1];
    if (code && request.headers.get("Upgrade") === "websocket") return env.BOARD.getByName(code).fetch(request);
    return new Response("Not found", { status: 404 });
  },
} satisfies ExportedHandler<Env>;

export class Board extends DurableObject<Env> {
  private board = this.ctx.storage.kv.get<Saved>("board");

  open(): void {
    this.save({ keys: [], game: newGame() });
  }

  override fetch(request: Request): Response {
    const { board } = this;
    const key = new URL(request.url).searchParams.get("key");
    if (!board) return new Response("No such room", { status: 404 });
    if (!key || key.length > LONGEST_KEY) return new Response("Expected a key", { status: 400 });
    if (!board.keys.includes(key)) {
      if (board.keys.length === 2) return new Response("Both seats are taken", { status: 409 });
      board.keys.push(key);
      this.save(board);
    }

    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    socket.serializeAttachment(board.keys.indexOf(key));
    this.show(board);
    return new Response(null, { status: 101, webSocket: client });
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    const { board } = this;
    const column = columnIn(message);
    if (!board || board.keys.length < 2 || board.game.turn !== socket.deserializeAttachment()) {
      socket.send(JSON.stringify({ type: "error", reason: "not your turn" }));
    } else if (column === undefined || !legalMoves(board.game).includes(column)) {
      socket.send(JSON.stringify({ type: "error", reason: "not a legal move" }));
    } else {
      board.game = drop(board.game, column);
      this.save(board);
      this.show(board);
    }
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  // Stored bytes are billed until they are deleted, so a board goes ten minutes after its last move.
  override async alarm(): Promise<void> {
    this.board = undefined;
    for (const socket of this.ctx.getWebSockets()) socket.close(1000, "The room has closed");
    await this.ctx.storage.deleteAll();
  }

  private save(board: Saved): void {
    this.board = board;
    this.ctx.storage.kv.put("board", board);
    this.ctx.storage.setAlarm(Date.now() + KEPT_MS);
  }

  private show({ keys, game }: Saved): void {
    for (const socket of this.ctx.getWebSockets()) {
      const state: State = { type: "state", seat: socket.deserializeAttachment(), started: keys.length === 2, game };
      if (socket.readyState === WebSocket.OPEN) socket.send(JSON.stringify(state));
    }
  }
}

function columnIn(message: string | ArrayBuffer): number | undefined {
  try {
    const { type, column } = JSON.parse(String(message));
    return type === "drop" ? column : undefined;
  } catch {
    return undefined;
  }
}
