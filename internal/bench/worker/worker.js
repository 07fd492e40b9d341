// The bench's gateway: it checks the key and hands each request to its room.

export { BenchRoom, IdleRoom } from "./room.js";

/** @typedef {{ BENCH_KEY?: string, ROOMS: DurableObjectNamespace, IDLE_ROOMS: DurableObjectNamespace }} Env */

const ROOM_PATH = /^\/(rooms|idle)\/([^/]{1,256})(\/how)?$/;
const MAX_PLAYER_ID_LENGTH = 64;
const utf8 = new TextEncoder();

/** @type {ExportedHandler<Env>} */
export default {
  fetch(request, env) {
    const url = new URL(request.url);
    if (!isKey(url.searchParams.get("key"), env.BENCH_KEY)) return notFound();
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
