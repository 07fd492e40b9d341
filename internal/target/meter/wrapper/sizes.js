// How many bytes a value takes where Cloudflare stores it.

import { serializedBytes } from "./tariffs.js";

const ATTACHMENT_BYTES = 16_384;
/** What V8 writes for an array of two, and before a text of under 16,384 bytes. */
const PAIR_BYTES = 8;

// Taken before the meter or the Worker's own code can replace it.
const { serializeAttachment } = WebSocket.prototype;
const encoder = new TextEncoder();

/** @type {WebSocket | undefined} It is never connected. */
let scales;
/** @type {Map<number, string>} */
const paddings = new Map();

/**
 * Returns the size of a value in V8's format, or 0 if that is no more than `least`.
 * A Worker cannot ask for it, but the runtime gives it when it refuses an attachment. So the value is offered as one,
 * with enough padding to be refused.
 * @param {unknown} value
 * @param {number} least
 */
export function exactBytes(value, least) {
  const length = Math.max(0, ATTACHMENT_BYTES - PAIR_BYTES - least);
  if (!paddings.has(length)) paddings.set(length, new TextDecoder().decode(new Uint8Array(length).fill(32)));
  try {
    scales ??= new WebSocketPair()[0];
    serializeAttachment.call(scales, length > 0 ? [value, paddings.get(length)] : value);
    return 0;
  } catch (error) {
    const refused = refusedBytes(error);
    // Storage takes a few things that an attachment does not, such as stubs.
    if (refused === undefined) return estimatedBytes(value);
    return length > 0 ? refused - length - PAIR_BYTES : refused;
  }
}

/**
 * Returns the size of an attachment that was too large, or undefined for any other error.
 * @param {unknown} error
 */
export function refusedBytes(error) {
  const size = /'attachment' was (\d+) bytes/.exec(String(error))?.[1];
  return size === undefined ? undefined : Number(size);
}

/** @param {unknown} value */
function estimatedBytes(value) {
  try {
    return serializedBytes(value, new Set());
  } catch {
    // It cannot be stored either, which the runtime will tell the game.
    return 0;
  }
}

/** @param {string} text */
export function utf8Bytes(text) {
  return encoder.encode(text).length;
}

/** A statement that writes one row, or gives several rows the same values. */
const WRITES = /^\s*(insert|replace|update)\b/i;
const SEVERAL_ROWS = /\)\s*,\s*\(|\b(select|case)\b|;\s*\S/i;

/**
 * Returns the size of the largest row or value that a statement's parameters make. It errs on the low side.
 * @param {string} statement
 * @param {unknown[]} values
 */
export function rowBytes(statement, values) {
  // An upsert may bind one value twice.
  const sizes = [...new Set(values)].map((value) => (typeof value === "string" ? utf8Bytes(value) : blobBytes(value)));
  const isOneRow = WRITES.test(statement) && !SEVERAL_ROWS.test(statement);
  return sizes.reduce((all, size) => (isOneRow ? all + size : Math.max(all, size)), 0);
}

/**
 * Returns a size that a statement's parameters cannot exceed, without reading them.
 * @param {unknown[]} values
 */
export function mostRowBytes(values) {
  let most = 0;
  for (const value of values) most += typeof value === "string" ? 3 * value.length : blobBytes(value);
  return most;
}

/** @param {any} value D1's client has made an array of a blob. */
function blobBytes(value) {
  return value?.byteLength ?? value?.length ?? 0;
}
