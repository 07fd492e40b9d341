// A Worker that fails in each way that the meter tells apart. /NAME/ACTION runs one action in one object.
const stub = (env, name) => env.ROOM.get(env.ROOM.idFromName(name));

const actions = {
  reject() {
    for (let i = 0; i < 50; i++) Promise.reject(new Error("rejected"));
  },
  async caught() {
    await (async () => Promise.reject(new Error("caught")))().catch(() => {});
  },
  async timer() {
    setTimeout(async () => {
      throw new Error("in a timer");
    });
    await scheduler.wait(20);
  },
  throw() {
    throw new Error("thrown");
  },
  relay: ({ env }) => stub(env, "inner").fetch("http://room/inner/throw"),
  abort: ({ ctx }) => ctx.abort("on purpose"),
  relayAbort: ({ env }) => stub(env, "inner").fetch("http://room/inner/abort"),
  async abortLater({ ctx }) {
    setTimeout(async () => ctx.abort("on purpose"));
    await scheduler.wait(60_000);
  },
  socket() {
    const [client, server] = Object.values(new WebSocketPair());
    server.accept();
    return new Response(null, { status: 101, webSocket: client });
  },
};

export class Room {
  constructor(ctx, env) {
    Object.assign(this, { ctx, env });
  }
  async fetch(request) {
    return (await actions[new URL(request.url).pathname.split("/")[2]](this)) ?? new Response("done");
  }
}

export default {
  fetch: (request, env) => stub(env, new URL(request.url).pathname.split("/")[1]).fetch(request),
};
