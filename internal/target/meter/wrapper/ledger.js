// What has happened since the last drain. Go keeps the totals, so nothing here grows with the length of a run.

import { printUncaught } from "./uncaught.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

const MAX_EXCEPTION_KINDS = 100;
const MAX_EXCEPTION_LENGTH = 300;
const OTHER_EXCEPTIONS = "(other exceptions)";

/** @type {Set<Incarnation>} Those that are awake or have something to report, oldest first. */
const active = new Set();
/** @type {Map<string, number>} */
let exceptions = new Map();
let workerRequests = 0;

// Taken before the Worker's own code can replace it.
const wallClock = Date.now;
let latestTime = 0;

/** The time in whole milliseconds. Each request has a clock of its own, and this one never goes back. */
export function now() {
  latestTime = Math.max(latestTime, wallClock());
  return latestTime;
}

/** @param {Incarnation} incarnation */
export function noteActive(incarnation) {
  active.add(incarnation);
}

export function noteWorkerRequest() {
  workerRequests++;
}

/** @param {unknown} error */
export function noteException(error) {
  let message = describe(error).slice(0, MAX_EXCEPTION_LENGTH);
  if (!exceptions.has(message) && exceptions.size >= MAX_EXCEPTION_KINDS) message = OTHER_EXCEPTIONS;
  // Once between drains is enough to read, and a flood would slow the rooms.
  if (!exceptions.has(message)) printUncaught(error);
  exceptions.set(message, (exceptions.get(message) ?? 0) + 1);
}

/** @param {unknown} error */
function describe(error) {
  try {
    return String(error);
  } catch {
    return OTHER_EXCEPTIONS;
  }
}

/** Returns all that was counted since the last call. */
export function takeBatch() {
  const at = now();
  const objects = [];
  for (const incarnation of active) {
    objects.push(incarnation.takeReport(at));
    if (!incarnation.awake) active.delete(incarnation);
  }
  const batch = { at, objects, workerRequests, exceptions: Object.fromEntries(exceptions) };
  workerRequests = 0;
  exceptions = new Map();
  return batch;
}
