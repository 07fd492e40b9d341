// The calls to the simulators of D1, KV, R2 and Queues.

import { accountOfWait } from "./accounts.js";
import { currentIncarnation } from "./incarnation.js";
import { inRealTime, noteSimulatorCall } from "./pace.js";

/**
 * Holds a call's object awake, and the fast clock back, until it settles.
 * @template T
 * @param {string} binding Its name, or its product.
 * @param {Promise<T>} answer
 * @param {(result: T) => void} [succeeded]
 * @returns {Promise<T>}
 */
export function awaitSimulator(binding, answer, succeeded) {
  const counted = inRealTime(answer).then((result) => {
    noteSimulatorCall();
    succeeded?.(result);
    return result;
  });
  return currentIncarnation()?.holdUntil("outbound request", counted, accountOfWait(binding)) ?? counted;
}
