// The globals that are one player's own. A bot's code is a function that takes them as parameters.

import { createRequire } from "node:module";
import { format } from "node:util";
import { timersFor } from "./clock.mjs";
import { fetchFor, resolved } from "./fetch.mjs";
import { SocketEvent, webSocketFor } from "./socket.mjs";

/** @import { Kept } from "./player.mjs" */
/** @import { Run } from "./run.mjs" */

export const globalNames = [
  ...["WebSocket", "fetch", "Request", "CloseEvent", "BroadcastChannel", "location", "navigator"],
  ...["setTimeout", "setInterval", "clearTimeout", "clearInterval", "AbortSignal"],
  ...["requestAnimationFrame", "cancelAnimationFrame", "addEventListener", "removeEventListener", "dispatchEvent"],
  ...["localStorage", "sessionStorage", "console", "process", "crypto"],
  ...["globalThis", "window", "self", "global", "__roomscope"],
];

/** Counts what Node is doing on other threads. A fast clock waits for it. */
export const unfinishedWork = { count: 0 };

const require = createRequire(import.meta.url);
const ownSockets = /^(net|tls|dgram|dns|http|https|http2|child_process|cluster|worker_threads)(\/|$)/;
const longestPrint = 2000;
const nothing = () => {};
const webCrypto = require("node:crypto").webcrypto;

/** Tabs of one browser hear each other on it, and players must not. */
class BroadcastChannel extends EventTarget {
  postMessage() {}
  close() {}
}

class Storage {
  /** @type {Map<string, string>} */
  #items = new Map();
  get length() {
    return this.#items.size;
  }
  /** @param {number} index */
  key(index) {
    return [...this.#items.keys()][index] ?? null;
  }
  /** @param {string} key */
  getItem(key) {
    return this.#items.get(String(key)) ?? null;
  }
  /**
   * @param {string} key
   * @param {unknown} value
   */
  setItem(key, value) {
    this.#items.set(String(key), String(value));
  }
  /** @param {string} key */
  removeItem(key) {
    this.#items.delete(String(key));
  }
  clear() {
    this.#items.clear();
  }
}

/**
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T>}
 */
function counted(work) {
  unfinishedWork.count++;
  return work.finally(() => unfinishedWork.count--);
}

const readBlob = Blob.prototype.arrayBuffer;
Blob.prototype.arrayBuffer = function () {
  return counted(readBlob.call(this));
};

const crypto = {
  getRandomValues: webCrypto.getRandomValues.bind(webCrypto),
  randomUUID: webCrypto.randomUUID.bind(webCrypto),
  subtle: new Proxy(webCrypto.subtle, {
    get:
      (subtle, name) =>
      (/** @type {unknown[]} */ ...args) =>
        counted(subtle[name](...args)),
  }),
};

/** Node's process, without the means to hear of its end or to write between the events. */
const sharedProcess = Object.create(process, {
  stdout: { value: process.stderr },
  argv: { value: [] },
  ...Object.fromEntries(["on", "once", "off", "removeListener"].map((name) => [name, { value: nothing }])),
  exit: {
    value: (/** @type {number} */ code) => {
      console.error(`process.exit() was called\n${new Error().stack?.replace(/^Error/, "")}`);
      process.exit(code);
    },
  },
});

/** The names that some player has added to its global object. */
const added = new Set();

/** @type {ProxyHandler<Record<string | symbol, any>>} */
const globalHandler = {
  get: (own, name) => (name in own || added.has(name) ? own[name] : Reflect.get(globalThis, name)),
  has: (own, name) => name in own || (!added.has(name) && name in globalThis),
  set(own, name, value) {
    // A bare name is looked up on the real one, as `document` is after a bot has put a stand-in there.
    if (!(name in own) && !(name in globalThis)) added.add(name);
    if (added.has(name)) Reflect.set(globalThis, name, value);
    own[name] = value;
    return true;
  },
};

/**
 * @param {Run} run
 * @returns {object}
 */
function consoleFor(run) {
  /** @param {unknown[]} args */
  const print = (...args) => {
    if (run.start.prints) run.emit({ op: "print", text: format(...args).slice(0, longestPrint) });
  };
  return { __proto__: console, log: print, info: print, warn: print, error: print, debug: print };
}

/**
 * @param {Record<string, any>} own
 * @param {string} name
 * @returns {unknown}
 */
function nodeModule(own, name) {
  if (ownSockets.test(name)) {
    throw new Error(`a bot cannot use node:${name}; its only way out is the global WebSocket and fetch`);
  }
  if (name === "process") return own.process;
  if (name === "timers") return own;
  if (name !== "timers/promises") return require(`node:${name}`);
  /** @type {(delay: number, value: unknown) => Promise<unknown>} */
  const setTimeout = (delay, value) => new Promise((resolve) => own.setTimeout(resolve, delay, value));
  return { ...require("node:timers/promises"), setTimeout };
}

/**
 * @param {Run} run
 * @param {Kept} kept
 * @param {Record<string, string>} env
 * @returns {Record<string, any>}
 */
export function globalsFor(run, kept, env) {
  kept.localStorage ??= new Storage();
  kept.sessionStorage ??= new Storage();
  /** @type {Record<string, any>} */
  const own = {
    ...timersFor(run),
    WebSocket: webSocketFor(run),
    fetch: fetchFor.bind(null, run),
    Request: new Proxy(Request, {
      construct: (_, [input, init], target) => Reflect.construct(Request, [resolved(run, input), init], target),
    }),
    CloseEvent: SocketEvent,
    BroadcastChannel,
    location: new URL(`${run.start.url}/`),
    navigator: { userAgent: "Roomscope", onLine: true, language: "en" },
    addEventListener: nothing,
    removeEventListener: nothing,
    dispatchEvent: nothing,
    localStorage: kept.localStorage,
    sessionStorage: kept.sessionStorage,
    console: consoleFor(run),
    process: Object.create(sharedProcess, { env: { value: env } }),
    crypto,
    __roomscope: { require: (/** @type {string} */ name) => nodeModule(own, name) },
  };
  const globalObject = new Proxy(own, globalHandler);
  return Object.assign(own, {
    globalThis: globalObject,
    window: globalObject,
    self: globalObject,
    global: globalObject,
  });
}
