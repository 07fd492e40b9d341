// workerd calls these to make bindings, which it then puts in every env that the Worker can reach.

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
