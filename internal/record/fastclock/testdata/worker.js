// Each path starts one use of time in an object of that name, which notes the minutes at which things happen.
const MINUTE = 60_000;
const loadedAt = Date.now();

const starts = {
  async waits(room) {
    const elapsed = performance.now();
    setTimeout(() => room.note("timeout"), MINUTE);
    clearTimeout(setTimeout(() => room.note("cleared"), MINUTE));
    AbortSignal.timeout(2 * MINUTE).addEventListener("abort", () => room.note("signal"));
    let ticks = 0;
    const interval = setInterval(() => {
      if (++ticks < 3) return;
      clearInterval(interval);
      room.note("interval");
    }, MINUTE);
    scheduler.wait(4 * MINUTE).then(() => {
      room.note(`wait, by performance ${Math.round((performance.now() - elapsed) / MINUTE)}`);
    });
  },
  async nodeWaits(room) {
    const timers = await import("node:timers");
    const promises = await import("node:timers/promises");
    timers.setTimeout(() => room.note("timeout"), MINUTE).unref();
    timers.default.clearInterval(timers.default.setInterval(() => room.note("cleared"), MINUTE));
    promises.setTimeout(2 * MINUTE, "promise").then((value) => room.note(value));
    const signal = AbortSignal.timeout(4 * MINUTE);
    const iterate = async () => {
      for await (const value of promises.setInterval(3 * MINUTE, "interval", { signal })) room.note(value);
    };
    iterate().catch((error) => room.note(error.name));
  },
  chain: (room) => room.alarmIn(10),
  throws: (room) => room.alarmIn(10),
  // It holds a response of another object, whose body it never reads.
  async caller(room) {
    setInterval(() => {}, MINUTE);
    room.unread = await roomOf(room.env, "callee").fetch("http://room/callee/loaded");
  },
  async hoarder(room) {
    setTimeout(() => room.unread.arrayBuffer(), MINUTE);
    room.unread = await roomOf(room.env, "hoarded").fetch("http://room/hoarded/large");
  },
  async listener(room) {
    const response = await roomOf(room.env, "speaker").fetch("http://room/speaker/stream");
    response.text().then((text) => room.note(text));
  },
  once: (room) => room.alarmIn(10),
  slowAlarm: (room) => room.alarmIn(10),
  often: (room) => room.alarmIn(0.1),
  daily: (room) => room.alarmIn(24 * 60),
  // It stops by the date, long after the last alarm that is played.
  week: (room) => room.alarmIn(1),
  async cancelled(room) {
    await room.alarmIn(10);
    await room.ctx.storage.deleteAlarm();
  },
  interval: () => setInterval(() => {}, 10_000),
  timeouts: function again() {
    setTimeout(again, 10_000);
  },
  async expiry(room) {
    await room.env.KV.put("key", "kept", { expirationTtl: 15 * 60 });
    await room.alarmIn(10);
  },
  sqlStamps: (room) => room.ctx.storage.sql.exec("CREATE TABLE t (at DEFAULT CURRENT_TIMESTAMP); SELECT at FROM t"),
  sqlDecides: (room) => room.ctx.storage.sql.exec("SELECT 1 WHERE datetime('now', '-1 day') > 0"),
  queue: (room) => room.env.QUEUE.send("message", { delaySeconds: 600 }),
};

const alarms = {
  async chain(room) {
    if (room.note(`alarm of ${room.ctx.id.name}, life ${room.life}`) < 3) await room.alarmIn(10);
  },
  throws(room, { retryCount }) {
    room.note(`try ${retryCount}`);
    throw new Error("broken");
  },
  daily: (room) => room.alarmIn(24 * 60),
  week: (room) => room.minutes() < 7 * 24 * 60 && room.alarmIn(1),
  cancelled: (room) => room.note("alarm"),
  once: (room) => room.note("alarm"),
  interval: (room) => room.note("alarm"),
  often: (room) => room.alarmIn(0.1),
  async slowAlarm(room, { retryCount }) {
    room.note(`try ${retryCount}`);
    await scheduler.wait(MINUTE);
    room.note("done");
  },
  async expiry(room) {
    if (room.note(`${await room.env.KV.get("key")}`) < 2) await room.alarmIn(10);
  },
};

export class Room {
  constructor(ctx, env) {
    this.ctx = ctx;
    this.env = env;
    this.kv = ctx.storage.kv;
    this.life = (this.kv.get("life") ?? 0) + 1;
    this.kv.put("life", this.life);
  }

  minutes() {
    const now = new Date();
    return Math.floor((now - this.kv.get("began")) / MINUTE);
  }

  note(what) {
    const notes = [...(this.kv.get("notes") ?? []), `${this.minutes()} ${what}`];
    this.kv.put("notes", notes);
    return notes.length;
  }

  alarmIn(minutes) {
    return this.ctx.storage.setAlarm(Date.now() + minutes * MINUTE);
  }

  async fetch(request) {
    const [, name, step] = new URL(request.url).pathname.split("/");
    if (step === "start") {
      this.kv.put("name", name);
      this.kv.put("began", Date.now());
      await starts[name](this);
    }
    if (step === "join") return this.join();
    if (step === "loaded") return Response.json(loadedAt);
    if (step === "large") return new Response(new Uint8Array(1 << 20));
    if (step === "stream") return streamOf("one ", "two ", "three");
    if (step === "alarm") return Response.json(await this.ctx.storage.getAlarm());
    if (step === "setAlarm") await this.alarmIn(30);
    if (step === "delivered") this.note(step);
    return new Response((this.kv.get("notes") ?? []).join("; "));
  }

  join() {
    const { 0: client, 1: socket } = new WebSocketPair();
    this.kv.put("began", Date.now());
    this.ctx.acceptWebSocket(socket);
    this.ctx.setWebSocketAutoResponse(new WebSocketRequestResponsePair("ping", "pong"));
    return new Response(null, { status: 101, webSocket: client });
  }

  async webSocketMessage(socket, message) {
    if (message === "save") {
      await this.env.KV.put("saved", "yes");
      this.note("saved");
    }
    socket.send(String(this.life));
  }

  webSocketClose() {
    this.note("closed");
  }

  alarm(info) {
    return alarms[this.kv.get("name")](this, info);
  }
}

/** Sends a word each minute. */
function streamOf(...words) {
  const { readable, writable } = new IdentityTransformStream();
  const writer = writable.getWriter();
  for (const [i, word] of words.entries()) setTimeout(() => writer.write(new TextEncoder().encode(word)), i * MINUTE);
  setTimeout(() => writer.close(), words.length * MINUTE);
  return new Response(readable);
}

const roomOf = (env, name) => env.ROOM.get(env.ROOM.idFromName(name));

export default {
  fetch: (request, env) => roomOf(env, new URL(request.url).pathname.split("/")[1]).fetch(request),
  queue: (_, env) => roomOf(env, "queue").fetch("http://room/queue/delivered"),
};
