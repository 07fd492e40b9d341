// The accounts of the events that reach an object or the Worker. Each has the origin to run its handler in.

import { attributing } from "./accounts.js";
import { takeAlarm } from "./deadlines.js";
import { eitherPlace, placeOfHandler } from "./places.js";
import { takeRootOf } from "./senders.js";

/** @typedef {import("./accounts.js").Account} Account */
/** @typedef {import("./accounts.js").Why} Why */
/** @typedef {import("./places.js").Place} Place */

/** The fields that say what kind a message is, the likeliest first. */
const KIND_FIELDS = ["type", "kind", "op", "action", "event", "cmd", "command", "method", "t", "e"];
/** A name such as player:move. Ids have more digits. */
const KIND = /^(?!(.*\d){3})[a-z_$][\w.:/-]{0,39}$/i;
const ONE_WORD = /^[a-z]{1,16}$/i;
const LARGEST_OPCODE = 255;
const LONGEST_PATH = 200;
const MOST_ALARMS = 10_000;

/** @type {Map<string, Place>} Where each object last set its alarm, which outlives it. The latest is last. */
const alarmPlaces = new Map();

/**
 * @param {string} object Its id.
 * @param {Account | undefined} call That of setAlarm.
 */
export function noteAlarmSet(object, call) {
  if (!call) return;
  alarmPlaces.delete(object);
  alarmPlaces.set(object, call.place);
  const [oldest] = alarmPlaces.keys();
  if (alarmPlaces.size > MOST_ALARMS) alarmPlaces.delete(oldest);
}

/**
 * Returns the account of a call from the runtime to an object.
 * @param {{ id: string, instance: object }} object
 * @param {string} name
 * @param {any[]} args
 * @param {Account} [caller]
 */
export function accountOfObjectEvent({ id, instance }, name, args, caller) {
  if (!attributing) return undefined;
  const handler = placeOfHandler(instance, name);
  switch (name) {
    case "webSocketMessage":
      return accountOfEvent("incoming message", { cause: kindOfMessage(args[1]) }, handler);
    case "webSocketClose":
    case "webSocketError":
      return accountOfEvent("handler", { cause: "close" }, handler);
    case "alarm": {
      const account = accountOfEvent("alarm", { cause: "alarm", root: id }, handler, alarmPlaces.get(id));
      account.origin.byClock = true;
      account.origin.setAt = takeAlarm(id);
      return account;
    }
    default:
      return accountOfRequest(handler, name, args, caller);
  }
}

/**
 * Returns the account of a call from the runtime to the Worker.
 * @param {object} owner
 * @param {string} name
 * @param {any[]} args
 * @param {Account} [caller]
 */
export function accountOfWorkerEvent(owner, name, args, caller) {
  if (!attributing) return undefined;
  const handler = placeOfHandler(owner, name);
  if (name === "queue") return accountOfEvent("request", { cause: "queue", root: takeRootOf(args[0]) }, handler);
  if (name === "scheduled") return accountOfEvent("request", { cause: "cron", root: "cron" }, handler);
  return accountOfRequest(handler, name, args, caller);
}

/**
 * Returns the account of an event on a socket that cannot hibernate.
 * @param {any} event
 * @param {Place} listener
 * @param {string} [root] That of the work that opened the socket.
 */
export function accountOfSocketEvent(event, listener, root) {
  if (event.type === "message") {
    return accountOfEvent("incoming message", { cause: kindOfMessage(event.data), root }, listener);
  }
  return accountOfEvent("handler", { cause: event.type === "open" ? "open" : "close", root }, listener);
}

/**
 * @param {Place} handler
 * @param {string} name
 * @param {any[]} args
 * @param {Account} [caller] It is known only if it is in the same Worker.
 */
function accountOfRequest(handler, name, [request], caller) {
  if (caller) return accountOfEvent("request", caller.why, handler, caller.place);
  if (name !== "fetch") return accountOfEvent("request", { cause: `RPC ${name}` }, handler);
  // Go folds the names and ids in it.
  const path = urlOf(request)?.pathname.slice(0, LONGEST_PATH) ?? "/";
  return accountOfEvent("request", { cause: `${request?.method} ${path}` }, handler);
}

/**
 * @param {string} what
 * @param {Why} why
 * @param {Place} handler
 * @param {Place} [askedAt] The call that asked for the event.
 * @returns {Account}
 */
function accountOfEvent(what, why, handler, askedAt) {
  return { place: eitherPlace(askedAt, handler), what, why, origin: { why, place: handler } };
}

/**
 * Returns the address of a request or a response, or of the first argument of fetch.
 * @param {any} input
 */
export function urlOf(input) {
  try {
    return new URL(input?.url ?? input);
  } catch {
    return undefined;
  }
}

/** @param {unknown} message */
function kindOfMessage(message) {
  if (typeof message !== "string") return "binary message";
  const kind = ONE_WORD.test(message) ? message : kindInJson(message);
  return kind === undefined ? "message" : `message "${kind}"`;
}

/** @param {string} text */
function kindInJson(text) {
  let value;
  try {
    // socket.io puts a number before its JSON.
    value = JSON.parse(text.replace(/^\d{1,8}(?=\[)/, ""));
  } catch {
    return undefined;
  }
  if (Array.isArray(value)) return typeof value[0] === "string" && KIND.test(value[0]) ? value[0] : undefined;
  for (const field of KIND_FIELDS) {
    const kind = value?.[field];
    if (typeof kind === "string" && KIND.test(kind)) return kind;
    // A number in a field of one letter is as likely a time.
    if (field.length > 1 && Number.isInteger(kind) && kind >= 0 && kind <= LARGEST_OPCODE) return kind;
  }
  return undefined;
}
