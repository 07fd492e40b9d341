// A lobby gives each player the first table that has a free seat. A table is awake while anyone sits at it.
import { DurableObject } from "cloudflare:workers";

export class Lobby extends DurableObject {
  change(table, by) {
    const seated = this.ctx.storage.kv.get("seated") ?? [];
    seated[table] = (seated[table] ?? 0) + by;
    this.ctx.storage.kv.put("seated", seated);
  }

  seat(seats) {
    const table = [...(this.ctx.storage.kv.get("seated") ?? []), 0].findIndex((count) => count < seats);
    this.change(table, 1);
    return table;
  }

  async startNews(days) {
    this.ctx.storage.kv.put("until", Date.now() + days * 86_400_000);
    if (!(await this.ctx.storage.getAlarm())) await this.alarm();
  }

  async stopOldNews() {
    if (this.ctx.storage.kv.get("until") < Date.now()) await this.ctx.storage.deleteAlarm();
  }

  async alarm() {
    await this.ctx.storage.setAlarm(Date.now() + 3_600_000);
    await this.env.QUEUE.send("news");
  }
}

export class Table extends DurableObject {
  fetch() {
    const [client, server] = Object.values(new WebSocketPair());
    server.accept();
    server.addEventListener("close", () => {
      server.close(1000);
      this.env.LOBBY.getByName("all").change(Number(this.ctx.id.name), -1);
    });
    return new Response(null, { status: 101, webSocket: client });
  }
}

export default {
  async fetch(request, env) {
    const query = new URL(request.url).searchParams;
    if (query.has("ttl")) {
      await env.KV.put(crypto.randomUUID(), "x".repeat(100_000), { expirationTtl: Number(query.get("ttl")) });
    }
    if (query.has("news")) await env.LOBBY.getByName("all").startNews(Number(query.get("news")));
    const table = await env.LOBBY.getByName("all").seat(Number(query.get("seats")));
    return env.TABLE.getByName(String(table)).fetch(request);
  },
  scheduled: (_, env) => env.LOBBY.getByName("all").stopOldNews(),
  queue: (_, env) => env.KV.put("news", "none"),
};
