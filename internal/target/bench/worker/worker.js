// The bench's gateway: it checks the key and hands each request to its room.

import { deadlineOf } from "./deadline.js";

export { BenchRoom, IdleRoom } from "./room.js";

/**
 * @typedef {object} Env
 * @property {string} [BENCH_KEY]
 * @property {string} [BENCH_DEADLINE]
 * @property {DurableObjectNamespace} ROOMS
 * @property {DurableObjectNamespace} IDLE_ROOMS
 */

const ROOM_PATH = /^\/(rooms|idle)\/([^/]{1,256})(\/how)?$/;
const MAX_PLAYER_ID_LENGTH = 64;
const utf8 = new TextEncoder();

/** @type {ExportedHandler<Env>} */
export default {
  fetch(request, env) {
    const url = new URL(request.url);
    if (!isKey(url.searchParams.get("key"), env.BENCH_KEY)) return notFound();
    if (url.pathname === "/ids" && request.method === "POST") return objectIds(request, env);
    if (Date.now() >= deadlineOf(env)) return new Response("The bench is past its deadline", { status: 410 });
    if (url.pathname === "/health") return new Response("ok");

    const route = ROOM_PATH.exec(url.pathname);
    if (!route) return notFound();
    const [, prefix, name, how] = route;
    const player = url.searchParams.get("player");
    if (!player || player.length > MAX_PLAYER_ID_LENGTH) {
      return new Response(`Add player=<id>, of 1 to ${MAX_PLAYER_ID_LENGTH} characters`, { status: 401 });
    }
    if (!how && request.headers.get("Upgrade")?.toLowerCase() !== "websocket") {
      return new Response("A room takes WebSockets only", { status: 426 });
    }

    const rooms = prefix === "idle" ? env.IDLE_ROOMS : env.ROOMS;
    const hint = /** @type {DurableObjectLocationHint | null} */ (url.searchParams.get("hint"));
    return rooms.get(rooms.idFromName(name), hint ? { locationHint: hint } : undefined).fetch(request);
  },
};

/**
 * Gives the ids by which the analytics and the profiler know rooms, and wakes none of them.
 * @param {Request} request whose body lists each room as its class and name
 * @param {Env} env
 */
async function objectIds(request, env) {
  /** @type {[string, string][]} */
  const rooms = await request.json();
  return Response.json(
    rooms.map(([kind, name]) => (kind === "IdleRoom" ? env.IDLE_ROOMS : env.ROOMS).idFromName(name).toString()),
  );
}

/**
 * A bench that was given no key opens to nobody.
 * @param {string | null} offered
 * @param {string | undefined} key
 */
function isKey(offered, key) {
  if (!offered || !key) return false;
  const [left, right] = [utf8.encode(offered), utf8.encode(key)];
  return left.length === right.length && crypto.subtle.timingSafeEqual(left, right);
}

function notFound() {
  return new Response("Not found", { status: 404 });
}
