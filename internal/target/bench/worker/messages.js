// Reads and validates what players send.

/**
 * @typedef {object} Setup
 * @property {number} units
 * @property {number} rate ticks a second
 * @property {number} sight half the width of what a player sees; 0 is everything
 * @property {number} moving the share of the units that move
 * @property {"int" | "dec1" | "float" | null} walkers
 * @property {number} silenceMs
 * @property {number} maxPlayers
 */
/** @typedef {{ type: "move" | "noop" | "restart" } | { type: "setup", setup: Setup }} Command */

const MAX_MESSAGE_BYTES = 16 * 1024;
// A save holds every unit and must fit the 2 MB of one row.
const MAX_UNITS = 100_000;
const MAX_WALKERS = 40_000;
// Slower ticks could not carry a save every five seconds.
const MIN_RATE = 0.2;
// Timers count whole milliseconds.
const MAX_RATE = 1_000;
const MAX_SILENCE_MS = 120_000;
// The runtime's limit on one object's sockets.
const MAX_PLAYERS = 32_768;

const utf8 = new TextEncoder();

/**
 * @param {string | ArrayBuffer} data
 * @returns {{ t: "cmd" | "leave", id: number, data: unknown } | { error: string }}
 */
export function readMessage(data) {
  if (typeof data !== "string") return { error: "binary_not_supported" };
  if (isTooLarge(data)) return { error: "message_too_large" };
  let message;
  try {
    message = JSON.parse(data);
  } catch {
    return { error: "invalid_json" };
  }
  if ((message?.t !== "cmd" && message?.t !== "leave") || !isWhole(message.id, 0, Number.MAX_SAFE_INTEGER)) {
    return { error: "invalid_message" };
  }
  return { t: message.t, id: message.id, data: message.data };
}

/**
 * @param {unknown} data a command frame's data
 * @returns {Command | undefined} nothing, if it is not a valid command
 */
export function readCommand(data) {
  const fields = /** @type {Record<string, unknown>} */ (data ?? {});
  const { type } = fields;
  if (type === "move" || type === "noop" || type === "restart") return { type };
  if (type !== "setup") return undefined;
  const setup = readSetup(fields);
  return setup && { type, setup };
}

/**
 * Fields that the bench has no use for, such as `versioned`, are ignored.
 * @param {Record<string, unknown>} fields
 * @returns {Setup | undefined}
 */
function readSetup(fields) {
  const { units, rate, sight = 0, moving = 1, walkers = null } = fields;
  const { silenceMs = MAX_SILENCE_MS, maxPlayers = MAX_PLAYERS } = fields;
  const valid =
    (walkers === null || walkers === "int" || walkers === "dec1" || walkers === "float") &&
    isWhole(units, 0, walkers ? MAX_WALKERS : MAX_UNITS) &&
    isWithin(rate, MIN_RATE, MAX_RATE) &&
    isWithin(sight, 0, Number.MAX_VALUE) &&
    isWithin(moving, 0, 1) &&
    isWithin(silenceMs, 1, MAX_SILENCE_MS) &&
    isWhole(maxPlayers, 1, MAX_PLAYERS);
  return valid ? { units, rate, sight, moving, walkers, silenceMs, maxPlayers } : undefined;
}

/** @param {string} text */
function isTooLarge(text) {
  if (text.length > MAX_MESSAGE_BYTES) return true;
  // A UTF-16 unit takes three bytes at most, so short messages need no encoding.
  return text.length * 3 > MAX_MESSAGE_BYTES && utf8.encode(text).length > MAX_MESSAGE_BYTES;
}

/**
 * @param {unknown} value
 * @param {number} least
 * @param {number} most
 * @returns {value is number}
 */
function isWithin(value, least, most) {
  return typeof value === "number" && value >= least && value <= most;
}

/**
 * @param {unknown} value
 * @param {number} least
 * @param {number} most
 * @returns {value is number}
 */
function isWhole(value, least, most) {
  return Number.isInteger(value) && isWithin(value, least, most);
}
