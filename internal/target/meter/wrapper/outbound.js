import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { watchStubsOf } from "./stubs.js";

let stubsMetered = false;

/** Makes a request hold its object awake even when no handler awaits it. */
export function meterOutbound() {
  intercept(globalThis, "fetch", holdWhilePending);
  for (const reader of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    intercept(Response.prototype, reader, holdWhilePending);
  }
}

/**
 * Does the same for the fetch method that all stubs and service bindings inherit. Its class has no global name, so
 * it is reached through a stub, which costs nothing until it is called.
 * @param {object} env
 * @param {object} exports Holds the namespaces of classes that have no binding.
 */
export function meterStubs(env, exports = {}) {
  if (stubsMetered) return;
  stubsMetered = true;
  const namespace = [...Object.values(env), ...Object.values(exports)].find((binding) =>
    binding?.constructor?.name?.endsWith("DurableObjectNamespace"),
  );
  if (!namespace) return;
  let owner = namespace.get(namespace.newUniqueId());
  while (owner && !Object.hasOwn(owner, "fetch")) owner = Object.getPrototypeOf(owner);
  intercept(owner, "fetch", holdWhilePending);
  watchStubsOf(namespace);
}

/**
 * @param {(...args: unknown[]) => Promise<unknown>} proceed
 * @param {unknown[]} args
 */
function holdWhilePending(proceed, args) {
  const pending = proceed(...args);
  return currentIncarnation()?.holdUntil("outbound request", pending) ?? pending;
}
