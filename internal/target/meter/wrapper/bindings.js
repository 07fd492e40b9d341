import { nameBinding } from "./accounts.js";
import { mockBinding } from "./mocks.js";
import { meterAnalytics, meterD1, meterKv, meterR2 } from "./products.js";
import { meterQueue } from "./queues.js";
import { watchCallsOf } from "./stubs.js";

/** @type {Map<string, (binding: any) => void>} By the name of a binding's class. */
const METERS = new Map(
  Object.entries({
    D1Database: meterD1,
    Fetcher: watchCallsOf,
    KvNamespace: meterKv,
    R2Bucket: meterR2,
    WorkerQueue: meterQueue,
  }),
);

let metered = false;

/**
 * Meters the bindings, which are the same objects in every env of an isolate. It is given the env that can be
 * imported, and then each handler's, since a compatibility flag leaves the first one empty.
 * @param {object | undefined} env
 */
export function meterBindings(env) {
  if (metered) return;
  for (const [name, binding] of Object.entries(env ?? {})) {
    metered = true;
    nameBinding(binding, name);
    if (Object(binding) !== binding || mockBinding(name, binding)) continue;
    const meter = METERS.get(binding.constructor?.name);
    if (meter) meter(binding);
    else if (typeof binding.writeDataPoint === "function") meterAnalytics(binding);
  }
}
