// Counts and prints the errors that the Worker does not catch, of which workerd itself says nothing.

import { logException } from "./logs.js";

const MAX_KINDS = 100;
const MAX_LENGTH = 300;
const OTHER_KINDS = "(other exceptions)";
/** What the runtime rejects its own work with when a peer goes away. */
const DISCONNECTION = /^Error: (Network connection lost|WebSocket (peer )?disconnected)/;

/** @type {Map<string, number>} Since the last drain, by message. */
let counts = new Map();
/** @type {Map<string, number>} Those of the drain before. */
let earlierCounts = new Map();
/** @type {Set<unknown>} What handlers have thrown since the last drain. */
const thrown = new Set();
/** @type {Map<Promise<unknown>, unknown>} */
const rejections = new Map();

// Taken before the Worker's own code can replace it.
const print = console.error.bind(console);

/**
 * Counts what a handler threw.
 * @param {unknown} error
 */
export function noteException(error) {
  thrown.add(error);
  count(error);
}

/**
 * Keeps an error out of the counts, though it may yet reject a promise.
 * @param {unknown} error
 */
export function excuse(error) {
  thrown.add(error);
}

/** The runtime can report a rejection just before it is handled, so each waits for the next drain. */
export function watchRejections() {
  addEventListener("unhandledrejection", ({ promise, reason }) => {
    // An async timer or listener that throws also leaves a rejected promise.
    if (!thrown.has(reason) && !DISCONNECTION.test(describe(reason))) rejections.set(promise, reason);
  });
  addEventListener("rejectionhandled", ({ promise }) => {
    rejections.delete(promise);
  });
}

/** Returns the exceptions and unhandled rejections since the last call, by message. */
export function takeExceptions() {
  // One error can reject many promises.
  for (const reason of rejections.values()) {
    if (thrown.has(reason)) continue;
    if (Object(reason) === reason) thrown.add(reason);
    count(reason);
  }
  rejections.clear();
  thrown.clear();
  earlierCounts = counts;
  counts = new Map();
  return Object.fromEntries(earlierCounts);
}

/** @param {unknown} error */
function count(error) {
  let message = describe(error);
  if (!counts.has(message) && counts.size >= MAX_KINDS) message = OTHER_KINDS;
  if (isPassedOn(error, message)) return;
  logException();
  // Once between drains is enough to read, and a flood would slow the rooms.
  if (!counts.has(message)) printUncaught(error);
  counts.set(message, (counts.get(message) ?? 0) + 1);
}

/**
 * Reports whether an error is another object's, which was counted there or came of its ctx.abort().
 * @param {unknown} error
 * @param {string} message
 */
function isPassedOn(error, message) {
  const { remote, durableObjectReset } = Object(error);
  return durableObjectReset || (remote && (counts.has(message) || earlierCounts.has(message)));
}

/** @param {unknown} error */
export function describe(error) {
  try {
    return String(error).slice(0, MAX_LENGTH);
  } catch {
    return OTHER_KINDS;
  }
}

/** @param {unknown} error */
function printUncaught(error) {
  try {
    const text = String(Object(error).stack ?? error);
    const lines = text.split("\n").filter((line) => !/^\s+at .*(roomscope-meter|node-internal:)/.test(line));
    print(`Uncaught ${lines.join("\n")}`);
  } catch {
    print("Uncaught exception that has no text");
  }
}
