// Joins the two ends of an RPC call between objects, so that what one lends in it holds the other awake too.

import { currentIncarnation, outsideObjects } from "./incarnation.js";
import { lend } from "./loans.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */
/** @typedef {import("./loans.js").Loan} Loan */
/** @typedef {{ caller: Incarnation, loans: Loan[] }} Call */

/** @type {Map<string, Set<Call>>} The calls that were sent and have not arrived, by callee and method. */
const onTheirWay = new Map();

/**
 * Makes a call from the running object, which is awake until the answer comes.
 * @param {string} callee The id of an object, or empty for a service.
 * @param {string} method
 * @param {unknown[]} args
 * @param {(args: unknown[]) => any} send
 */
export function sendCall(callee, method, args, send) {
  const caller = currentIncarnation();
  if (!caller) return send(args);
  const key = `${callee}/${method}`;
  /** @type {Call} */
  const call = { caller, loans: [] };
  const settled = () => {
    forget(key, call);
    // Code that awaited the answer runs first, and is counted.
    queueMicrotask(() => queueMicrotask(() => caller.release("outbound request")));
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
  caller.hold("outbound request");
  onTheirWay.set(key, (onTheirWay.get(key) ?? new Set()).add(call));
  answer.then(settled, settled);
  // The runtime's own promise, on which further calls can be made before it settles.
  return answer;
}

/**
 * Runs a call that has reached an object, from another or from the Worker.
 * @param {Incarnation} callee
 * @param {string} method
 * @param {() => unknown} handle
 */
export async function receiveCall(callee, method, handle) {
  const key = `${callee.id}/${method}`;
  const [call] = onTheirWay.get(key) ?? [];
  if (call) forget(key, call);
  const handled = handle();
  for (const loan of call?.loans ?? []) loan.hold(callee);
  /** @type {Loan[]} */
  const returned = [];
  const result = lend(callee, await handled, returned);
  for (const loan of returned) loan.hold(call?.caller);
  return result;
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
