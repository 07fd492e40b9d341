import { facade } from "./facade.js";
import { noteException, noteWorkerRequest } from "./ledger.js";

/**
 * Returns the default export to use in place of the Worker's own, be that an object or a WorkerEntrypoint class.
 * @param {any} handler
 */
export function meterWorker(handler = {}) {
  if (typeof handler === "function") {
    return new Proxy(handler, {
      construct: (_, args) => facade(new handler(...args), (name, call) => (name === "fetch" ? serve(call) : call())),
    });
  }
  if (typeof handler.fetch !== "function") return handler;
  const fetch = (/** @type {unknown[]} */ ...args) => serve(() => handler.fetch(...args));
  return Object.create(handler, { fetch: { value: fetch, enumerable: true } });
}

/** @param {() => unknown} call */
async function serve(call) {
  noteWorkerRequest();
  try {
    return await call();
  } catch (error) {
    // One that came from an object was noted there.
    if (!Object(error).remote) noteException(error);
    throw error;
  }
}
