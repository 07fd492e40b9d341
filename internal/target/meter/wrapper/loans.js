// A function or RpcTarget that crosses an RPC call is lent: the other side gets a stub, and workerd keeps both objects
// in memory until the last copy of that stub is gone. It then calls the disposer of what was lent.

import { RpcTarget } from "cloudflare:workers";
import { accountOfCall, within } from "./accounts.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

// Only this much of a value is searched, so that a large one costs no time.
const DEEPEST = 3;
const MOST_FIELDS = 32;

const dispose = Reflect.get(Symbol, "dispose");
/** Stubs and proxies can be called too, and are no functions of the game's. */
const FUNCTION_PROTOTYPES = [Function.prototype, Object.getPrototypeOf(async () => {})];

/** @type {WeakMap<object, Loan[]>} For each RpcTarget, its loans that have not ended. */
const loansByTarget = new WeakMap();

/** Holds objects awake for the life of one stub. */
export class Loan {
  /** @type {Set<Incarnation>} */
  #held = new Set();
  #ended = false;
  #account = accountOfCall("RPC stub");

  /** @param {Incarnation | undefined} incarnation */
  hold(incarnation) {
    if (!incarnation || this.#ended || this.#held.has(incarnation)) return;
    this.#held.add(incarnation);
    incarnation.loans.add(this);
    incarnation.hold("RPC stub", this.#account);
  }

  /**
   * Returns the origin of a call on the stub. The runtime does not say who made it, so it is taken to be the doing of
   * what the borrower began last.
   * @param {Incarnation} owner
   */
  originOfCall(owner) {
    if (!this.#account) return undefined;
    const borrower = [...this.#held].find((held) => held !== owner);
    return { why: borrower?.latestWhy ?? this.#account.why, place: this.#account.place };
  }

  end() {
    this.#ended = true;
    for (const incarnation of this.#held) {
      incarnation.loans.delete(this);
      incarnation.release("RPC stub", this.#account);
    }
    this.#held.clear();
  }
}

/**
 * Returns what to send in place of a value, and adds to loans one for each function and RpcTarget in it.
 * @param {Incarnation} owner
 * @param {any} value
 * @param {Loan[]} loans
 * @returns {any}
 */
export function lend(owner, value, loans, depth = 0) {
  if (Object(value) !== value) return value;
  const prototype = Object.getPrototypeOf(value);
  if (prototype === Array.prototype || prototype === Object.prototype) {
    return depth < DEEPEST ? lendFields(owner, value, loans, depth + 1) : value;
  }
  const isFunction = FUNCTION_PROTOTYPES.includes(prototype);
  // The runtime lends what dup returns, in place of a target that has that method.
  const isTarget = value instanceof RpcTarget && Object.isExtensible(value) && !Reflect.get(value, "dup");
  if (!isFunction && !isTarget) return value;
  const loan = new Loan();
  loan.hold(owner);
  loans.push(loan);
  return isFunction ? lendFunction(owner, value, loan) : lendTarget(owner, value, loan);
}

/**
 * @param {Incarnation} owner
 * @param {any} container It is copied if anything in it is replaced.
 * @param {Loan[]} loans
 * @param {number} depth
 */
function lendFields(owner, container, loans, depth) {
  const isList = Array.isArray(container);
  let copy = container;
  let searched = 0;
  for (const key of isList ? container.keys() : Object.keys(container)) {
    if (++searched > MOST_FIELDS) break;
    const field = container[key];
    const lent = lend(owner, field, loans, depth);
    if (Object.is(lent, field)) continue;
    if (copy === container) copy = isList ? [...container] : { ...container };
    copy[key] = lent;
  }
  return copy;
}

/**
 * @param {Incarnation} owner
 * @param {any} callback
 * @param {Loan} loan
 */
function lendFunction(owner, callback, loan) {
  const lent = (/** @type {unknown[]} */ ...args) =>
    within(loan.originOfCall(owner), () => owner.run(() => callback(...args)));
  const ended = () => {
    try {
      owner.run(() => callback[dispose]?.());
    } finally {
      loan.end();
    }
  };
  return Object.assign(lent, callback, { [dispose]: ended });
}

/**
 * @param {Incarnation} owner
 * @param {any} target
 * @param {Loan} loan
 */
function lendTarget(owner, target, loan) {
  const loans = loansByTarget.get(target) ?? meterTarget(owner, target);
  loans.push(loan);
  return target;
}

/**
 * Makes calls on a target run in its object, where they are not billed as requests. Returns its list of loans.
 * @param {Incarnation} owner
 * @param {any} target
 */
function meterTarget(owner, target) {
  /** @type {Loan[]} */
  const loans = [];
  loansByTarget.set(target, loans);

  // RPC refuses a target's own properties, so the metered methods go on a prototype of its own.
  const methods = Object.create(Object.getPrototypeOf(target));
  for (const name of methodNames(target)) {
    intercept(methods, name, (call, args) =>
      currentIncarnation() === owner
        ? call(...args)
        : within(loans.at(-1)?.originOfCall(owner), () => owner.run(() => call(...args))),
    );
  }
  Object.setPrototypeOf(target, methods);

  const ownDispose = target[dispose];
  target[dispose] = () => {
    // The runtime calls this with no async context, once for each time that the target was lent.
    const byRuntime = currentIncarnation() === undefined;
    try {
      owner.run(() => ownDispose?.call(target));
    } finally {
      if (byRuntime) loans.shift()?.end();
    }
  };
  return loans;
}

/** @param {object} target */
function methodNames(target) {
  const names = new Set();
  let owner = Object.getPrototypeOf(target);
  for (; owner !== RpcTarget.prototype; owner = Object.getPrototypeOf(owner)) {
    for (const [name, { value }] of Object.entries(Object.getOwnPropertyDescriptors(owner))) {
      if (name !== "constructor" && typeof value === "function") names.add(name);
    }
  }
  return names;
}
