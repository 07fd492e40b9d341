import { DurableObject, env as importedEnv, WorkerEntrypoint } from "cloudflare:workers";

const failure = async (action: () => unknown) => {
  try {
    return `no error: ${await action()}`;
  } catch (error) {
    return error.message;
  }
};

export class Room extends DurableObject {
  session() {
    return this.env.SESSIONS.get("shared");
  }

  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    this.ctx.acceptWebSocket(server);
    return new Response(null, { status: 101, webSocket: client });
  }

  webSocketMessage(socket: WebSocket, message: string) {
    if (message === "throw") throw new Error("bad move");
    if (message === "reject") Promise.reject(new Error("nobody waits"));
    else if (message === "close") socket.close(4001, "over");
    else socket.send(message);
  }
}

export class Lobby extends DurableObject {
  hasSql() {
    return failure(() => this.ctx.storage.sql.exec("select 1")).then((text) => text.startsWith("no error"));
  }
}

export class Scores extends WorkerEntrypoint {
  session() {
    return this.env.SESSIONS.get("shared");
  }
}

const routes = {
  edge: (request: Request, env) => [
    request.headers.get("CF-Connecting-IP"),
    request.cf.country,
    env.MODE,
    env.BOARD.size,
    env.VERSION.id.length,
  ],

  async kv(_, { SESSIONS: kv, OTHER: other }) {
    await kv.put("p/é 1", '{"hp":3}', { metadata: { team: "röd" }, expirationTtl: 600 });
    await kv.put("p/2", new Uint8Array([1, 2]));
    await kv.put("p/3", "gone");
    await kv.delete("p/3");
    const first = await kv.list({ prefix: "p/", limit: 1 });
    const second = await kv.list({ prefix: "p/", cursor: first.cursor });
    const [last] = second.keys;
    return [
      await kv.get("p/é 1", "json"),
      (await kv.getWithMetadata("p/é 1")).metadata,
      [...new Uint8Array(await kv.get("p/2", "arrayBuffer"))],
      [...(await kv.get(["p/é 1", "p/3"], "json")).values()],
      await other.get("p/2"),
      [first.keys, first.list_complete, second.list_complete],
      [last.name, last.metadata, Math.round((last.expiration - Date.now() / 1000) / 60)],
      (await failure(() => kv.put("p/4", "", { expirationTtl: 5 }))).includes("at least 60"),
    ];
  },

  async everywhere(_, env) {
    await env.SESSIONS.put("shared", "seen");
    return [
      await env.ROOM.getByName("a").session(),
      await env.SCORES.session(),
      await importedEnv.SESSIONS.get("shared"),
    ];
  },

  async limit(_, env) {
    const admit = async (key: string) => (await env.JOINS.limit({ key })).success;
    // A new window may begin at any moment, but not twice.
    const tries = await Promise.all(["a", "a", "a", "a", "a"].map(admit));
    return [tries[0], tries[1], tries.includes(false), await admit("b")];
  },

  async cache() {
    await caches.default.put("http://game.test/", new Response("kept", { headers: { "Cache-Control": "max-age=60" } }));
    return (await caches.default.match("http://game.test/")).text();
  },

  unbound: (_, __, ctx) => ctx.exports.Lobby.getByName("a").hasSql(),
  asset: async (_, env) => (await env.ASSETS.fetch("http://game.test/rules.txt")).text(),
  inner: () => "inner",
  self: async (_, env) => (await env.SELF.fetch("http://game.test/api/inner")).json(),
  present: (_, env) => [Boolean(env.INDEX), typeof env.INDEX.query, JSON.stringify({ ...env }).length > 0],
  unavailable: (_, env) => failure(() => env.INDEX.query([1])),
  outbound: (request: Request) => failure(async () => (await fetch(request.headers.get("Outside"))).text()),

  fail() {
    console.log("about to fail", { turn: 3 });
    throw new Error("no such room");
  },
};

export default {
  async fetch(request: Request, env, ctx) {
    const route = new URL(request.url).pathname.replace("/api/", "");
    if (route === "socket") return env.ROOM.getByName("a").fetch(request);
    return Response.json(await routes[route](request, env, ctx));
  },
};
