// Says whose doing each count is: which place in the code, and what set it off. Unless the settings ask for that,
// every account is undefined, and nothing here takes a stack.

import { AsyncLocalStorage } from "node:async_hooks";
import { NOWHERE, placeOfCall } from "./places.js";
import { settings } from "./settings.js";

/** @typedef {import("./places.js").Place} Place */
/**
 * @typedef {object} Why What set work off. A constructor's is empty until the event that it ran for arrives.
 * @property {string} [cause]
 * @property {string} [root] The object whose alarm or repeating timer began the work.
 * @property {Why} [sameAs] That of the event that a constructor ran for.
 */
/**
 * @typedef {object} Origin One run of a handler or of a callback, which all that follows from it knows.
 * @property {Why} why
 * @property {Place} place The handler's.
 * @property {boolean} [byClock] It is a timer's or an alarm's.
 * @property {Place} [setAt] Where that was set, until it has spoken to a player.
 * @property {Set<Place>} [slept] Where it set the timeouts that have fired.
 */
/**
 * @typedef {object} Account
 * @property {Place} place
 * @property {string} what entry.go has the words for those that name no call.
 * @property {Why} why
 * @property {Origin} origin
 * @property {string} [waitsFor] The host or binding, which stands in place of the cause.
 * @property {string} [key] Kept here by the tally.
 */

export const attributing = settings.attribute === true;

/** @type {AsyncLocalStorage<Origin>} */
const origins = new AsyncLocalStorage();
/** @type {WeakMap<object, string>} The names of bindings, and of the stubs that came from them. */
const names = new WeakMap();

/** @returns {Origin} */
export function currentOrigin() {
  return origins.getStore() ?? { why: { cause: "" }, place: NOWHERE };
}

/**
 * Runs code, and all that follows from it, as an origin's doing.
 * @template T
 * @param {Origin | undefined} origin
 * @param {() => T} code
 */
export function within(origin, code) {
  return origin ? origins.run(origin, code) : code();
}

/**
 * Returns a callback that keeps the present origin, for when the runtime would call it with none.
 * @template {(...args: any[]) => any} F
 * @param {F} callback
 */
export function keepingOrigin(callback) {
  const origin = origins.getStore();
  return origin ? /** @type {F} */ ((...args) => origins.run(origin, () => callback(...args))) : callback;
}

/**
 * Returns the account of a call that the game is making. It must be called in the game's own stack.
 * @param {string} what
 * @returns {Account | undefined}
 */
export function accountOfCall(what) {
  if (!attributing) return undefined;
  const origin = currentOrigin();
  return { place: placeOfCall() ?? origin.place, what, why: origin.why, origin };
}

/**
 * Returns an account at the line of the running handler.
 * @param {string} what
 * @returns {Account | undefined}
 */
export function accountOfHandler(what) {
  if (!attributing) return undefined;
  const origin = currentOrigin();
  return { place: origin.place, what, why: origin.why, origin };
}

/**
 * Returns the account of the time that a call keeps its object waiting.
 * @param {string | undefined} waitsFor
 * @param {Account} [call] The call's own account, which saves taking the stack again.
 * @returns {Account | undefined}
 */
export function accountOfWait(waitsFor, call = accountOfCall("")) {
  return call && { place: call.place, what: "waiting for fetch", why: call.why, origin: call.origin, waitsFor };
}

/**
 * Returns the account of a timer that an object is setting. A handler's first timeout is still that handler's doing.
 * @param {"setTimeout" | "setInterval"} what
 * @param {string} object Its id.
 */
export function accountOfTimer(what, object) {
  const account = accountOfCall(what);
  if (!account) return undefined;
  const { origin } = account;
  const repeating = { cause: "timer", root: object };
  // A loop that awaits a sleep never leaves the handler that began it, and is a repeating timer all the same.
  const loops = origin.slept?.has(account.place);
  if (loops) origin.why = repeating;
  if (loops || origin.byClock || what === "setInterval") account.why = repeating;
  return account;
}

/**
 * Notes that a timer has fired, and returns the origin of its callback.
 * @param {Account | undefined} timer
 * @returns {Origin | undefined}
 */
export function timerFired(timer) {
  if (!timer) return undefined;
  timer.origin.slept ??= new Set();
  timer.origin.slept.add(timer.place);
  return { why: timer.why, place: timer.place, byClock: true, setAt: timer.place };
}

/**
 * Returns the account of a constructor's wake. Its origin is the one to run the constructor in.
 * @returns {Account | undefined}
 */
export function accountOfStart() {
  if (!attributing) return undefined;
  const origin = { why: {}, place: NOWHERE };
  return { place: NOWHERE, what: "handler", why: origin.why, origin };
}

/**
 * Gives all that a constructor did to the event that it ran for.
 * @param {Account | undefined} start
 * @param {Account | undefined} event
 */
export function startedFor(start, event) {
  if (!start || !event) return;
  start.place = event.place;
  start.what = event.what;
  // The event may be a call that the constructor itself set off.
  if (resolve(event.why) !== start.why) start.why.sameAs = event.why;
}

/** @param {Why} why */
export function resolve(why) {
  let last = why;
  while (last.sameAs) last = last.sameAs;
  return last;
}

/**
 * @param {unknown} binding
 * @param {string | undefined} name
 */
export function nameBinding(binding, name) {
  if (attributing && name && Object(binding) === binding) names.set(Object(binding), name);
}

/** @param {object} binding */
export function nameOf(binding) {
  return names.get(binding);
}
