// The difference between two views, in the shape of the protocol's JSON patch.

/** @typedef {null | boolean | number | string | Json[] | JsonObject} Json */
/** @typedef {{ readonly [key: string]: Json }} JsonObject */
/** @typedef {{ [key: string]: Entry }} Patch */
/** @typedef {Patch | [Json] | [Patch, number] | 0} Entry */
/** @typedef {"whole" | "patched"} ArrayStyle how an array that changed is sent */

/**
 * @param {JsonObject} before
 * @param {JsonObject} after
 * @param {ArrayStyle} arrays
 * @returns {Patch | undefined} nothing, if they are equal
 */
export function diff(before, after, arrays) {
  /** @type {Patch | undefined} */
  let patch;
  for (const key in after) {
    /** @type {Entry | undefined} */
    const entry = Object.hasOwn(before, key) ? diffValues(before[key], after[key], arrays) : [after[key]];
    if (entry) patch = withEntry(patch, key, entry);
  }
  for (const key in before) {
    if (!Object.hasOwn(after, key)) patch = withEntry(patch, key, 0);
  }
  return patch;
}

/**
 * @param {Json} before
 * @param {Json} after
 * @param {ArrayStyle} arrays
 * @returns {Entry | undefined}
 */
function diffValues(before, after, arrays) {
  if (before === after) return undefined;
  if (typeof before !== "object" || typeof after !== "object" || !before || !after) return [after];
  if (Array.isArray(before)) return Array.isArray(after) ? diffArrays(before, after, arrays) : [after];
  return Array.isArray(after) ? [after] : diff(before, after, arrays);
}

/**
 * @param {Json[]} before
 * @param {Json[]} after
 * @param {ArrayStyle} arrays
 * @returns {Entry | undefined}
 */
function diffArrays(before, after, arrays) {
  const resized = before.length !== after.length;
  if (resized) {
    // If the last element that both have differs, the elements have most likely shifted.
    const last = Math.min(before.length, after.length) - 1;
    if (arrays === "whole" || last < 0 || diffValues(before[last], after[last], arrays)) return [after];
  }
  /** @type {Patch | undefined} */
  let changes;
  for (let index = 0; index < after.length; index++) {
    /** @type {Entry | undefined} */
    const entry = index < before.length ? diffValues(before[index], after[index], arrays) : [after[index]];
    if (!entry) continue;
    if (arrays === "whole") return [after];
    changes ??= {};
    changes[index] = entry;
  }
  return changes || resized ? [changes ?? {}, after.length] : undefined;
}

/**
 * @param {Patch | undefined} patch
 * @param {string} key
 * @param {Entry} entry
 */
function withEntry(patch = {}, key, entry) {
  // Assigning to this one key would set the prototype.
  if (key === "__proto__") return Object.defineProperty(patch, key, { value: entry, enumerable: true });
  patch[key] = entry;
  return patch;
}
