// Joins the two ends of a call, so that what one object lends in it holds the other awake too, and so that what set the
// caller off is known to the callee.

import { accountOfCall, accountOfWait, attributing, nameOf, within } from "./accounts.js";
import { urlOf } from "./events.js";
import { currentIncarnation, outsideObjects } from "./incarnation.js";
import { lend } from "./loans.js";

/** @typedef {import("./accounts.js").Account} Account */
/** @typedef {import("./incarnation.js").Incarnation} Incarnation */
/** @typedef {import("./loans.js").Loan} Loan */
/** @typedef {{ caller?: Incarnation, loans: Loan[], account?: Account }} Call The Worker's has no caller. */

/** @type {Map<string, Set<Call>>} The calls that were sent and have not arrived, by callee and method. */
const onTheirWay = new Map();

/**
 * Makes a call from the running object, which is awake until the answer comes.
 * @param {any} stub
 * @param {string} method
 * @param {unknown[]} args
 * @param {(args: unknown[]) => any} send
 */
export function sendCall(stub, method, args, send) {
  const caller = currentIncarnation();
  if (!caller) return announce(stub, method, args, send(args));
  const key = keyOf(calleeOf(stub), method, args);
  /** @type {Call} */
  const call = { caller, loans: [], account: accountOfCall("request") };
  const wait = accountOfWait(nameOf(stub), call.account);
  const settled = () => {
    forget(key, call);
    // Code that awaited the answer runs first, and is counted.
    queueMicrotask(() => queueMicrotask(() => caller.release("outbound request", wait)));
  };
  const lent = args.map((arg) => lend(caller, arg, call.loans));
  let answer;
  try {
    // The runtime runs a disposer in the context of the send, and loans.js knows its calls by their having none.
    answer = outsideObjects(() => send(lent));
  } catch (error) {
    for (const loan of call.loans) loan.end();
    throw error;
  }
  caller.hold("outbound request", wait);
  onTheirWay.set(key, (onTheirWay.get(key) ?? new Set()).add(call));
  answer.then(settled, settled);
  // The runtime's own promise, on which further calls can be made before it settles.
  return answer;
}

/**
 * Lets the callee know whose doing a call is that lends nothing: a fetch, or one of the Worker's.
 * @template {Promise<unknown>} T
 * @param {any} stub
 * @param {string} method
 * @param {unknown[]} args
 * @param {T} answer
 */
export function announce(stub, method, args, answer) {
  if (!attributing) return answer;
  const key = keyOf(calleeOf(stub), method, args);
  const call = { loans: [], account: accountOfCall("request") };
  const settled = () => forget(key, call);
  onTheirWay.set(key, (onTheirWay.get(key) ?? new Set()).add(call));
  answer.then(settled, settled);
  return answer;
}

/**
 * Returns the sender's end of a call that has arrived, if it came from this Worker.
 * @param {string} callee The id of an object, or empty for a service.
 * @param {string} method
 * @param {unknown[]} args
 */
export function takeCall(callee, method, args) {
  if (onTheirWay.size === 0) return undefined;
  const key = keyOf(callee, method, args);
  const [call] = onTheirWay.get(key) ?? [];
  if (call) forget(key, call);
  return /** @type {Call | undefined} */ (call);
}

/**
 * Runs an RPC call that has reached an object, from another or from the Worker.
 * @param {Incarnation} callee
 * @param {Call | undefined} call
 * @param {() => unknown} handle
 * @param {Account} [event]
 */
export async function receiveCall(callee, call, handle, event) {
  const handled = handle();
  for (const loan of call?.loans ?? []) loan.hold(callee);
  /** @type {Loan[]} */
  const returned = [];
  const value = await handled;
  const result = within(event?.origin, () => lend(callee, value, returned));
  for (const loan of returned) loan.hold(call?.caller);
  return result;
}

/** @param {any} stub */
function calleeOf(stub) {
  return stub.constructor.name === "DurableObject" ? stub.id.toString() : "";
}

/**
 * @param {string} callee
 * @param {string} method
 * @param {unknown[]} args
 */
function keyOf(callee, method, args) {
  return `${callee}/${method}${method === "fetch" && attributing ? urlOf(args[0])?.pathname : ""}`;
}

/**
 * @param {string} key
 * @param {Call} call
 */
function forget(key, call) {
  const calls = onTheirWay.get(key);
  calls?.delete(call);
  if (calls?.size === 0) onTheirWay.delete(key);
}
