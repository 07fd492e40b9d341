// Leaves word of the latest handler where Go can read it from the process's memory. A runtime that is stuck in a
// handler answers no request and no inspector, so this is the only way to name it. trail.go has the same layout.

import { gameNow, realNow } from "./clock/time.js";
import { settings } from "./settings.js";

const MARK = "ROOMSCOPE-TRAIL!";
const TEXT_UNITS = 256;
// In 32-bit words, after the mark.
const BEGUN = 4;
const RUNNING = 5;
const HEADER_BYTES = 32;

const memory = new ArrayBuffer(HEADER_BYTES + 3 * TEXT_UNITS * 2);
const words = new Uint32Array(memory);
// Reversed, so that this source does not hold it.
new Uint8Array(memory).set([...MARK].reverse().map((letter) => letter.charCodeAt(0)));

/**
 * Gives the trail of each Worker in a runtime a mark of its own.
 * @param {number} index
 */
export function markTrail(index) {
  new Uint8Array(memory)[0] = MARK.charCodeAt(MARK.length - 1) + index;
}

const sourceOf = Function.prototype.toString;

/** @param {unknown} code */
const textOf = (code) => (typeof code === "function" ? sourceOf.call(code) : "");

/**
 * Returns what writes one of the texts, as UTF-16 that ends with a zero.
 * @param {number} index
 */
function textField(index) {
  const units = new Uint16Array(memory, HEADER_BYTES + index * TEXT_UNITS * 2, TEXT_UNITS);
  let written = "";
  return (/** @type {string} */ text) => {
    if (text === written) return;
    written = text;
    const length = Math.min(text.length, TEXT_UNITS - 1);
    for (let i = 0; i < length; i++) units[i] = text.charCodeAt(i);
    units[length] = 0;
  };
}

const writeObject = textField(0);
const writeHandler = textField(1);
const writeSource = textField(2);

/** @type {unknown} */
let latestCode;

const limitMs = settings.cpuLimitMs ?? 30_000;
/** @type {object[]} The handlers that took half of the CPU limit before their first await. See limits.go. */
let spins = [];

/** Returns the long runs of handlers since the last call. */
export function takeSpins() {
  const taken = spins;
  spins = [];
  return taken;
}

/**
 * Calls a handler, and notes that it began and whether it has come to its end or its first await.
 * @template T
 * @param {string} object The class and name of its object, or empty in the Worker.
 * @param {string} handler
 * @param {unknown} code The game's own function.
 * @param {() => T} call
 */
export function onTrail(object, handler, code, call) {
  // The outer handler is the one that has yet to return.
  if (words[RUNNING]) return call();
  writeObject(object);
  writeHandler(handler);
  if (code !== latestCode) writeSource(textOf(code));
  latestCode = code;
  words[BEGUN]++;
  words[RUNNING] = 1;
  const began = realNow();
  try {
    return call();
  } finally {
    words[RUNNING] = 0;
    const ms = realNow() - began;
    if (2 * ms >= limitMs) {
      spins.push({ object, handler, source: textOf(code).slice(0, TEXT_UNITS - 1), at: gameNow() - ms, ms, limitMs });
    }
  }
}

/** For when no handler can be running. ctx.abort() ends one without running its finally. */
export function leaveTrail() {
  words[RUNNING] = 0;
  // A timer's callback would keep its whole object in memory.
  latestCode = undefined;
}
