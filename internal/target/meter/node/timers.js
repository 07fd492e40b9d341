// Takes the place of node:timers. The runtime's own module may have kept the timer functions from before the meter and
// the clock replaced them, so that neither would see its timers.

import { getBuiltinModule } from "node:process";

const builtIn = getBuiltinModule("node:timers");
// Without Node compatibility, the import fails as it would on Cloudflare.
if (!builtIn) throw new Error('No such module "node:timers"');

export const { setImmediate, clearImmediate, Timeout, active, enroll, unenroll } = builtIn;

/** @param {"setTimeout" | "setInterval"} name */
function setter(name) {
  return (/** @type {() => void} */ callback, /** @type {number} */ delay = 1, /** @type {unknown[]} */ ...args) => {
    const timer = Reflect.apply(globalThis[name], globalThis, [callback, delay, ...args]);
    if (typeof timer === "object") return timer;
    // At this compatibility date the built-in module loads late, and so is seen. Only it returns an object.
    globalThis.clearTimeout(timer);
    return builtIn[name](callback, delay, ...args);
  };
}

export const setTimeout = setter("setTimeout");
export const setInterval = setter("setInterval");
export const clearTimeout = (/** @type {any} */ timer) => globalThis.clearTimeout(timer);
export const clearInterval = clearTimeout;

/**
 * @param {number} [delay]
 * @param {unknown} [value]
 * @param {{ signal?: AbortSignal }} [options]
 */
function wait(delay = 1, value = undefined, { signal } = {}) {
  // For a signal that has aborted, the built-in one rejects with Node's own error.
  const abort = () => builtIn.promises.setTimeout(delay, value, { signal });
  if (signal?.aborted) return abort();
  return new Promise((resolve) => {
    const onAbort = () => {
      clearTimeout(timer);
      resolve(abort());
    };
    const timer = globalThis.setTimeout(() => {
      signal?.removeEventListener("abort", onAbort);
      resolve(value);
    }, delay);
    signal?.addEventListener("abort", onAbort, { once: true });
  });
}

/**
 * @param {number} [delay]
 * @param {unknown} [value]
 * @param {{ signal?: AbortSignal }} [options]
 */
async function* every(delay = 1, value = undefined, { signal } = {}) {
  let owed = 0;
  /** @type {(value?: unknown) => void} */
  let wake = () => {};
  const onAbort = () => wake();
  const timer = globalThis.setInterval(() => {
    owed++;
    wake();
  }, delay);
  signal?.addEventListener("abort", onAbort);
  try {
    while (!signal?.aborted) {
      if (owed === 0) {
        await new Promise((resolve) => {
          wake = resolve;
        });
      }
      for (; owed > 0; owed--) yield value;
    }
    await wait(delay, value, { signal });
  } finally {
    clearInterval(timer);
    signal?.removeEventListener("abort", onAbort);
  }
}

Reflect.set(setTimeout, Symbol.for("nodejs.util.promisify.custom"), wait);

export const promises = { ...builtIn.promises, setTimeout: wait, setInterval: every };

export default { ...builtIn, setTimeout, setInterval, clearTimeout, clearInterval, promises };
