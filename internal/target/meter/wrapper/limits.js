// Watches the sizes that Cloudflare limits. A write that crosses a limit is always seen. Lesser ones are all measured
// only where the meter attributes, and are otherwise sampled, so that a room which is being timed is not slowed.

import { attributing } from "./accounts.js";
import { gameNow } from "./clock/time.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { placeOfCall, placeOfError } from "./places.js";
import { exactBytes, mostRowBytes, refusedBytes, rowBytes, utf8Bytes } from "./sizes.js";

/** In bytes. limits.go has the same names, and docs/limits.md says where the figures are from. */
const LIMITS = {
  attachment: 16_384,
  key: 2048,
  value: 128 * 1024 + 34,
  "sqlite value": 8_388_637,
  row: 8_388_637,
  "d1 row": 2_000_000,
  statement: 100_000,
};
/** A size under this share of its limit is of no interest. */
const LEAST_SHARE = 0.01;
/** Sampling may measure this many bytes between two drains. A small value counts as LEAST_COST. */
const ALLOWANCE = 512 * 1024;
const LEAST_COST = 16 * 1024;

/** @typedef {keyof typeof LIMITS} Kind */
/**
 * @typedef {object} Peak A size that is the largest since the last drain for its kind, class and place.
 * @property {Kind} kind
 * @property {number} limit
 * @property {string} class
 * @property {string} room
 * @property {number} place
 * @property {number} at
 * @property {number} size
 * @property {boolean} unmeasured It was refused as too large, and its size is not known.
 */

/** @type {Peak[]} */
let peaks = [];
/** @type {Map<string, number>} */
const largest = new Map();
let allowance = ALLOWANCE;

/** Returns the peaks since the last call. */
export function takePeaks() {
  const taken = peaks;
  peaks = [];
  largest.clear();
  allowance = Math.min(allowance + ALLOWANCE, ALLOWANCE);
  return taken;
}

const mayMeasure = () => attributing || allowance > 0;

/** @param {Kind} kind */
const leastOf = (kind) => Math.floor(LIMITS[kind] * LEAST_SHARE);

/**
 * Notes a size that has been measured. Without an error, it must be called in the game's own stack.
 * @param {Kind} kind
 * @param {number} size
 * @param {unknown} [error]
 */
function note(kind, size, error = undefined, unmeasured = false) {
  // The debt is bounded, so that sampling goes on soon after a burst of large writes.
  allowance = Math.max(allowance - Math.max(size, LEAST_COST), -16 * ALLOWANCE);
  if (size <= leastOf(kind)) return;
  const { class: className = "", name = "" } = currentIncarnation()?.identity ?? {};
  const place = (placeOfError(error) ?? placeOfCall())?.id ?? 0;
  const key = `${kind} ${place} ${className}`;
  if (size <= (largest.get(key) ?? 0)) return;
  largest.set(key, size);
  peaks.push({ kind, limit: LIMITS[kind], class: className, room: name, place, at: gameNow(), size, unmeasured });
}

/**
 * Notes a write that SQLite refused for its size.
 * @param {Kind} kind
 * @param {number} size As far as is known. SQL can make a value that is larger than its parameters.
 * @param {unknown} [error] It is needed once the game's own stack is gone.
 */
function noteRefused(kind, size, error) {
  note(kind, Math.max(size, LIMITS[kind] + 1), error, size <= LIMITS[kind]);
}

/** @param {unknown} error */
const isTooBig = (error) => /string or blob too big/.test(String(error));

/** Watches every socket's attachment. */
export function watchAttachments() {
  intercept(WebSocket.prototype, "serializeAttachment", (attach, args) => {
    try {
      attach(...args);
    } catch (error) {
      note("attachment", refusedBytes(error) ?? 0);
      throw error;
    }
    if (mayMeasure()) note("attachment", exactBytes(args[0], leastOf("attachment")));
  });
}

/**
 * Watches a put to the key-value backend, whose limits the local runtime does not enforce.
 * @param {[string, unknown][]} entries
 * @param {number} about An estimate of their size together, which is at worst a fifth of the truth.
 */
export function watchKeyValuePut(entries, about) {
  const mayCross = 5 * about > LIMITS.value;
  for (const [key, value] of entries) {
    if (3 * key.length > LIMITS.key / 2) note("key", utf8Bytes(key));
    if (mayCross || mayMeasure()) note("value", exactBytes(value, leastOf("value")));
  }
}

/**
 * Watches a put to the SQLite backend, where a key and its value are one row.
 * @param {[string, unknown][]} entries
 * @param {unknown} [error] What the put has thrown, if it has.
 */
export function watchSqlitePut(entries, error) {
  if (error ? !isTooBig(error) : !mayMeasure()) return;
  let size = 0;
  for (const [key, value] of entries) size = Math.max(size, utf8Bytes(key) + exactBytes(value, leastOf("row")));
  if (error) noteRefused("sqlite value", size, error);
  else note("sqlite value", size);
}

/**
 * Runs and watches a statement in an object's own database.
 * @template T
 * @param {(...args: any[]) => T} exec
 * @param {any[]} args The statement, and then its parameters.
 */
export function execWatched(exec, args) {
  try {
    const cursor = exec(...args);
    if (mayMeasure() && mostRowBytes(args) > leastOf("row")) note("row", rowBytes(String(args[0]), args.slice(1)));
    return cursor;
  } catch (error) {
    if (isTooBig(error)) noteRefused("row", rowBytes(String(args[0]), args.slice(1)));
    if (/statement too long/.test(String(error))) noteRefused("statement", utf8Bytes(String(args[0])));
    throw error;
  }
}

/**
 * Watches a statement for D1, whose simulator takes larger rows than D1 does.
 * @param {string} statement
 * @param {unknown[]} [values]
 */
export function watchD1Statement(statement, values = []) {
  const most = mostRowBytes(values);
  if (most > LIMITS["d1 row"] || (most > leastOf("d1 row") && mayMeasure())) {
    note("d1 row", rowBytes(statement, values));
  }
}
