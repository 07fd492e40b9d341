// A bot's time. Its timers are Roomscope's, and its Date is ahead by whatever a fast clock has skipped.

/** @import { Run } from "./run.mjs" */

const RealDate = Date;
const realElapsed = performance.now.bind(performance);
let skew = 0;
let latest = 0;

/** @returns {number} The time skipped, held back so that no clock runs backwards. */
function ahead() {
  const real = realElapsed();
  latest = Math.max(latest, real + skew);
  return latest - real;
}

/** @returns {number} */
function now() {
  return skew === 0 && latest === 0 ? RealDate.now() : Math.round(RealDate.now() + ahead());
}

/** @param {number} millis */
export function setSkew(millis) {
  skew = millis;
}

// They are the same for all players, and so replace the real ones.
globalThis.Date = new Proxy(RealDate, {
  construct: (_, args, target) => Reflect.construct(RealDate, args.length > 0 ? args : [now()], target),
  apply: () => new RealDate(now()).toString(),
  get: (_, key) => (key === "now" ? now : Reflect.get(RealDate, key)),
});
performance.now = () => realElapsed() + (skew === 0 && latest === 0 ? 0 : ahead());

/**
 * @param {Run} run
 * @returns {Record<string, any>}
 */
export function timersFor(run) {
  /** @param {"timer" | "interval"} op */
  const setter =
    (op) =>
    (/** @type {Function} */ callback, /** @type {unknown} */ delay, /** @type {unknown[]} */ ...args) =>
      run.ask({ op, millis: Math.min(Number(delay) || 0, 2 ** 31) }, () => callback(...args));
  const setTimeout = setter("timer");
  /** @param {unknown} id */
  const clear = (id) => run.cancel(Number(id));
  return {
    setTimeout,
    setInterval: setter("interval"),
    clearTimeout: clear,
    clearInterval: clear,
    requestAnimationFrame: (/** @type {Function} */ draw) => setTimeout(() => draw(performance.now()), 1000 / 60),
    cancelAnimationFrame: clear,
    AbortSignal: new Proxy(AbortSignal, {
      get: (_, key) => (key === "timeout" ? timeout : Reflect.get(AbortSignal, key)),
    }),
  };

  /**
   * @param {number} millis
   * @returns {AbortSignal}
   */
  function timeout(millis) {
    const control = new AbortController();
    setTimeout(() => control.abort(new DOMException("The operation timed out.", "TimeoutError")), millis);
    return control.signal;
  }
}
