import { currentIncarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { noteOtherEvent } from "./ledger.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */
/** @typedef {import("./habits.js").Habit} Habit */

/** Makes a pending timer hold awake the object that set it. */
export function meterTimers() {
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
      if (incarnation) timerEnded(incarnation, Number(args[0]));
      return clear(...args);
    });
  }
  intercept(scheduler, "wait", (wait, args) => {
    const waiting = wait(...args);
    return currentIncarnation()?.holdUntil("timer", waiting) ?? waiting;
  });
}

/**
 * @param {Incarnation} incarnation
 * @param {(fire: Function) => unknown} set
 * @param {Function} callback
 * @param {boolean} repeats
 */
function startTimer(incarnation, set, callback, repeats) {
  const habit = incarnation.habits.ofTimer(callback, repeats);
  const timer = set(
    /** @this {unknown} @param {unknown[]} args */
    function (...args) {
      noteOtherEvent();
      return incarnation.runBecause(habit, () => {
        if (!repeats) timerEnded(incarnation, Number(timer));
        return incarnation.call("a timer", callback, () => Reflect.apply(callback, this, args));
      });
    },
  );
  timerBegan(incarnation, Number(timer), habit);
  if (typeof timer === "object") followNodeTimeout(incarnation, timer, habit);
  return timer;
}

/**
 * With Node compatibility a timer is an object, which has more ways to stop and start.
 * @param {Incarnation} incarnation
 * @param {unknown} timer
 * @param {Habit} habit
 */
function followNodeTimeout(incarnation, timer, habit) {
  for (const name of ["close", Reflect.get(Symbol, "dispose"), "refresh"]) {
    intercept(timer, name, (proceed) => {
      timerEnded(incarnation, Number(timer));
      const result = proceed();
      if (name === "refresh") timerBegan(incarnation, Number(timer), habit);
      return result;
    });
  }
}

/**
 * @param {Incarnation} incarnation
 * @param {number} id
 * @param {Habit} habit
 */
function timerBegan(incarnation, id, habit) {
  incarnation.timers.set(id, habit);
  habit.timerBegan();
  incarnation.hold("timer");
}

/**
 * @param {Incarnation} incarnation
 * @param {number} id
 */
function timerEnded(incarnation, id) {
  incarnation.timers.get(id)?.timerEnded();
  // Code that awaited the timer runs first, and is counted.
  if (incarnation.timers.delete(id)) queueMicrotask(() => queueMicrotask(() => incarnation.release("timer")));
}
