// Answers, as the scenario says, the calls to what does not run here, and notes those that it has no answer for.

import { accountOfWait } from "./accounts.js";
import { currentIncarnation, outsideObjects } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { noteBlocked, noteOutsideCall } from "./outside.js";
import { settings } from "./settings.js";

/** @typedef {import("./settings.js").Mock} Mock */

/** Where a binding without a stand-in keeps the function that answers its calls. See project/edge/factories.js. */
const ANSWER = Symbol.for("roomscope.answer");
const STATUSES_WITHOUT_BODY = [204, 205, 304];

const { mocks = [] } = settings;
const fetchMocks = mocks.flatMap((mock) => (mock.fetch ? { mock, pattern: toPattern(mock.fetch) } : []));

/**
 * An address matches with any query, and * stands for anything.
 * @param {string} address
 */
function toPattern(address) {
  const asUrlsHaveIt = address.replace(/^https?:\/\/[^/*]*/i, (origin) => origin.toLowerCase());
  const parts = asUrlsHaveIt.split("*").map((part) => part.replace(/[^\w]/g, "\\$&"));
  return new RegExp(`^${parts.join(".*")}/?([?#].*)?$`);
}

/**
 * @param {Mock} mock
 * @param {number} count
 */
function noteMocked(mock, count) {
  noteOutsideCall("mocked", mock.fetch ?? mock.binding ?? "", count);
}

export function mockFetch() {
  // So that one which is never used is known of.
  for (const mock of mocks) noteMocked(mock, 0);
  if (fetchMocks.length === 0 && !settings.outboundBlocked) return;
  intercept(globalThis, "fetch", (proceed, args) => {
    const { url, headers } = readRequest(args);
    if (!url?.protocol.startsWith("http")) return proceed(...args);
    const opensSocket = isUpgrade(headers);
    const found = !opensSocket && fetchMocks.find(({ pattern }) => pattern.test(url.href));
    if (found) return respond(found.mock, args);
    if (settings.outboundBlocked) noteBlocked(opensSocket ? url.origin.replace("http", "ws") : url.origin);
    return proceed(...args);
  });
}

/**
 * Notes a socket that the game opens with `new WebSocket`.
 * @param {WebSocket} socket
 */
export function noteOutboundSocket(socket) {
  if (settings.outboundBlocked && socket.url) noteBlocked(new URL(socket.url).origin.replace(/^http/, "ws"));
}

/**
 * Takes over a binding if it has no stand-in, and reports whether it did.
 * @param {string} name
 * @param {any} binding
 */
export function mockBinding(name, binding) {
  if (!Object.hasOwn(binding, ANSWER)) return false;
  const fail = binding[ANSWER];
  const mock = mocks.find((mock) => mock.binding === name);
  /** @type {(method: string | undefined, args: any[]) => unknown} The method is undefined for a use as text. */
  const answer = (method, args) => {
    if (!mock) {
      noteOutsideCall("unavailable", name);
      return fail();
    }
    if (!method) {
      noteMocked(mock, 1);
      return mock.body ?? mock.json ?? "";
    }
    const result = method === "fetch" ? respond(mock, args) : resolve(mock, args);
    return chainable(
      currentIncarnation()?.holdUntil("outbound request", result, accountOfWait(name)) ?? result,
      binding,
    );
  };
  binding[ANSWER] = answer;
  return true;
}

/**
 * Lets a call go on from a result that was not awaited, as in `env.ROOMS.get(id).fetch()`.
 * @param {Promise<unknown>} result
 * @param {any} binding
 */
function chainable(result, binding) {
  const members = new Proxy(Object.create(Promise.prototype), {
    get: (promises, name) => (name in promises ? promises[name] : binding[name]),
  });
  return Object.setPrototypeOf(result, members);
}

/**
 * Reads the arguments of fetch. A new Request would take their body away.
 * @param {any[]} args
 */
function readRequest([input, init]) {
  const request = input instanceof Request ? input : undefined;
  return {
    url: parseUrl(request?.url ?? input),
    headers: init?.headers ?? request?.headers,
    signal: init?.signal === undefined ? request?.signal : init.signal,
  };
}

/** @param {HeadersInit | undefined} headers */
function isUpgrade(headers) {
  try {
    return new Headers(headers).has("Upgrade");
  } catch {
    // It is for the runtime to say what is wrong with them.
    return false;
  }
}

/** @param {string} address */
function parseUrl(address) {
  try {
    return new URL(address);
  } catch {
    return undefined;
  }
}

/**
 * @param {Mock} mock
 * @param {any[]} args Those of fetch.
 */
async function respond(mock, args) {
  const { url, signal } = readRequest(args);
  await wait(mock, signal);
  const { status = 200 } = mock;
  const headers = { "Content-Type": mock.json ? "application/json" : "text/plain;charset=UTF-8" };
  const body = STATUSES_WITHOUT_BODY.includes(status) ? null : (mock.json ?? mock.body ?? "");
  return Object.defineProperty(new Response(body, { status, headers }), "url", { value: url?.href ?? "" });
}

/**
 * @param {Mock} mock
 * @param {any[]} args Those of any method, whose options may hold a signal.
 */
async function resolve(mock, args) {
  const signal = args.at(-1)?.signal;
  await wait(mock, signal instanceof AbortSignal ? signal : undefined);
  return mock.json ? JSON.parse(mock.json) : mock.body;
}

/**
 * @param {Mock} mock
 * @param {AbortSignal | null | undefined} signal
 * @returns {Promise<void>}
 */
function wait(mock, signal) {
  noteMocked(mock, 1);
  return new Promise((done, fail) => {
    if (signal?.aborted) return fail(signal.reason);
    const abort = () => {
      clearTimeout(timer);
      fail(signal?.reason);
    };
    const answer = () => {
      signal?.removeEventListener("abort", abort);
      done();
    };
    // The timer is not the object's own: the object is held by its request.
    const timer = outsideObjects(() => setTimeout(answer, mock.delayMs));
    signal?.addEventListener("abort", abort, { once: true });
  });
}
