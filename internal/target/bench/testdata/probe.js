// The bench with a /how that also tells of its timers, writes and alarm. The query can make
// happen at once what takes the runtime long, or what it never does locally. It is for one room.

import { DurableObject } from "cloudflare:workers";
import { BenchRoom as RealRoom } from "./room.js";

export { default, IdleRoom } from "./worker.js";

const timers = new Set();
const { setTimeout: realSetTimeout, clearTimeout: realClearTimeout } = globalThis;
const realNow = Date.now;
let skippedMs = 0;

Date.now = () => realNow() + skippedMs;
globalThis.setTimeout = (callback, ms) => {
  const timer = realSetTimeout(() => {
    timers.delete(timer);
    callback();
  }, ms);
  timers.add(timer);
  return timer;
};
globalThis.clearTimeout = (timer) => {
  timers.delete(timer);
  realClearTimeout(timer);
};

export class BenchRoom extends DurableObject {
  #instance;
  #rowsWritten = 0;

  constructor(ctx, env) {
    super(ctx, env);
    const { sql } = ctx.storage;
    const exec = sql.exec.bind(sql);
    sql.exec = (...query) => {
      const cursor = exec(...query);
      this.#rowsWritten += cursor.rowsWritten;
      return cursor;
    };
  }

  get #room() {
    this.#instance ??= new RealRoom(this.ctx, this.env);
    return this.#instance;
  }

  async fetch(request) {
    const { pathname, searchParams } = new URL(request.url);
    if (!pathname.endsWith("/how")) return this.#room.fetch(request);
    if (searchParams.has("evict")) {
      for (const timer of timers) clearTimeout(timer);
      this.#instance = undefined;
      return Response.json({});
    }
    if (searchParams.has("alarm")) {
      await this.ctx.storage.deleteAlarm();
      this.alarm();
    }
    skippedMs += Number(searchParams.get("skipMs"));
    if (searchParams.has("waitMs"))
      await new Promise((done) => realSetTimeout(done, Number(searchParams.get("waitMs"))));
    const how = await this.#room.fetch(request).json();
    const alarm = await this.ctx.storage.getAlarm();
    const alarmInMs = alarm && alarm - Date.now();
    return Response.json({ ...how, timers: timers.size, rowsWritten: this.#rowsWritten, alarmInMs });
  }

  webSocketMessage(socket, data) {
    this.#room.webSocketMessage(socket, data);
  }

  webSocketClose(socket, code) {
    this.#room.webSocketClose(socket, code);
  }

  webSocketError(socket) {
    this.#room.webSocketError(socket);
  }

  alarm() {
    this.#room.alarm();
  }
}
