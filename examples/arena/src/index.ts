// A ticking arena: players walk about a field, and everyone sees everyone ten times a second.

import { DurableObject } from "cloudflare:workers";

const TICK_MS = 100;
const SAVE_EVERY_TICKS = 50;
const ALARM_MS = 30_000;
const SILENCE_MS = 6_000;
const FIELD = 1000;
const LONGEST_STEP = 10;

interface Env {
  ARENA: DurableObjectNamespace<Arena>;
}

interface World {
  tick: number;
  positions: Record<string, { x: number; y: number }>;
}

export default {
  fetch(request, env) {
    const room = new URL(request.url).pathname.match(/^\/arenas\/([\w-]+)$/)?.[1];
    if (!room) return new Response("Not found", { status: 404 });
    if (request.headers.get("Upgrade") !== "websocket") return new Response("Expected a WebSocket", { status: 426 });
    return env.ARENA.getByName(room).fetch(request);
  },
} satisfies ExportedHandler<Env>;

export class Arena extends DurableObject<Env> {
  private world: World;
  private timer: ReturnType<typeof setTimeout> | null = null;
  private nextTickAt = 0;
  private heardAt = new WeakMap<WebSocket, number>();

  constructor(ctx: DurableObjectState, env: Env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    ctx.storage.sql.exec("CREATE TABLE IF NOT EXISTS joins (player TEXT, at INTEGER)");
    this.world = ctx.storage.kv.get<World>("world") ?? { tick: 0, positions: {} };
  }

  override fetch(request: Request): Response {
    const player = new URL(request.url).searchParams.get("player") ?? "";
    if (!/^[a-z\d]{1,32}$/i.test(player)) return new Response("Expected ?player=NAME", { status: 400 });

    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket, [player]);
    this.ctx.storage.sql.exec("INSERT INTO joins VALUES (?, ?)", player, Date.now());
    socket.send(JSON.stringify({ type: "welcome", you: player }));
    this.start();
    return new Response(null, { status: 101, webSocket: client });
  }

  override webSocketMessage(socket: WebSocket, message: string | ArrayBuffer): void {
    this.heardAt.set(socket, Date.now());
    this.start();
    const { type, id, dx, dy } = parse(message);
    if (type !== "move" || !isStep(dx) || !isStep(dy)) {
      socket.send(JSON.stringify({ type: "error", re: id, reason: "illegal move" }));
      return;
    }
    const position = this.positionOf(socket);
    position.x = (position.x + dx + FIELD) % FIELD;
    position.y = (position.y + dy + FIELD) % FIELD;
    socket.send(JSON.stringify({ type: "moved", re: id }));
  }

  override webSocketClose(socket: WebSocket): void {
    socket.close(1000);
  }

  // A timer dies with a restart and an alarm does not, so the alarm brings the ticks back.
  override alarm(): void {
    if (this.timer === null) this.start();
    else this.ctx.storage.setAlarm(Date.now() + ALARM_MS);
  }

  private start(): void {
    if (this.timer !== null || this.openSockets().length === 0) return;
    this.ctx.storage.setAlarm(Date.now() + ALARM_MS);
    this.nextTickAt = Date.now();
    this.scheduleTick();
  }

  // A room is billed for as long as it has a timer, players or not.
  private stop(): void {
    this.timer = null;
    this.ctx.storage.kv.put("world", this.world);
    this.ctx.storage.deleteAlarm();
  }

  // Deadlines, because setInterval drifts.
  private scheduleTick(): void {
    this.nextTickAt += TICK_MS;
    this.timer = setTimeout(() => this.tick(), Math.max(0, this.nextTickAt - Date.now()));
  }

  private tick(): void {
    this.closeSilentSockets();
    const sockets = this.openSockets();
    if (sockets.length === 0) {
      this.stop();
      return;
    }
    const tick = ++this.world.tick;
    const players = sockets.map((socket) => ({ id: this.playerOf(socket), ...this.positionOf(socket) }));
    const frame = JSON.stringify({ type: "frame", tick, players });
    for (const socket of sockets) socket.send(frame);
    if (tick % SAVE_EVERY_TICKS === 0) this.ctx.storage.kv.put("world", this.world);
    this.scheduleTick();
  }

  // A phone that loses its signal sends no close, and would keep the room ticking for nobody.
  private closeSilentSockets(): void {
    const now = Date.now();
    for (const socket of this.openSockets()) {
      const pingedAt = this.ctx.getWebSocketAutoResponseTimestamp(socket)?.getTime() ?? 0;
      const heardAt = Math.max(this.heardAt.get(socket) ?? now, pingedAt);
      if (now - heardAt > SILENCE_MS) socket.close(4100, "silent");
      else this.heardAt.set(socket, heardAt);
    }
  }

  // A socket that was closed on a silent peer stays in the list, as CLOSING.
  private openSockets(): WebSocket[] {
    return this.ctx.getWebSockets().filter((socket) => socket.readyState === WebSocket.OPEN);
  }

  private playerOf(socket: WebSocket): string {
    return this.ctx.getTags(socket)[0];
  }

  private positionOf(socket: WebSocket) {
    const player = this.playerOf(socket);
    if (!Object.hasOwn(this.world.positions, player)) this.world.positions[player] = { x: FIELD / 2, y: FIELD / 2 };
    return this.world.positions[player];
  }
}

function isStep(value: unknown): value is number {
  return typeof value === "number" && Math.abs(value) <= LONGEST_STEP;
}

function parse(message: string | ArrayBuffer): Record<string, unknown> {
  try {
    return JSON.parse(String(message)) ?? {};
  } catch {
    return {};
  }
}
