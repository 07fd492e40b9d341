// Notices when a room's own deadline passes, such as a turn timer, so that thinking is not stretched past it.
// A deadline is a place that sets a timeout or an alarm which is usually cancelled, and which speaks if it is not.

import { attributing, currentOrigin } from "./accounts.js";
import { intercept } from "./intercept.js";

/** @typedef {import("./places.js").Place} Place */

/** @type {Map<Place, { cancelled: number, spoke: number }>} */
const byPlace = new Map();
/** @type {Map<string, Place>} Where each object's alarm was set, while it is pending. */
const pendingAlarms = new Map();

/** @param {Place} place */
function countsOf(place) {
  const counts = byPlace.get(place) ?? { cancelled: 0, spoke: 0 };
  byPlace.set(place, counts);
  return counts;
}

/** @param {Place | undefined} place Where a timer was set that will now not fire. */
export function noteCancelled(place) {
  if (place) countsOf(place).cancelled++;
}

/**
 * Notes that an object's alarm was set, which cancels the one before, or was deleted.
 * @param {string} object Its id.
 * @param {Place} [place]
 */
export function noteAlarmChanged(object, place) {
  noteCancelled(takeAlarm(object));
  if (place) pendingAlarms.set(object, place);
}

/**
 * Returns where an object's alarm was set, which is no longer pending.
 * @param {string} object Its id.
 */
export function takeAlarm(object) {
  const place = pendingAlarms.get(object);
  pendingAlarms.delete(object);
  return place;
}

export function watchDeadlines() {
  if (!attributing) return;
  for (const name of ["send", "close"]) {
    intercept(WebSocket.prototype, name, (proceed, args) => {
      const origin = currentOrigin();
      if (origin.setAt) countsOf(origin.setAt).spoke++;
      origin.setAt = undefined;
      return proceed(...args);
    });
  }
}

export function deadlinesPassed() {
  let passed = 0;
  for (const { cancelled, spoke } of byPlace.values()) {
    if (cancelled > spoke) passed += spoke;
  }
  return passed;
}
