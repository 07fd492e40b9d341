// A message's write, first read and delete are all charged when it is sent. They are sure to follow, and so they go
// to the room that caused them, and into the window in which it did, however long a batch takes to fill.

import { nameOf } from "./accounts.js";
import { openCharge } from "./charges.js";
import { intercept } from "./intercept.js";
import { meterClassOf } from "./products.js";
import { noteSender } from "./senders.js";
import { awaitSimulator } from "./simulators.js";
import { serializedBytes } from "./tariffs.js";

const UNIT_BYTES = 64_000;
/** What Cloudflare adds to each message. */
const METADATA_BYTES = 100;
const OPERATIONS_OF_A_DELIVERY = 3;

const encoder = new TextEncoder();

/** @param {Queue} queue */
export function meterQueue(queue) {
  meterClassOf(queue, (prototype) => {
    intercept(prototype, "send", (send, args, self) =>
      chargeMessages(self, "Queue send", [{ body: args[0], contentType: args[1]?.contentType }], send(...args)),
    );
    intercept(prototype, "sendBatch", (send, [batch, ...rest], self) => {
      if (!batch?.[Symbol.iterator]) return send(batch, ...rest);
      // An iterator can be read only once.
      const messages = [...batch];
      return chargeMessages(self, "Queue sendBatch", messages, send(messages, ...rest));
    });
  });
}

/**
 * @param {Queue} queue
 * @param {string} what
 * @param {MessageSendRequest[]} messages
 * @param {Promise<unknown>} sent
 */
function chargeMessages(queue, what, messages, sent) {
  const charge = openCharge(what);
  let units = 0;
  for (const message of messages) {
    units += unitsOf(message?.body, message?.contentType);
    noteSender(message?.body);
  }
  return awaitSimulator(nameOf(queue) ?? "Queue", sent, () =>
    charge("queueOperations", OPERATIONS_OF_A_DELIVERY * units),
  );
}

/**
 * Charges one more read for each message of a batch that has been delivered before.
 * @param {MessageBatch | undefined} batch
 */
export function chargeRetries(batch) {
  const charge = openCharge("Queue retry");
  for (const { body, attempts } of batch?.messages ?? []) {
    if (attempts > 1) charge("queueOperations", unitsOf(body, body instanceof ArrayBuffer ? "bytes" : undefined));
  }
}

/**
 * @param {unknown} body
 * @param {string} [contentType]
 */
function unitsOf(body, contentType = Cloudflare.compatibilityFlags.queues_json_messages ? "json" : "v8") {
  return Math.ceil((bytesOf(body, contentType) + METADATA_BYTES) / UNIT_BYTES);
}

/**
 * @param {any} body
 * @param {string} contentType
 */
function bytesOf(body, contentType) {
  try {
    if (contentType === "text") return encoder.encode(body).length;
    if (contentType === "json") return encoder.encode(JSON.stringify(body)).length;
    if (contentType === "bytes") return body.byteLength;
    return serializedBytes(body, new Set());
  } catch {
    // It is for the runtime to say what is wrong with a message.
    return 0;
  }
}
