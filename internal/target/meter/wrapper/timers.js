import { accountOfTimer, timerFired, within } from "./accounts.js";
import { findOwnersBy } from "./clock/timers.js";
import { noteCancelled } from "./deadlines.js";
import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { noteOtherEvent } from "./ledger.js";

/** @typedef {import("./accounts.js").Account | undefined} Account */
/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

/** Makes a pending timer hold awake the object that set it. */
export function meterTimers() {
  findOwnersBy(currentIncarnation);
  for (const name of ["setTimeout", "setInterval"]) {
    intercept(globalThis, name, (set, [callback, ...rest]) => {
      const incarnation = currentIncarnation();
      if (!incarnation || typeof callback !== "function") return set(callback, ...rest);
      return startTimer(incarnation, (fire) => set(fire, ...rest), callback, name === "setInterval");
    });
  }
  for (const name of ["clearTimeout", "clearInterval"]) {
    intercept(globalThis, name, (clear, args) => {
      const incarnation = currentIncarnation();
      noteCancelled(incarnation?.timers.get(Number(args[0]))?.place);
      if (incarnation) timerEnded(incarnation, Number(args[0]));
      return clear(...args);
    });
  }
  intercept(scheduler, "wait", (wait, args) => {
    const waiting = wait(...args);
    const incarnation = currentIncarnation();
    if (!incarnation) return waiting;
    const account = accountOfTimer("setTimeout", incarnation.id);
    return incarnation.holdUntil("timer", account ? waiting.finally(() => timerFired(account)) : waiting, account);
  });
}

/**
 * @param {Incarnation} incarnation
 * @param {(fire: Function) => unknown} set
 * @param {Function} callback
 * @param {boolean} repeats
 */
function startTimer(incarnation, set, callback, repeats) {
  const account = accountOfTimer(repeats ? "setInterval" : "setTimeout", incarnation.id);
  const timer = set(
    /** @this {unknown} @param {unknown[]} args */
    function (...args) {
      noteOtherEvent();
      return within(timerFired(account), () =>
        incarnation.run(() => {
          if (!repeats) timerEnded(incarnation, Number(timer));
          return incarnation.call("a timer", callback, () => Reflect.apply(callback, this, args));
        }),
      );
    },
  );
  timerBegan(incarnation, Number(timer), account);
  if (typeof timer === "object") followNodeTimeout(incarnation, timer, account);
  return timer;
}

/**
 * With Node compatibility a timer is an object, which has more ways to stop and start.
 * @param {Incarnation} incarnation
 * @param {unknown} timer
 * @param {Account} account
 */
function followNodeTimeout(incarnation, timer, account) {
  for (const name of ["close", Reflect.get(Symbol, "dispose"), "refresh"]) {
    intercept(timer, name, (proceed) => {
      timerEnded(incarnation, Number(timer));
      const result = proceed();
      if (name === "refresh") timerBegan(incarnation, Number(timer), account && { ...account });
      return result;
    });
  }
}

/**
 * @param {Incarnation} incarnation
 * @param {number} id
 * @param {Account} account
 */
function timerBegan(incarnation, id, account) {
  incarnation.timers.set(id, account);
  incarnation.hold("timer", account);
}

/**
 * @param {Incarnation} incarnation
 * @param {number} id
 */
function timerEnded(incarnation, id) {
  const account = incarnation.timers.get(id);
  // Code that awaited the timer runs first, and is counted.
  if (incarnation.timers.delete(id)) queueMicrotask(() => queueMicrotask(() => incarnation.release("timer", account)));
}
