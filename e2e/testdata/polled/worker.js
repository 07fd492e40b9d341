// A room with no socket. A POST adds to its count, and a GET reads it. Under /forgetful it keeps that in memory alone.
import { DurableObject } from "cloudflare:workers";

export class Room extends DurableObject {
  count = 0;

  /** @param {Request} request */
  fetch(request) {
    const saves = !request.url.includes("/forgetful/");
    if (saves) this.count = this.ctx.storage.kv.get("count") ?? 0;
    if (request.method === "POST") {
      this.count++;
      if (saves) this.ctx.storage.kv.put("count", this.count);
    }
    return Response.json({ type: "count", count: this.count });
  }
}

export default {
  /** @param {Request} request @param {{ROOM: DurableObjectNamespace}} env */
  fetch: (request, env) => env.ROOM.getByName(new URL(request.url).pathname.split("/")[2]).fetch(request),
};
