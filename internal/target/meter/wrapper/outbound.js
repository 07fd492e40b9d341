import { accountOfWait, attributing, nameOf } from "./accounts.js";
import { urlOf } from "./events.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { announce } from "./sessions.js";
import { watchStubsOf } from "./stubs.js";

let stubsMetered = false;

/** Makes a request hold its object awake even when no handler awaits it. */
export function meterOutbound() {
  intercept(globalThis, "fetch", (send, args) => holdWhilePending(send(...args), () => urlOf(args[0])?.host));
  for (const reader of ["arrayBuffer", "blob", "bytes", "formData", "json", "text"]) {
    intercept(Response.prototype, reader, (read, args, response) =>
      holdWhilePending(read(...args), () => urlOf(response)?.host),
    );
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
  intercept(owner, "fetch", (send, args, stub) =>
    holdWhilePending(announce(stub, "fetch", args, send(...args)), () => nameOf(stub)),
  );
  watchStubsOf(namespace);
}

/**
 * @param {Promise<unknown>} pending
 * @param {() => string | undefined} waitsFor
 */
function holdWhilePending(pending, waitsFor) {
  const incarnation = currentIncarnation();
  if (!incarnation) return pending;
  return incarnation.holdUntil("outbound request", pending, attributing ? accountOfWait(waitsFor()) : undefined);
}
