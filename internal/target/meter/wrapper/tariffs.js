// What a key-value call costs on each of the two storage backends.

/** @typedef {[quantity: import("./incarnation.js").Quantity, amount: number]} Cost */
/** @typedef {[key: string, value: unknown][]} Entries */
/**
 * @typedef {object} Tariff
 * @property {(found: Entries, asked: number) => Cost} get
 * @property {(found: Entries) => Cost} list
 * @property {(entries: Entries) => Cost} put
 * @property {(found: number, asked: number) => Cost} delete
 * @property {Cost} setAlarm
 */

export const UNIT_BYTES = 4096;
const encoder = new TextEncoder();

/** @type {Tariff} */
export const sqliteTariff = {
  get: (_, asked) => ["rowsRead", asked],
  list: (found) => ["rowsRead", Math.max(1, found.length)],
  put: (entries) => ["rowsWritten", entries.length],
  delete: (found) => ["rowsWritten", found],
  setAlarm: ["rowsWritten", 1],
};

/** @type {Tariff} */
export const keyValueTariff = {
  get: (found, asked) => ["kvReadUnits", unitsOfEach(found) + asked - found.length],
  list: (found) => ["kvReadUnits", units(sum(found, entryBytes))],
  put: (entries) => ["kvWriteUnits", unitsOfEach(entries)],
  delete: (_, asked) => ["kvDeletes", asked],
  setAlarm: ["kvWriteUnits", 1],
};

/** @param {number} bytes */
function units(bytes) {
  return Math.max(1, Math.ceil(bytes / UNIT_BYTES));
}

/** @param {Entries} entries */
function unitsOfEach(entries) {
  return sum(entries, (entry) => units(entryBytes(entry)));
}

/** @param {Entries[number]} entry */
function entryBytes([key, value]) {
  const headerBytes = 2;
  return encoder.encode(String(key)).length + headerBytes + serializedBytes(value, new Set());
}

/**
 * Estimates the size of a value in V8's format, which a Worker has no way to ask for.
 * @param {unknown} value
 * @param {Set<object>} seen
 * @returns {number}
 */
export function serializedBytes(value, seen) {
  if (typeof value === "string") return tagged(/[\u0100-\uffff]/.test(value) ? value.length * 2 : value.length);
  if (typeof value === "number") return (value | 0) === value ? 1 + varintBytes(Math.abs(value) * 2) : 9;
  if (typeof value !== "object" || value === null) return 1;
  if (seen.has(value)) return 2;
  seen.add(value);
  if (value instanceof Date) return 9;
  if (value instanceof ArrayBuffer) return tagged(value.byteLength);
  if (ArrayBuffer.isView(value)) return serializedBytes(value.buffer, seen) + 6;
  if (Array.isArray(value) || value instanceof Set) return 5 + sum(value, (item) => serializedBytes(item, seen));
  const fields = value instanceof Map ? value : Object.entries(value);
  return 3 + sum(fields, ([key, field]) => serializedBytes(key, seen) + serializedBytes(field, seen));
}

/** @param {number} bytes */
function tagged(bytes) {
  return 1 + varintBytes(bytes) + bytes;
}

/** @param {number} value */
function varintBytes(value) {
  return Math.max(1, Math.ceil((32 - Math.clz32(value)) / 7));
}

/**
 * @template T
 * @param {Iterable<T>} items
 * @param {(item: T) => number} measure
 */
function sum(items, measure) {
  let total = 0;
  for (const item of items) total += measure(item);
  return total;
}
