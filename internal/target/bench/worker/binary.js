// Patches in the protocol's binary format, b1.

import { Writer } from "./writer.js";

/** @import { Entry, Json, Patch } from "./diff.js" */
/** @typedef {{ seq: number, tick: number, from?: number }} Position */

const MAGIC = 0xb1;
const FLAG = { from: 1, shown: 2, forget: 4 };
// The tag of a negative number is one above that of its size.
const TAG = {
  null: 0x00,
  false: 0x01,
  true: 0x02,
  whole: 0x03,
  tenths: 0x05,
  hundredths: 0x07,
  float: 0x09,
  string: 0x0a,
  array: 0x0b,
  object: 0x0c,
  delete: 0x0d,
  patch: 0x0e,
  arrayPatch: 0x0f,
};
const MAX_KEYS = 8192;
const MAX_NUMBERED_KEY_LENGTH = 64;

// Encoding never waits, so all rooms can share one buffer.
const out = new Writer();

/**
 * The keys that a room has given numbers. Once the list is full the others are spelled out: the
 * bench's keys change only with a setup, so starting again would send them all on every tick.
 */
export class Keys {
  /** @type {string[]} */
  names = [];
  /** @type {Map<string, number>} */
  #references = new Map();

  /**
   * A key's number plus one, or 0 for a key that has none.
   * @param {string} name
   */
  reference(name) {
    const known = this.#references.get(name);
    if (known) return known;
    if (this.names.length === MAX_KEYS || name.length > MAX_NUMBERED_KEY_LENGTH) return 0;
    this.#references.set(name, this.names.push(name));
    return this.names.length;
  }
}

/**
 * The part of a frame that all its recipients share. It adds the patch's new keys to keys.
 * @param {Patch} patch
 * @param {Keys} keys
 */
export function encodePatch(patch, keys) {
  writePatch(patch, keys);
  return out.take();
}

/**
 * @param {Position} position
 * @param {{ forget: boolean, newKeys: string[], shown?: number }} personal what depends on the recipient
 * @param {Uint8Array} patch from encodePatch
 */
export function encodeFrame({ seq, tick, from }, { forget, newKeys, shown }, patch) {
  out.byte(MAGIC);
  out.byte((from === undefined ? 0 : FLAG.from) | (shown === undefined ? 0 : FLAG.shown) | (forget ? FLAG.forget : 0));
  out.varint(seq);
  out.varint(tick);
  if (from !== undefined) out.varint(from);
  if (shown !== undefined) out.varint(shown);
  out.varint(newKeys.length);
  for (const name of newKeys) out.string(name);
  out.raw(patch);
  return out.take();
}

/**
 * @param {Patch} patch
 * @param {Keys} keys
 */
function writePatch(patch, keys) {
  const names = Object.keys(patch);
  out.varint(names.length);
  for (const name of names) {
    writeKey(name, keys);
    writeEntry(patch[name], keys);
  }
}

/**
 * @param {string} name
 * @param {Keys} keys
 */
function writeKey(name, keys) {
  const reference = keys.reference(name);
  out.varint(reference);
  if (reference === 0) out.string(name);
}

/**
 * @param {Entry} entry
 * @param {Keys} keys
 */
function writeEntry(entry, keys) {
  if (entry === 0) {
    out.byte(TAG.delete);
  } else if (!Array.isArray(entry)) {
    out.byte(TAG.patch);
    writePatch(entry, keys);
  } else if (entry.length === 1) {
    writeValue(entry[0], keys);
  } else {
    const [changes, length] = entry;
    const indexes = Object.keys(changes);
    out.byte(TAG.arrayPatch);
    out.varint(length);
    out.varint(indexes.length);
    for (const index of indexes) {
      out.varint(Number(index));
      writeEntry(changes[index], keys);
    }
  }
}

/**
 * @param {Json} value
 * @param {Keys} keys
 */
function writeValue(value, keys) {
  if (typeof value === "number") {
    writeNumber(value);
  } else if (typeof value === "string") {
    out.byte(TAG.string);
    out.string(value);
  } else if (typeof value === "boolean") {
    out.byte(value ? TAG.true : TAG.false);
  } else if (value === null) {
    out.byte(TAG.null);
  } else if (Array.isArray(value)) {
    out.byte(TAG.array);
    out.varint(value.length);
    for (const element of value) writeValue(element, keys);
  } else {
    const names = Object.keys(value);
    out.byte(TAG.object);
    out.varint(names.length);
    for (const name of names) {
      writeKey(name, keys);
      writeValue(value[name], keys);
    }
  }
}

/** @param {number} number */
function writeNumber(number) {
  if (writeScaled(number, 1, TAG.whole)) return;
  if (writeScaled(number, 10, TAG.tenths)) return;
  if (writeScaled(number, 100, TAG.hundredths)) return;
  out.byte(TAG.float);
  out.float(number);
}

/**
 * Writes a number as a varint, if dividing that by scale gives back exactly the same number.
 * @param {number} number
 * @param {number} scale
 * @param {number} tag
 */
function writeScaled(number, scale, tag) {
  const size = Math.abs(number);
  const scaled = Math.round(size * scale);
  if (scaled > Number.MAX_SAFE_INTEGER || scaled / scale !== size) return false;
  out.byte(number < 0 ? tag + 1 : tag);
  out.varint(scaled);
  return true;
}
