import { RpcTarget } from "cloudflare:workers";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";

/** @type {WeakSet<object>} */
const metered = new WeakSet();
const dispose = Reflect.get(Symbol, "dispose");

/**
 * An RpcTarget that a call returns keeps that call's session open until the caller lets go of it. Calls on it run in
 * the object and are not billed as requests.
 * @param {import("./incarnation.js").Incarnation} incarnation
 * @param {any} target
 */
export function meterSession(incarnation, target) {
  if (!Object.isExtensible(target)) return;
  incarnation.hold("handler");
  if (metered.has(target)) return;
  metered.add(target);

  // RPC refuses a target's own properties, so the metered methods go on a prototype of its own.
  const methods = Object.create(Object.getPrototypeOf(target));
  for (const name of methodNames(target)) {
    intercept(methods, name, (call, args) =>
      currentIncarnation() === incarnation ? call(...args) : incarnation.run(() => call(...args)),
    );
  }
  Object.setPrototypeOf(target, methods);

  const ownDispose = target[dispose];
  target[dispose] = () => {
    // The runtime calls this with no async context, once for each time that the target was returned.
    const byRuntime = currentIncarnation() === undefined;
    try {
      incarnation.run(() => ownDispose?.call(target));
    } finally {
      if (byRuntime) incarnation.release("handler");
    }
  };
}

/** @param {object} target */
function methodNames(target) {
  const names = new Set();
  let owner = Object.getPrototypeOf(target);
  for (; owner !== RpcTarget.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (name !== "constructor" && typeof value === "function") names.add(name);
    }
  }
  return names;
}
