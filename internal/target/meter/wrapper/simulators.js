// The calls to the simulators of D1, KV, R2 and Queues that have not been answered yet.

import { accountOfWait } from "./accounts.js";
import { currentIncarnation } from "./incarnation.js";

/** A call never settles if its object is reset or its request is over, so it is given up after this much real time. */
const PATIENCE_MS = 5000;

// Taken before anything can replace it.
const realTime = Date.now;

/** @type {Set<{ began: number }>} Oldest first. */
const pending = new Set();

/** Returns how many calls to simulators this isolate is waiting for. */
export function pendingSimulatorCalls() {
  forgetAbandoned();
  return pending.size;
}

/**
 * Counts a call as pending, and holds its object awake, until it settles.
 * @template T
 * @param {string} binding Its name, or its product.
 * @param {Promise<T>} answer
 * @param {(result: T) => void} [succeeded]
 * @returns {Promise<T>}
 */
export function awaitSimulator(binding, answer, succeeded) {
  forgetAbandoned();
  const call = { began: realTime() };
  pending.add(call);
  const counted = answer
    .finally(() => pending.delete(call))
    .then((result) => {
      succeeded?.(result);
      return result;
    });
  return currentIncarnation()?.holdUntil("outbound request", counted, accountOfWait(binding)) ?? counted;
}

function forgetAbandoned() {
  for (const call of pending) {
    if (realTime() - call.began < PATIENCE_MS) return;
    pending.delete(call);
  }
}
