import { facade } from "./facade.js";
import { noteOtherEvent, noteWorkerRequest } from "./ledger.js";
import { onTrail } from "./trail.js";
import { excuse, noteException } from "./uncaught.js";

/**
 * Returns the export for requests from outside, which are billed.
 * @param {any} handler
 */
export function meterWorker(handler = {}) {
  return aroundFetch(handler, (call) => {
    noteWorkerRequest();
    return noteFailure(call);
  });
}

/**
 * Returns the export for requests through a service binding, which are not billed.
 * @param {any} handler
 */
export function watchWorker(handler = {}) {
  return aroundFetch(handler, noteFailure);
}

/**
 * @param {any} handler An object or a WorkerEntrypoint class.
 * @param {(call: () => unknown) => unknown} serve
 */
function aroundFetch(handler, serve) {
  if (typeof handler === "function") {
    return new Proxy(handler, {
      construct: (_, args) =>
        facade(new handler(...args), (name, call, code) => {
          const named = () => onTrail("", name, code, call);
          return name === "fetch" ? serve(named) : noteFailure(named);
        }),
    });
  }
  if (typeof handler?.fetch !== "function") return handler;
  const fetch = (/** @type {unknown[]} */ ...args) =>
    serve(() => onTrail("", "fetch", handler.fetch, () => handler.fetch(...args)));
  return Object.create(handler, { fetch: { value: fetch, enumerable: true } });
}

/** @param {() => unknown} call */
async function noteFailure(call) {
  noteOtherEvent();
  try {
    return await call();
  } catch (error) {
    // One that came from an object or another Worker was noted there.
    if (Object(error).remote) excuse(error);
    else noteException(error);
    throw error;
  }
}
