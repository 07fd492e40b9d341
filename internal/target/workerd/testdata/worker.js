import { DurableObject } from "cloudflare:workers";

export class Counter extends DurableObject {
  async fetch() {
    const count = (this.ctx.storage.kv.get("count") ?? 0) + 1;
    this.ctx.storage.kv.put("count", count);
    return Response.json({ count, size: this.ctx.storage.sql.databaseSize });
  }
}

export const side = { fetch: () => new Response("side") };

export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    const argument = url.searchParams.get("q");
    switch (url.pathname) {
      case "/count":
        return env.COUNTER.getByName("one").fetch(request);
      case "/binding":
        return Response.json(env[argument]);
      case "/log":
        console.log(argument);
        return new Response();
      case "/outbound":
        return fetch(argument).catch(() => new Response("blocked"));
      default: {
        let sum = 0;
        for (let i = 0; i < 5e7; i++) sum += Math.sqrt(i);
        return new Response(String(sum));
      }
    }
  },
};
