// workerd calls these to make bindings, which it then puts in every env that the Worker can reach.

/** @type {Map<string, {window: number, calls: Map<string, number>}>} Bindings to one namespace share their counts. */
const limiters = new Map();

/**
 * Counts calls for each key in fixed windows of `period` seconds.
 * @param {{props: {namespace: string, limit: number, period: number}}} env
 */
export function rateLimit({ props: { namespace, limit, period } }) {
  const id = `${namespace}/${period}`;
  return {
    /** @param {{key?: string}} options */
    async limit({ key = "" } = {}) {
      const window = Math.floor(Date.now() / 1000 / period);
      let limiter = limiters.get(id);
      if (limiter?.window !== window) {
        limiter = { window, calls: new Map() };
        limiters.set(id, limiter);
      }
      const calls = limiter.calls.get(key) ?? 0;
      if (calls < limit) limiter.calls.set(key, calls + 1);
      return { success: calls < limit };
    },
  };
}

/**
 * Returns a binding that may be looked at and passed around, and throws once anything in it is called or used as text.
 * @param {{props: {label: string}}} env
 */
export function unavailable({ props: { label } }) {
  const message = `the binding ${label} has no local stand-in, so it cannot be used in this run`;
  let reported = false;
  const fail = () => {
    // The Worker may catch the error and play on, at less than its true cost.
    if (!reported) console.error(message);
    reported = true;
    throw new Error(message);
  };
  /** @type {ProxyHandler<object>} */
  const members = {
    get(target, name) {
      const askedOfAnyObject = typeof name === "symbol" || name === "then" || name === "toJSON";
      return askedOfAnyObject || name in Object.prototype ? Reflect.get(target, name) : member;
    },
  };
  const member = new Proxy(Object.assign(fail, { [Symbol.toPrimitive]: fail }), members);
  return new Proxy({}, members);
}
