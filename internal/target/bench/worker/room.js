// The bench room: what happens when a player comes, speaks or goes, and when a tick falls due.

import { DurableObject } from "cloudflare:workers";
import { Audiences } from "./audiences.js";
import { Clock } from "./clock.js";
import { compressionHeaders } from "./compression.js";
import { deadlineOf } from "./deadline.js";
import { Faults } from "./faults.js";
import { readCommand, readMessage } from "./messages.js";
import { Player } from "./player.js";
import { Presence } from "./presence.js";
import { Store } from "./store.js";
import { World } from "./world.js";

/** @import { Setup } from "./messages.js" */

const SAVE_INTERVAL_MS = 5_000;
const ALARM_AHEAD_MS = 30_000;
// An abort in the same turn as its ack would lose the ack.
const RESTART_DELAY_MS = 50;

const CLOSE_NORMAL = 1000;
const CLOSE_REPLACED = 4000;
const CLOSE_FULL = 4001;
const CLOSE_SEAT_GONE = 4003;
const CLOSE_SILENT = 4100;
// These describe how a socket ended, and may not be sent in a close frame.
const UNSENDABLE_CLOSE_CODES = [1004, 1005, 1006, 1015];

export class BenchRoom extends DurableObject {
  #deadline;
  #faults;
  #store;
  #starts;
  #world;
  #audiences;
  #presence = new Presence();
  #clock = new Clock((ticks) => this.#tick(ticks));
  /** @type {Map<WebSocket, Player>} */
  #bySocket = new Map();
  #nextPlace = 0;
  // Moves wait for the next frame, so that one seq always means one state, in a welcome too.
  #waitingMoves = 0;
  #restartAsked = false;
  #saveDueAt = 0;

  /**
   * @param {DurableObjectState} ctx
   * @param {Cloudflare.Env & { BENCH_FAULT?: string, BENCH_DEADLINE?: string }} env
   */
  constructor(ctx, env) {
    super(ctx, env);
    ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    this.#deadline = deadlineOf(env);
    this.#faults = new Faults(env.BENCH_FAULT);
    this.#store = new Store(ctx.storage.sql);
    this.#starts = this.#store.countStart();
    this.#world = new World(this.#store.load());
    this.#audiences = new Audiences(this.#world, this.#faults);
    this.#recoverPlayers();
  }

  /** @param {Request} request */
  fetch(request) {
    const url = new URL(request.url);
    if (url.pathname.split("/")[3] === "how") {
      const { tick, moves } = this.#world;
      const connected = this.#bySocket.size;
      return Response.json({ tick, moves, starts: this.#starts, connected, actor: this.ctx.id.toString() });
    }
    const { 0: client, 1: socket } = new WebSocketPair();
    this.ctx.acceptWebSocket(socket);
    this.#join(socket, url.searchParams);
    return new Response(null, { status: 101, webSocket: client, headers: compressionHeaders(request, url) });
  }

  /**
   * @param {WebSocket} socket
   * @param {string | ArrayBuffer} data
   */
  webSocketMessage(socket, data) {
    const player = this.#bySocket.get(socket);
    if (!player || this.#endIfOverdue()) return;
    const allowed = player.hear(Date.now());
    const message = readMessage(data);
    if ("error" in message) player.sendFrame({ t: "error", reason: allowed ? message.error : "rate_limited" });
    else if (!allowed) player.sendFrame({ t: "reject", id: message.id, reason: "rate_limited" });
    else if (message.t === "leave") this.#leave(player, message.id);
    else this.#command(player, message.id, message.data);
  }

  /**
   * @param {WebSocket} socket
   * @param {number} code
   */
  webSocketClose(socket, code) {
    // When the close itself woke the room, its player was not among those recovered.
    const player = this.#bySocket.get(socket) ?? Player.recover(socket);
    // A close frame that is not answered leaves the player waiting.
    if (player) this.#dismiss(player, UNSENDABLE_CLOSE_CODES.includes(code) ? CLOSE_NORMAL : code, "");
  }

  /** @param {WebSocket} socket */
  webSocketError(socket) {
    this.webSocketClose(socket, CLOSE_NORMAL);
  }

  /** The alarm is there to start a room that was evicted while it ticked; the constructor does the rest. */
  alarm() {
    if (this.#clock.running) this.ctx.storage.setAlarm(Date.now() + ALARM_AHEAD_MS);
  }

  /** Takes up the sockets that outlived the room's last time in memory. */
  #recoverPlayers() {
    const players = this.ctx
      .getWebSockets()
      .filter((socket) => socket.readyState === WebSocket.OPEN)
      .flatMap((socket) => Player.recover(socket) ?? [])
      .sort((a, b) => a.place - b.place);
    for (const player of players) {
      this.#admit(player);
      this.#nextPlace = player.place + 1;
    }
    this.#presence.recover(players);
    // In event mode the players hold what was saved. A ticking room has gone back in time.
    if (!this.#world.setup || players.length === 0) return;
    for (const player of players) this.#welcome(player);
    this.#startTicking(this.#world.setup);
  }

  /**
   * @param {WebSocket} socket
   * @param {URLSearchParams} query
   */
  #join(socket, query) {
    const { setup } = this.#world;
    const replaced = this.#presence.find(query.get("player") ?? "");
    if (!replaced && setup && this.#bySocket.size >= setup.maxPlayers) {
      socket.close(CLOSE_FULL, "room_full");
      return;
    }
    if (replaced) this.#release(replaced, CLOSE_REPLACED, "replaced");
    const player = Player.join(socket, query, replaced?.place ?? this.#nextPlace++);
    this.#admit(player);
    this.#presence.seat(player);
    this.#welcome(player);
    this.#presence.announce();
    this.#faults.afterWelcome(player);
    if (setup && !this.#clock.running && !this.#faults.staysStoppedAfterRestart) this.#startTicking(setup);
  }

  /** @param {Player} player */
  #admit(player) {
    this.#bySocket.set(player.socket, player);
    this.#audiences.add(player);
  }

  /** @param {Player} player */
  #welcome(player) {
    const { seq, tick, setup } = this.#world;
    player.send(
      `{"t":"welcome","v":${player.version},"you":${JSON.stringify(player.id)},"seq":${seq},"tick":${tick},` +
        `"tickRate":${setup?.rate ?? 0},"state":${this.#audiences.viewText(player)},` +
        `"players":${this.#presence.listFor(player)}}`,
    );
  }

  /**
   * @param {Player} player
   * @param {number} id
   * @param {unknown} data
   */
  #command(player, id, data) {
    const command = readCommand(data);
    if (!command) {
      player.sendFrame({ t: "reject", id, reason: "invalid_command" });
      return;
    }
    player.owe(id);
    if (command.type === "setup") {
      this.#setUp(command.setup);
      return;
    }
    if (command.type === "move") this.#waitingMoves++;
    if (command.type === "restart") this.#restartAsked = true;
    if (!this.#clock.running) this.#answerAtOnce(player);
  }

  /**
   * Event mode. The runtime holds back whatever is sent after a write until that write is safe.
   * @param {Player} player
   */
  #answerAtOnce(player) {
    const from = this.#world.seq;
    if (this.#advance(0)) {
      this.#faults.saveMoves(() => this.#store.save(this.#world.toSave()));
      this.#audiences.sendPatches(from);
    }
    player.acknowledge(this.#world.seq);
    this.#restartIfAsked();
  }

  /** @param {Setup} setup */
  #setUp(setup) {
    this.#advance(0);
    this.#world.setUp(setup);
    this.#store.save(this.#world.toSave());
    this.#audiences = new Audiences(this.#world, this.#faults);
    for (const player of this.#bySocket.values()) {
      this.#audiences.add(player);
      this.#audiences.sendState(player);
      player.acknowledge(this.#world.seq, this.#world.tick);
    }
    this.#startTicking(setup);
  }

  /**
   * @param {Player} player
   * @param {number} id
   */
  #leave(player, id) {
    player.owe(id);
    player.acknowledge(this.#world.seq);
    this.#dismiss(player, CLOSE_SEAT_GONE, "left");
  }

  /**
   * Ends a player's connection and gives up the seat.
   * @param {Player} player
   * @param {number} code
   * @param {string} reason
   */
  #dismiss(player, code, reason) {
    this.#release(player, code, reason);
    this.#presence.unseat(player);
    this.#presence.announce();
    if (this.#bySocket.size > 0) return;
    this.#faults.roomEmptied();
    if (this.#clock.running && !this.#faults.ticksWhenEmpty) this.#stopTicking();
  }

  /**
   * Ends a player's connection without waiting for a close event, which a dead peer never causes.
   * @param {Player} player
   * @param {number} code
   * @param {string} reason
   */
  #release(player, code, reason) {
    this.#bySocket.delete(player.socket);
    this.#audiences.remove(player);
    player.close(code, reason);
  }

  /** @param {Setup} setup */
  #startTicking(setup) {
    const now = Date.now();
    // Silence before the ticks began was allowed.
    for (const player of this.#bySocket.values()) player.heardAt = now;
    this.#saveDueAt = now + SAVE_INTERVAL_MS;
    this.#clock.start(setup.rate);
    this.ctx.storage.setAlarm(now + ALARM_AHEAD_MS);
  }

  #stopTicking() {
    this.#clock.stop();
    this.#advance(0);
    this.#store.save(this.#world.toSave());
    this.ctx.storage.deleteAlarm();
    this.#restartIfAsked();
  }

  /** @param {number} ticks */
  #tick(ticks) {
    if (this.#endIfOverdue()) return;
    const now = Date.now();
    this.#faults.duringTick(now);
    if (this.#advance(ticks)) this.#audiences.sendPatches();
    for (const player of this.#bySocket.values()) player.acknowledge(this.#world.seq, this.#world.tick);
    // After the frames, which would otherwise wait for the write.
    if (now >= this.#saveDueAt) {
      this.#store.save(this.#world.toSave());
      while (this.#saveDueAt <= now) this.#saveDueAt += SAVE_INTERVAL_MS;
    }
    this.#dismissSilent(now);
    this.#restartIfAsked();
  }

  /**
   * Applies the waiting moves and runs ticks, and reports whether the state changed.
   * @param {number} ticks
   */
  #advance(ticks) {
    const moves = this.#waitingMoves;
    this.#waitingMoves = 0;
    return this.#world.advance(ticks, moves);
  }

  /** @param {number} now */
  #dismissSilent(now) {
    const since = now - (this.#world.setup?.silenceMs ?? Number.POSITIVE_INFINITY);
    for (const player of this.#bySocket.values()) {
      if (player.heardAt > since) continue;
      // Keepalives are answered by the runtime, which is asked only when it matters.
      player.heardAt = this.ctx.getWebSocketAutoResponseTimestamp(player.socket)?.getTime() ?? 0;
      if (player.heardAt <= since) this.#dismiss(player, CLOSE_SILENT, "silent");
    }
  }

  /** Past the deadline the room stops, whatever its fault. */
  #endIfOverdue() {
    if (Date.now() < this.#deadline) return false;
    for (const player of this.#bySocket.values()) this.#release(player, CLOSE_SEAT_GONE, "deadline");
    if (this.#clock.running) this.#stopTicking();
    return true;
  }

  #restartIfAsked() {
    if (!this.#restartAsked) return;
    this.#restartAsked = false;
    setTimeout(() => this.ctx.abort("a player sent restart"), RESTART_DELAY_MS);
  }
}

/** The same room in a namespace of its own, so that its usage is counted apart. */
export class IdleRoom extends BenchRoom {}
