// The tables that D1 was asked for and does not have, counted even if the game catches the error.

import { noteOutsideCall } from "./outside.js";

const MOST_TABLES = 20;

/** @type {Map<string, number>} How often each was missed. */
const missing = new Map();

/** @param {any} failure What D1 threw or answered. */
export function noteMissingTable(failure) {
  const table = /no such table: (?:main\.)?(\w+)/.exec(failure?.message ?? failure?.error)?.[1];
  if (!table || (!missing.has(table) && missing.size >= MOST_TABLES)) return;
  missing.set(table, (missing.get(table) ?? 0) + 1);
  noteOutsideCall("missingTables", table);
}

/**
 * Takes back the count of a table that the game goes on to make, as some do on finding that it is not there.
 * @param {string[]} statements
 */
export function noteMadeTables(statements) {
  for (const [table, count] of missing) {
    const creates = new RegExp(`CREATE\\s+TABLE\\s[^(]*\\b${table}\\b`, "i");
    if (!statements.some((statement) => creates.test(statement))) continue;
    missing.delete(table);
    noteOutsideCall("missingTables", table, -count);
  }
}
