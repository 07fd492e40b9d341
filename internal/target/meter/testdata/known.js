// A Worker whose usage is known. /BINDING/NAME/ACTION runs one action in one object.
import { DurableObject, RpcTarget, WorkerEntrypoint } from "cloudflare:workers";

const keptSetTimeout = setTimeout;
const sleep = (ms) => new Promise((resolve) => keptSetTimeout(resolve, ms));

// What the objects saw of their own awake time, by name. The Worker answers /observed from it and wakes nobody.
const observed = {};
function observe({ ctx }) {
  const began = Date.now();
  return () => {
    observed[ctx.id.name] = (observed[ctx.id.name] ?? 0) + Date.now() - began;
  };
}

function accepted(accept) {
  const [client, server] = Object.values(new WebSocketPair());
  accept(server);
  return new Response(null, { status: 101, webSocket: client });
}

const actions = {
  nothing() {},

  // Answers with the cursors' own counts.
  sql({ ctx: { storage } }) {
    const cursors = [];
    const exec = (query) => {
      cursors.push(storage.sql.exec(query));
      return cursors.at(-1);
    };
    exec("CREATE TABLE t (a, b)");
    exec("CREATE INDEX by_b ON t (b)");
    storage.transactionSync(() => exec("INSERT INTO t VALUES (1, 1), (2, 2), (3, 3), (4, 4), (5, 5)"));
    exec("SELECT * FROM t").toArray();
    exec("SELECT count(a) FROM t").one();
    exec("SELECT * FROM t").next();
    exec("SELECT * FROM t").raw().toArray();
    for (const row of exec("SELECT * FROM t")) if (row.a === 3) break;
    exec("DELETE FROM t WHERE a > 3");
    const total = (name) => cursors.reduce((sum, cursor) => sum + cursor[name], 0);
    return Response.json({ rowsRead: total("rowsRead"), rowsWritten: total("rowsWritten") });
  },
  table: ({ ctx }) => void ctx.storage.sql.exec("CREATE TABLE t (a)"),
  statements: ({ ctx }) => void ctx.storage.sql.exec("INSERT INTO t VALUES (1), (2); INSERT INTO t VALUES (3);"),
  // Making a table writes two rows and reads one.
  migration: ({ ctx }) => void ctx.storage.sql.exec("INSERT INTO t VALUES (4), (5); CREATE TABLE u (a)"),
  async keys({ ctx: { storage } }) {
    await storage.put("big", "x".repeat(9000));
    await storage.put({ a: 1, b: 2, skipped: undefined });
    await storage.get("big");
    await storage.get(["a", "b", "missing"]);
    await storage.list();
    await storage.transaction(async (transaction) => {
      await transaction.put("c", await transaction.get("a"));
    });
    await storage.delete(["a", "missing"]);
  },
  syncKeys({ ctx: { storage } }) {
    storage.kv.put("a", 1);
    storage.kv.put("b", 2);
    storage.kv.get("a");
    Array.from(storage.kv.list());
    storage.kv.delete("a");
  },
  deleteAll: ({ ctx }) => ctx.storage.deleteAll(),
  alarm: ({ ctx }, query) => ctx.storage.setAlarm(Number(query.get("at"))),
  deleteAlarm: ({ ctx }) => ctx.storage.deleteAlarm(),

  hibernatable: ({ ctx }) => accepted((socket) => ctx.acceptWebSocket(socket)),
  accepted: (room) =>
    accepted((socket) => {
      const done = observe(room);
      socket.onmessage = ({ data }) => socket.send(data);
      socket.accept();
      socket.addEventListener("close", () => {
        socket.close(1000);
        setTimeout(done, 200);
      });
    }),
  refusing: () =>
    accepted((socket) => {
      socket.accept();
      socket.close(4000, "room full");
    }),
  faulty: () =>
    accepted((socket) => {
      socket.accept();
      socket.addEventListener("message", actions.throw);
    }),

  async handler(room) {
    const done = observe(room);
    await Promise.all([sleep(300), sleep(200), scheduler.wait(250)]);
    done();
  },
  interval(room) {
    const done = observe(room);
    let ticks = 0;
    const interval = setInterval(() => {
      if (++ticks < 10) return;
      clearInterval(interval);
      done();
    }, 30);
    clearTimeout(setTimeout(() => {}, 60_000));
  },
  loop(room) {
    const done = observe(room);
    (async () => {
      for (let i = 0; i < 10; i++) await (i % 2 ? sleep(30) : scheduler.wait(30));
      done();
    })();
  },
  outbound(room, query) {
    fetch(query.get("url"))
      .then((response) => response.text())
      .then(observe(room));
  },
  neighbour(room) {
    room.env.PLAIN.get(room.env.PLAIN.idFromName("helper"))
      .fetch("http://room/PLAIN/helper/handler")
      .then(observe(room));
  },
  blocked(room) {
    room.ctx.blockConcurrencyWhile(() => sleep(300).then(observe(room)));
  },
  nodeTimer(room) {
    setTimeout(() => {}, 60_000).close();
    const timer = setTimeout(observe(room), 200);
    setTimeout(() => timer.refresh(), 100);
  },
  forever: () => void setInterval(() => {}, 50),
  abort: ({ ctx }) => ctx.abort("on purpose"),
  reset: ({ ctx }) => ctx.blockConcurrencyWhile(() => Promise.reject(new Error("reset on purpose"))),
  throw() {
    throw new RangeError("on purpose");
  },
};

async function act(room, request) {
  const url = new URL(request.url);
  return (await actions[url.pathname.split("/")[3]](room, url.searchParams)) ?? new Response("done");
}

class Seat extends RpcTarget {
  #number = 7;
  number() {
    setTimeout(() => {}, 200);
    return this.#number;
  }
}

export class Room extends DurableObject {
  #secret = 20;
  fetch(request) {
    return act(this, request);
  }
  webSocketMessage(socket, message) {
    socket.send(message);
  }
  webSocketClose(socket) {
    socket.close(1000);
  }
  alarm() {}
  async twice() {
    return this.once() + (await sleep(1).then(() => this.once()));
  }
  once() {
    return this.#secret;
  }
  get title() {
    return this.constructor.name;
  }
  seat() {
    return new Seat();
  }
}

export class Plain {
  constructor(ctx, env) {
    Object.assign(this, { ctx, env });
  }
  fetch = (request) => act(this, request);
}

export class Side extends WorkerEntrypoint {
  fetch() {
    return new Response("side");
  }
}

export default {
  async fetch(request, env) {
    const [, binding, name, action] = new URL(request.url).pathname.split("/");
    if (binding === "observed") return Response.json(observed[name] ?? 0);
    const stub = env[binding].get(env[binding].idFromName(name));
    if (action === "rpc") return Response.json([await stub.twice(), await stub.title, await stub.seat().number()]);
    return stub.fetch(request).catch((error) => new Response(String(error), { status: 500 }));
  },
};
