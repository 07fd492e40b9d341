// workerd calls these to make bindings, which it then puts in every env that the Worker can reach.

/** The meter puts a function of its own here, which counts each call and answers it from the mocks. */
const ANSWER = Symbol.for("roomscope.answer");

/**
 * Returns a binding that may be looked at and passed around, and throws once anything in it is called or used as text.
 * @param {{props: {label: string}}} env
 */
export function unavailable({ props: { label } }) {
  /** @type {(method?: string, args?: unknown[]) => unknown} */
  const fail = () => {
    throw new Error(`the binding ${label} has no local stand-in, so it cannot be used in this run`);
  };
  const binding = { [ANSWER]: fail };
  /** @type {ProxyHandler<object>} */
  const members = {
    get(target, name) {
      const askedOfAnyObject = typeof name === "symbol" || name === "then" || name === "toJSON";
      if (askedOfAnyObject || name in Object.prototype) return Reflect.get(target, name);
      const call = (/** @type {unknown[]} */ ...args) => binding[ANSWER](name, args);
      return new Proxy(Object.assign(call, { [Symbol.toPrimitive]: () => binding[ANSWER]() }), members);
    },
  };
  return new Proxy(binding, members);
}
