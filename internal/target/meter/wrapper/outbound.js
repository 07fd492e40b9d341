import { accountOfWait, attributing, nameOf } from "./accounts.js";
import { nextTurn } from "./clock/timers.js";
import { urlOf } from "./events.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { isFast } from "./pace.js";
import { announce } from "./sessions.js";
import { watchStubsOf } from "./stubs.js";

/** A body of this size fits in a connection's buffers. */
const BUFFERED_BYTES = 64 * 1024;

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
    holdWhilePending(announce(stub, "fetch", args, takeInBody(send(...args))), () => nameOf(stub)),
  );
  watchStubsOf(namespace);
}

/**
 * Reads a copy of a small response to an object, as a network would take it in. In one process, a body that is left
 * unread keeps the object that sent it from hibernating, for as long as the caller is in memory.
 * @param {Promise<Response>} answer
 */
function takeInBody(answer) {
  if (!isFast() || !currentIncarnation()) return answer;
  return answer.then((response) => {
    // Whoever reads the response is told of a failure.
    if (response.body) readWhatHasCome(response.clone()).catch(() => {});
    return response;
  });
}

/**
 * It lets go of a body that is long or still to come, so that the game's own cancel reaches the sender.
 * @param {Response} copy
 */
async function readWhatHasCome(copy) {
  const reader = /** @type {ReadableStream<Uint8Array>} */ (copy.body).getReader();
  const turnEnds = nextTurn();
  for (let bytes = 0; bytes <= BUFFERED_BYTES; ) {
    const chunk = await Promise.race([reader.read(), turnEnds]);
    if (!chunk?.value) break;
    bytes += chunk.value.length;
  }
  await reader.cancel();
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
