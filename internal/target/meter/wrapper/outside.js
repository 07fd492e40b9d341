// The calls to what does not run here, counted even if the game catches the error.

/** A game may make up its hosts, so further ones share a name. */
const MOST_NAMES = 20;
const OTHER_NAMES = "other hosts";

/** @typedef {"blocked" | "unavailable" | "mocked" | "missingTables"} Outcome */

/** @type {Partial<Record<Outcome, Record<string, number>>>} Since the last drain. */
let calls = {};
/** @type {Set<string>} */
const blockedOrigins = new Set();

/**
 * @param {Outcome} outcome
 * @param {string} name
 */
export function noteOutsideCall(outcome, name, count = 1) {
  const counts = calls[outcome] ?? Object.create(null);
  counts[name] = (counts[name] ?? 0) + count;
  calls[outcome] = counts;
}

/** @param {string} origin */
export function noteBlocked(origin) {
  if (blockedOrigins.size < MOST_NAMES) blockedOrigins.add(origin);
  noteOutsideCall("blocked", blockedOrigins.has(origin) ? origin : OTHER_NAMES);
}

export function takeOutsideCalls() {
  const taken = calls;
  calls = {};
  return taken;
}
