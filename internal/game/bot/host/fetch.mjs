// A browser's fetch, whose requests are Roomscope's.

import { base64 } from "./wire.mjs";

/** @import { Run } from "./run.mjs" */
/** @import { Order } from "./wire.mjs" */

const mostRedirects = 20;
const redirects = [301, 302, 303, 307, 308];
const withoutBody = [204, 205, 304];

/**
 * @param {Run} run
 * @param {any} input
 * @returns {any} The same, with a relative address resolved.
 */
export function resolved(run, input) {
  return input instanceof Request ? input : new URL(input, `${run.start.url}/`);
}

/**
 * @param {Run} run
 * @param {any} input
 * @param {RequestInit} [init]
 * @returns {Promise<Response>}
 */
export async function fetchFor(run, input, init) {
  // Made now, so that its stack has the bot's line.
  const failure = new TypeError("fetch failed");
  const request = new Request(resolved(run, input), init);
  const bytes = request.body ? base64(await request.arrayBuffer()) : undefined;
  let hop = { op: "fetch", name: request.method, url: request.url, headers: [...request.headers], bytes };
  for (let hops = 0; hops <= mostRedirects; hops++) {
    const { code, text, headers, bytes: body = "" } = await exchange(run, hop, request);
    if (!code) throw Object.assign(failure, { message: `fetch failed: ${text}` });
    const content = withoutBody.includes(code) ? null : Buffer.from(body, "base64");
    const response = new Response(content, { status: code, headers });
    const location = response.headers.get("location");
    if (!location || !redirects.includes(code) || request.redirect === "manual") {
      return Object.defineProperties(response, { url: { value: hop.url }, redirected: { value: hops > 0 } });
    }
    if (request.redirect === "error") break;
    hop = { ...hop, url: new URL(location, hop.url).href };
    if (code === 303 || (code <= 302 && hop.name === "POST")) hop = { ...hop, name: "GET", bytes: undefined };
  }
  throw Object.assign(failure, { message: "fetch failed: it was redirected once too often" });
}

/**
 * @param {Run} run
 * @param {{ op: string }} hop
 * @param {Request} request
 * @returns {Promise<Order>}
 */
function exchange(run, hop, request) {
  request.signal.throwIfAborted();
  return new Promise((resolve, reject) => {
    const id = run.ask(hop, resolve);
    // The listener keeps the request alive, without which its signal would stop following the bot's.
    request.signal.addEventListener("abort", () => {
      run.cancel(id);
      reject(request.signal.reason);
    });
  });
}
