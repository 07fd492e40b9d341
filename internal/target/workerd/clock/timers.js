// Timers that fall due in game time. Each is also a real timer, which keeps its object in memory as on Cloudflare,
// and fires it when nothing has been skipped. After a skip it is woken early, by a promise that its own request made.

import { resumesAt } from "./start.js";
import { gameNow } from "./time.js";

/** Timers die unseen with their request, so one that is this late is forgotten. */
const ABANDONED_AFTER_MS = 60_000;
const LONGEST_DELAY_MS = 2 ** 31 - 1;

const realSetTimeout = setTimeout.bind(globalThis);
const realSetInterval = setInterval.bind(globalThis);
const realClear = clearTimeout.bind(globalThis);

/** @type {Map<number, Timer>} By id. The runtime's own ids are not unique, as each request counts from 1. */
const pending = new Map();
let lastId = 0;
let sweepAtSize = 1000;
let conducted = resumesAt > 0;
/** @type {() => unknown} */
let currentOwner = () => undefined;

class Timer {
  id = ++lastId;
  owner = currentOwner();
  /** Infinity from when it is woken until it has run, which it never does if its request has ended. */
  due = 0;
  /** @type {unknown} */
  real;
  wake = () => {};

  /**
   * @param {() => unknown} callback
   * @param {unknown} delay
   * @param {boolean} repeats
   */
  constructor(callback, delay, repeats) {
    this.callback = callback;
    this.delay = Math.min(Math.max(Math.trunc(Number(delay)) || 0, 0), LONGEST_DELAY_MS);
    this.repeats = repeats;
  }

  start() {
    this.real = (this.repeats ? realSetInterval : realSetTimeout)(() => this.#cameInRealTime(), this.delay);
    this.await();
  }

  /** Waits to be woken at the end of its delay. */
  await(from = gameNow()) {
    this.due = from + this.delay;
    pending.set(this.id, this);
    if (pending.size >= sweepAtSize) forgetAbandoned();
    /** @type {Promise<void>} */
    const woken = new Promise((resolve) => {
      this.wake = resolve;
    });
    woken.then(() => this.#cameEarly());
  }

  stop() {
    pending.delete(this.id);
    if (this.real !== undefined) realClear(/** @type {number} */ (this.real));
  }

  #cameInRealTime() {
    if (!this.repeats) {
      pending.delete(this.id);
    } else if (!conducted) {
      this.due = gameNow() + this.delay;
    } else if (this.due === Infinity) {
      // It was woken, and its object has yet to take that in, as within blockConcurrencyWhile.
      this.await();
    } else {
      return undefined;
    }
    return this.callback();
  }

  #cameEarly() {
    if (!pending.has(this.id) || this.due !== Infinity) return;
    // As in workerd, an interval's next period counts from when it ran.
    if (this.repeats) this.await();
    else this.stop();
    try {
      this.callback();
    } catch {
      // The runtime would drop it too. The meter has counted it.
    }
  }
}

/** @param {() => unknown} current Returns whose code is running, and so who owns a timer that is set now. */
export function findOwnersBy(current) {
  currentOwner = current;
}

/**
 * Forgets the timers of an owner that has ended. The runtime would print a warning for each that was woken.
 * @param {unknown} owner
 */
export function forgetTimersOf(owner) {
  for (const timer of pending.values()) {
    if (timer.owner === owner) pending.delete(timer.id);
  }
}

function forgetAbandoned() {
  const before = gameNow() - ABANDONED_AFTER_MS;
  for (const timer of pending.values()) {
    if (timer.due < before) pending.delete(timer.id);
  }
  sweepAtSize = Math.max(sweepAtSize, 2 * pending.size);
}

/** Wakes the timers that are due, in order, and returns how many. From the first call on, it alone runs intervals. */
export function wakeDueTimers() {
  conducted = true;
  const now = gameNow();
  const due = [...pending.values()].filter((timer) => timer.due <= now);
  for (const timer of due.sort((a, b) => a.due - b.due)) {
    timer.due = Infinity;
    timer.wake();
  }
  return due.length;
}

/** Returns when the next timer is due, or Infinity. */
export function nextTimer() {
  let next = Infinity;
  for (const timer of pending.values()) next = Math.min(next, timer.due);
  return next;
}

/** Lets the runtime do all that is ready, and look at its sockets. */
export function nextTurn() {
  return new Promise((resolve) => realSetTimeout(resolve, 0));
}

/**
 * With Node compatibility a timer is an object.
 * @param {Timer} timer
 */
function nodeTimeout(timer) {
  const timeout = {
    ref: () => timeout,
    unref: () => timeout,
    hasRef: () => true,
    close() {
      timer.stop();
      return timeout;
    },
    refresh() {
      timer.stop();
      timer.start();
      return timeout;
    },
    [Symbol.toPrimitive]: () => timer.id,
    [Reflect.get(Symbol, "dispose")]: () => timer.stop(),
  };
  return timeout;
}

/** @param {boolean} repeats */
function setter(repeats) {
  return (/** @type {unknown} */ callback, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...args) => {
    // It is for the runtime to refuse what is no function.
    if (typeof callback !== "function") return realSetTimeout(/** @type {any} */ (callback));
    const timer = new Timer(() => callback(...args), delay, repeats);
    timer.start();
    return typeof timer.real === "object" ? nodeTimeout(timer) : timer.id;
  };
}

/** @param {unknown} id */
function clear(id) {
  pending.get(Number(id))?.stop();
}

/**
 * @param {number} delay
 * @param {{ signal?: AbortSignal }} [options]
 * @returns {Promise<void>}
 */
function wait(delay, { signal } = {}) {
  return new Promise((resolve, reject) => {
    signal?.throwIfAborted();
    const timer = new Timer(resolve, delay, false);
    timer.start();
    signal?.addEventListener("abort", () => {
      timer.stop();
      reject(signal.reason);
    });
  });
}

const realTimeoutSignal = AbortSignal.timeout.bind(AbortSignal);

/**
 * Such a signal keeps no object in memory, so it has no real timer.
 * @param {number} delay
 */
function timeoutSignal(delay) {
  if (!conducted) return realTimeoutSignal(delay);
  const controller = new AbortController();
  const abort = () => controller.abort(new DOMException("The operation was aborted due to timeout", "TimeoutError"));
  new Timer(abort, delay, false).await();
  return controller.signal;
}

/** @type {[object, string, Function][]} */
const replacements = [
  [globalThis, "setTimeout", setter(false)],
  [globalThis, "setInterval", setter(true)],
  [globalThis, "clearTimeout", clear],
  [globalThis, "clearInterval", clear],
  [scheduler, "wait", wait],
  [AbortSignal, "timeout", timeoutSignal],
];
for (const [owner, name, replacement] of replacements) {
  // A proxy keeps the function's name, length and properties.
  const value = new Proxy(Reflect.get(owner, name), { apply: (_, __, args) => replacement(...args) });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
