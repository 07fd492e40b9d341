/**
 * Replaces a method of one of the runtime's objects, which keeps its identity and so still passes the runtime's
 * type checks. A method that this runtime lacks stays absent.
 * @param {any} owner
 * @param {PropertyKey} name
 * @param {(proceed: (...args: any[]) => any, args: any[], self: any) => unknown} replacement
 */
export function intercept(owner, name, replacement) {
  const original = owner?.[name];
  if (typeof original !== "function") return;
  // A proxy keeps the function's name, length and properties.
  const value = new Proxy(original, {
    apply: (_, self, args) => replacement((...passed) => Reflect.apply(original, self, passed), args, self),
  });
  Object.defineProperty(owner, name, { value, writable: true, configurable: true });
}
