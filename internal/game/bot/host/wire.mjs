// The host's side of its pipes to Roomscope. ../wire.go is the other.

/**
 * What Roomscope says, apart from a socket's messages.
 * @typedef {object} Order
 * @property {"load" | "start" | "stop" | "end" | "forget" | "clock" | "sync" | "settle" | "opened" | "closed"} op
 * @property {number} run
 * @property {number} id The timer, request or socket.
 * @property {string} [text] A bot's source, a room's name, a subprotocol, or a reason.
 * @property {number} [code] A close code or an HTTP status.
 * @property {number} [millis] How far the game's clock is ahead.
 * @property {[string, string][]} [headers]
 * @property {string} [bytes] A body, in base64.
 * @property {Record<string, string>} [env]
 * @property {Start} start
 */

/**
 * @typedef {object} Start
 * @property {number} bot
 * @property {string} player
 * @property {number} seat
 * @property {number} seats
 * @property {string} room
 * @property {string} url
 * @property {number[]} seed
 * @property {boolean} steered Whether each move needs Roomscope's leave.
 * @property {boolean} prints
 */

const output = process.stdout;
/** @type {object[]} */
let events = [];
let size = 0;
const largestBatch = 1 << 20;

/**
 * Queues an event. They leave together, once the bots have had their turn.
 * @param {{ op: string, text?: string, bytes?: string, [field: string]: unknown }} event
 */
export function emit(event) {
  if (events.length === 0) setImmediate(flush);
  events.push(event);
  size += 50 + (event.text ?? event.bytes ?? "").length;
  if (size > largestBatch) flush();
}

export function flush() {
  if (events.length > 0) output.write(`${JSON.stringify(events)}\n`);
  events = [];
  size = 0;
}

/**
 * @param {ArrayBufferLike | ArrayBufferView} data
 * @returns {string}
 */
export function base64(data) {
  const bytes = ArrayBuffer.isView(data)
    ? Buffer.from(data.buffer, data.byteOffset, data.byteLength)
    : Buffer.from(data);
  return bytes.toString("base64");
}
