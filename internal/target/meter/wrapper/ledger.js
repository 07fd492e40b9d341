// What has happened since the last drain. Go keeps the totals, so nothing here grows with the length of a run.

import { AsyncLocalStorage } from "node:async_hooks";
import { takeFailedAlarms } from "./alarms.js";
import { gameNow } from "./clock/time.js";
import { takePeaks } from "./limits.js";
import { takeOutsideCalls } from "./outside.js";
import { meteredClock, noteChange } from "./pace.js";
import { takePlaces } from "./places.js";
import { Tally } from "./tally.js";
import { takeSpins } from "./trail.js";
import { takeExceptions } from "./uncaught.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

/** @type {Set<Incarnation>} Those that are awake or have something to report, oldest first. */
const active = new Set();
let otherEvents = 0;
let closeExceptions = 0;
/** @type {Record<string, number>} */
let workerCounts = {};
const workerTally = new Tally();
/** @type {Record<string, number>} The part of the Worker's requests and counts that was for crons. */
let cronCounts = {};
/** The batches that the queue handler is dealing with. */
let deliveries = 0;

/** @type {AsyncLocalStorage<boolean>} */
const inCron = new AsyncLocalStorage();

/**
 * Runs a cron's handler. What it uses is also counted apart, since no match is to pay for it.
 * @template T
 * @param {() => T} handler
 */
export function runCron(handler) {
  return inCron.run(true, handler);
}

/**
 * @param {string} quantity
 * @param {number} amount
 */
function countIfInCron(quantity, amount) {
  if (inCron.getStore()) cronCounts[quantity] = (cronCounts[quantity] ?? 0) + amount;
}

/** @param {() => Promise<unknown>} handler A queue's, which is counted as a delivery until it settles. */
export function runDelivery(handler) {
  deliveries++;
  return handler().finally(() => deliveries--);
}

/** Pays for the calls of code that runs in no object. */
export const theWorker = {
  /**
   * @param {string} quantity
   * @param {number} amount
   * @param {import("./accounts.js").Account} [account]
   */
  count(quantity, amount, account) {
    if (account) workerTally.add(account, quantity, amount);
    workerCounts[quantity] = (workerCounts[quantity] ?? 0) + amount;
    countIfInCron(quantity, amount);
  },
};

/** The entrypoint by which Go moves the clock. */
export const clock = meteredClock(active, () => deliveries);

let latestTime = 0;

/** The time in whole milliseconds. Each request has a clock of its own, and this one never goes back. */
export function now() {
  latestTime = Math.max(latestTime, gameNow());
  return latestTime;
}

/** @param {Incarnation} incarnation */
export function noteActive(incarnation) {
  active.add(incarnation);
  noteChange(incarnation);
}

/** Counts a handler that is no event of an object: a timer's callback, or a request to the Worker. */
export function noteOtherEvent() {
  otherEvents++;
  noteChange();
}

/**
 * Runs the handler of a socket's close or error, and notes whether it threw, since that spoils no play.
 * @param {() => any} handler
 */
export function runCloseHandler(handler) {
  /** @param {unknown} error */
  const threw = (error) => {
    closeExceptions++;
    throw error;
  };
  try {
    const result = handler();
    return result instanceof Promise ? result.catch(threw) : result;
  } catch (error) {
    return threw(error);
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
  const batch = {
    at,
    objects,
    workerCounts,
    cronCounts,
    deliveries,
    otherEvents,
    closeExceptions,
    exceptions: takeExceptions(),
    failedAlarms: takeFailedAlarms(),
    outside: takeOutsideCalls(),
    // After the exceptions, which are logged as they are taken.
    workerEntries: workerTally.take(),
    peaks: takePeaks(),
    spins: takeSpins(),
    places: takePlaces(),
  };
  workerCounts = {};
  cronCounts = {};
  otherEvents = 0;
  closeExceptions = 0;
  return batch;
}
