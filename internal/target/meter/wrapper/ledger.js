// What has happened since the last drain. Go keeps the totals, so nothing here grows with the length of a run.

import { takeExceptions } from "./uncaught.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

/** @type {Set<Incarnation>} Those that are awake or have something to report, oldest first. */
const active = new Set();
let workerRequests = 0;
let otherEvents = 0;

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

/** Counts a handler that is no event of an object: a timer's callback, or a request to the Worker. */
export function noteOtherEvent() {
  otherEvents++;
}

/** Returns all that was counted since the last call. */
export function takeBatch() {
  const at = now();
  const objects = [];
  for (const incarnation of active) {
    objects.push(incarnation.takeReport(at));
    if (!incarnation.awake) active.delete(incarnation);
  }
  const batch = { at, objects, workerRequests, otherEvents, exceptions: takeExceptions() };
  workerRequests = 0;
  otherEvents = 0;
  return batch;
}
