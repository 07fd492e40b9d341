// The alarms that threw, and that the runtime will therefore try again.

import { describe } from "./uncaught.js";

const MOST_KINDS = 20;
const FRAME = /([^\s(]+):(\d+):(\d+)\)?$/gm;

/**
 * @typedef {object} FailedAlarm
 * @property {string} class
 * @property {string} error
 * @property {import("./places.js").Position[]} positions Where it was thrown.
 * @property {number} cold First tries that had to construct the object.
 * @property {number} warm First tries that found it in memory.
 * @property {number} retries
 */

/** @type {Map<string, FailedAlarm>} Since the last drain, by class and error. */
const failed = new Map();

/**
 * @param {string} className
 * @param {unknown} thrown
 * @param {"cold" | "warm" | "retries"} attempt
 */
export function noteFailedAlarm(className, thrown, attempt) {
  const error = describe(thrown);
  const key = `${className} ${error}`;
  let alarm = failed.get(key);
  if (!alarm) {
    if (failed.size >= MOST_KINDS) return;
    alarm = { class: className, error, positions: positionsOf(thrown), cold: 0, warm: 0, retries: 0 };
    failed.set(key, alarm);
  }
  alarm[attempt]++;
}

/** Returns those since the last call. */
export function takeFailedAlarms() {
  const taken = [...failed.values()];
  failed.clear();
  return taken;
}

/** @param {unknown} thrown */
function positionsOf(thrown) {
  try {
    const frames = String(Object(thrown).stack).matchAll(FRAME);
    return [...frames].map(([, module, line, column]) => ({ module, line: Number(line), column: Number(column) }));
  } catch {
    return [];
  }
}
