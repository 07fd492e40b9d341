// Remembers whose alarm or timer sent each message of a queue, so that its consumer's work is known to go on with it.
// A message is known by its body, since nothing may be added to it.

import { attributing, currentOrigin, resolve } from "./accounts.js";

const MOST_BODIES = 10_000;
const LONGEST_KEY = 500;

/** @type {Map<string, (string | undefined)[]>} The roots of the messages that are on their way, the oldest first. */
const roots = new Map();

/** @param {unknown} body */
export function noteSender(body) {
  if (!attributing) return;
  const key = keyOf(body);
  const waiting = roots.get(key) ?? [];
  // Those that another Worker consumes are never taken.
  if (waiting.push(resolve(currentOrigin().why).root) > MOST_BODIES) waiting.shift();
  roots.set(key, waiting);
  const [oldest] = roots.keys();
  if (roots.size > MOST_BODIES) roots.delete(oldest);
}

/**
 * Returns the root of one message of a batch, by chance, so that each sender gets its share of the batches.
 * @param {MessageBatch | undefined} batch
 */
export function takeRootOf(batch) {
  const taken = (batch?.messages ?? []).map(({ body }) => {
    const key = keyOf(body);
    const waiting = roots.get(key);
    if (waiting?.length === 1) roots.delete(key);
    return waiting?.shift();
  });
  return taken[Math.floor(Math.random() * taken.length)];
}

/** @param {unknown} body */
function keyOf(body) {
  try {
    return String(JSON.stringify(body)).slice(0, LONGEST_KEY);
  } catch {
    return "";
  }
}
