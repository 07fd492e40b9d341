// A lockstep game on the Tickflare protocol. This gateway checks join tokens and passes players on.

import type { Match } from "./match";
import type { Queue } from "./queue";
import { PLAYER_HEADER } from "./sockets";
import { playerIn } from "./token";

export { Match } from "./match";
export { Queue } from "./queue";

export interface Env {
  MATCH: DurableObjectNamespace<Match>;
  QUEUE: DurableObjectNamespace<Queue>;
  TURN_CLOCK: "room" | "players";
  JOIN_SECRET?: string;
}

export default {
  async fetch(request, env) {
    const url = new URL(request.url);
    const [, kind, name] = url.pathname.match(/^\/(rooms|matchmaking)\/([\w-]+)$/) ?? [];
    if (!name) return new Response("Not found", { status: 404 });
    if (request.headers.get("Upgrade") !== "websocket") return new Response("Expected a WebSocket", { status: 426 });
    if (!env.JOIN_SECRET) return new Response("JOIN_SECRET is not set", { status: 500 });

    const player = await playerIn(url.searchParams.get("token") ?? "", name, env.JOIN_SECRET);
    if (!player) return new Response("Bad join token", { status: 401 });

    const admitted = new Request(request);
    admitted.headers.set(PLAYER_HEADER, player);
    return (kind === "rooms" ? env.MATCH : env.QUEUE).getByName(name).fetch(admitted);
  },
} satisfies ExportedHandler<Env>;
