// Tells the fast clock what it needs to know before it skips: which objects have changed, and what is being waited for.

import { resumesAt } from "./clock/start.js";
import { clockEntrypoint, stir } from "./clock/steps.js";
import { realNow } from "./clock/time.js";
import { deadlinesPassed } from "./deadlines.js";
import { sqlHasReadClock } from "./statements.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

/** Work never settles if its object is reset or its request is over, so it is given up after this much real time. */
const PATIENCE_MS = 5000;

/** @type {Set<Incarnation> | undefined} Since the last step, and undefined until the clock is taken. */
let changed = resumesAt > 0 ? new Set() : undefined;
/** @type {Set<{ began: number }>} Oldest first. */
const realWork = new Set();
let serving = 0;
let simulatorCalls = 0;

/** Reports whether the clock is being moved. */
export function isFast() {
  return changed !== undefined;
}

/** @param {Incarnation} [incarnation] The one that has changed, if any. */
export function noteChange(incarnation) {
  if (!changed) return;
  if (incarnation) changed.add(incarnation);
  stir();
}

/**
 * Keeps the clock from skipping until some work is done, so that it takes as long as it really does.
 * @template T
 * @param {Promise<T>} work
 */
export function inRealTime(work) {
  if (!changed) return work;
  const entry = { began: realNow() };
  realWork.add(entry);
  return work.finally(() => {
    realWork.delete(entry);
    stir();
  });
}

/** Notes a call to a simulator, which may have set a timer of its own. */
export function noteSimulatorCall() {
  simulatorCalls++;
}

/**
 * Counts a player's request for as long as it is being served. The clock may skip meanwhile, as for a mock's delay.
 * @template T
 * @param {Promise<T>} response
 */
export function whileServing(response) {
  if (!changed) return response;
  serving++;
  return response.finally(() => {
    serving--;
    stir();
  });
}

/**
 * @param {Iterable<Incarnation>} awake Those that the first step is told of, though they have not changed.
 * @param {() => number} countDeliveries
 */
export function meteredClock(awake, countDeliveries) {
  return clockEntrypoint(() => {
    for (const work of realWork) {
      if (realNow() - work.began > PATIENCE_MS) realWork.delete(work);
    }
    const objects = [...(changed ?? awake)].map((incarnation) => incarnation.state());
    changed = new Set();
    return {
      objects,
      busy: realWork.size > 0,
      serving,
      deliveries: countDeliveries(),
      simulatorCalls,
      sqlReadsClock: sqlHasReadClock(),
      deadlinesPassed: deadlinesPassed(),
    };
  });
}
