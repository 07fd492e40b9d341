/** The runtime reads these once, to learn which handlers there are. */
const HANDLERS = new Set(["fetch", "connect", "alarm", "webSocketMessage", "webSocketClose", "webSocketError"]);

/**
 * Returns what the runtime is given in place of an instance. Calls from outside pass through `dispatch`, while the
 * instance's calls to its own methods never meet the facade, and so are neither counted nor slowed.
 * @template {object} T
 * @param {T} instance
 * @param {(name: string, call: () => unknown, code?: Function, args?: any[]) => unknown} dispatch
 * @returns {T}
 */
export function facade(instance, dispatch) {
  return new Proxy(instance, {
    get(_, name) {
      const read = () => Reflect.get(instance, name);
      if (typeof name === "string" && !HANDLERS.has(name) && isGetter(instance, name)) return dispatch(name, read);
      const value = read();
      if (typeof value !== "function" || name in Object.prototype) return value;
      if (typeof name === "symbol") return value.bind(instance);
      return (/** @type {unknown[]} */ ...args) =>
        dispatch(name, () => Reflect.apply(value, instance, args), value, args);
    },
  });
}

/**
 * @param {object} instance
 * @param {string} name
 */
function isGetter(instance, name) {
  for (let owner = instance; owner && owner !== Object.prototype; owner = Object.getPrototypeOf(owner)) {
    const property = Object.getOwnPropertyDescriptor(owner, name);
    if (property) return property.get !== undefined;
  }
  return false;
}
