import { DurableObject } from "cloudflare:workers";
import type { Env } from "./index";
import { accept, openSockets, playerOf, send } from "./sockets";

const TURNS_PER_SECOND = 10;
const TURN_MS = 1000 / TURNS_PER_SECOND;
const HASHES_KEPT = 10;

type Command = { k: "i"; d: unknown } | { k: "h"; n: number; h: string } | { k: "t" };

/** The players simulate the game. The room only sorts their inputs into turns, and compares their hashes. */
export class Match extends DurableObject<Env> {
  private readonly playersKeepTime = this.env.TURN_CLOCK === "players";
  // The start is the one thing stored: it gives the seed and the turn back after a sleep.
  private readonly startedAt = this.ctx.storage.kv.get<number>("startedAt") ?? this.begin();
  private turn = this.turnDue();
  private inputs: { player: string; input: unknown }[] = [];
  private hashes = new Map<number, string>();
  private desync: { turn: number } | null = null;
  private timer: ReturnType<typeof setTimeout> | null = null;
  private acksOwed: { socket: WebSocket; id: number }[] = [];

  override fetch(request: Request): Response {
    const { socket, response } = accept(this.ctx, request);
    const view = { seed: this.startedAt, turn: this.turn, entries: [], desync: this.desync };
    const clock = this.playersKeepTime
      ? { tick: 0, tickRate: 0, state: { ...view, clock: "players" } }
      : { tick: this.turn, tickRate: TURNS_PER_SECOND, state: view };
    send([socket], { t: "welcome", v: 1, you: playerOf(socket), seq: this.seq(), players: this.players(), ...clock });
    this.tellPresence();
    this.scheduleTurn();
    return response;
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    const { t, id, data } = parse(message);
    if (id === undefined) {
      send([socket], { t: "error", reason: "invalid_message" });
    } else if (t === "leave") {
      send([socket], { t: "ack", id, seq: this.seq() });
      socket.close(4003, "left");
    } else if (t !== "cmd" || !this.apply(playerOf(socket), data)) {
      send([socket], { t: "reject", id, reason: "invalid_command" });
    } else if (this.playersKeepTime) {
      send([socket], { t: "ack", id, seq: this.seq() });
    } else {
      this.acksOwed.push({ socket, id });
      this.scheduleTurn();
    }
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
    this.tellPresence();
  }

  private apply(player: string, command?: Command): boolean {
    if (command?.k === "i") this.inputs.push({ player, input: command.d });
    else if (command?.k === "h") this.compareHash(command.n, command.h);
    else if (command?.k === "t" && this.playersKeepTime) this.closeTurnsFor(player);
    else return false;
    return true;
  }

  private compareHash(turn: number, hash: string): void {
    const first = this.hashes.get(turn) ?? hash;
    this.hashes.set(turn, first);
    if (this.hashes.size > HASHES_KEPT) this.hashes.delete(Math.min(...this.hashes.keys()));
    if (hash === first || this.desync) return;
    this.desync = { turn };
    console.warn(`desync at turn ${turn}`);
    const tick = this.playersKeepTime ? 0 : this.turn;
    send(openSockets(this.ctx), { t: "patch", seq: this.seq(), tick, p: { desync: [this.desync] } });
  }

  // The players' clock: with no timer, the room is billed only while it handles a message.
  private closeTurnsFor(player: string): void {
    const count = this.turnDue() - this.turn;
    if (count <= 0) return;
    const turns = { tickflare: "turns", n: this.turn + 1, c: count, e: this.inputs.splice(0), b: player };
    this.turn += count;
    send(openSockets(this.ctx), { t: "msg", d: turns });
  }

  // The room's clock: the timer keeps the room awake, so it ends with the last player.
  private scheduleTurn(): void {
    if (this.playersKeepTime || this.timer !== null || openSockets(this.ctx).length === 0) return;
    const wait = this.startedAt + (this.turn + 1) * TURN_MS - Date.now();
    this.timer = setTimeout(() => this.closeTurn(), Math.max(0, wait));
  }

  private closeTurn(): void {
    const tick = ++this.turn;
    const seq = this.seq();
    const sockets = openSockets(this.ctx);
    send(sockets, { t: "patch", seq, tick, p: { turn: [tick], entries: [this.inputs.splice(0)] } });
    for (const { socket, id } of this.acksOwed.splice(0)) {
      if (sockets.includes(socket)) send([socket], { t: "ack", id, seq, tick });
    }
    this.timer = null;
    this.scheduleTurn();
  }

  private begin(): number {
    const now = Date.now();
    this.ctx.storage.kv.put("startedAt", now);
    return now;
  }

  private turnDue(): number {
    return Math.floor((Date.now() - this.startedAt) / TURN_MS);
  }

  /** Counts the changes to the view. Turns that go out as messages are not among them. */
  private seq(): number {
    return (this.playersKeepTime ? 0 : this.turn) + (this.desync ? 1 : 0);
  }

  private players() {
    return openSockets(this.ctx).map((socket) => ({ id: playerOf(socket), connected: true }));
  }

  private tellPresence(): void {
    send(openSockets(this.ctx), { t: "presence", players: this.players() });
  }
}

function parse(message: string | ArrayBuffer): { t?: string; id?: number; data?: Command } {
  try {
    return JSON.parse(String(message)) ?? {};
  } catch {
    return {};
  }
}
