// The times at which an object uses storage of its own accord, from which each timer and its alarm are fitted.

import { now } from "./ledger.js";

// Work this close together is one save.
export const SAME_OCCASION_MS = 20;
// Further intervals that run the same code at once share the last habit.
const MOST_ALIKE = 16;
const ALARM = "alarm";

/** @typedef {{ at: number, continues: boolean, counts: Record<string, number> }} Occasion */

/** All else that is counted has a price, and can be a habit's doing. */
const LEFT_OUT = new Set(["awakeSeconds", "messagesIn", "events", "wakes", "starts", "exceptions", "analyticsPoints"]);

/** @type {Map<string, number>} A number for each callback's code, the same in every incarnation. */
const codes = new Map();

const sourceOf = Function.prototype.toString;

/** One incarnation's habits. */
export class Habits {
  /** @type {Map<string, Habit>} */
  #byKey = new Map();

  get alarm() {
    return this.#named(ALARM);
  }

  /**
   * A timer is known by its code, since one that is set again has a new id and often a new closure.
   * @param {Function} callback
   * @param {boolean} isInterval
   */
  ofTimer(callback, isInterval) {
    // Only their names tell bound functions apart.
    const code = callback.name + sourceOf.call(callback);
    const number = codes.get(code) ?? codes.size;
    codes.set(code, number);
    if (!isInterval) return this.#named(`timeout ${number}`);
    for (let alike = 1; ; alike++) {
      const habit = this.#named(`interval ${number}.${alike}`);
      if (!habit.pending || alike === MOST_ALIKE) return habit;
    }
  }

  /** @param {string} key */
  #named(key) {
    const habit = this.#byKey.get(key) ?? new Habit(key);
    this.#byKey.set(key, habit);
    return habit;
  }

  /** @param {number} aliveAt The last time at which a timer can have been pending. */
  take(aliveAt) {
    return [...this.#byKey.values()].flatMap((habit) => habit.take(aliveAt) ?? []);
  }
}

export class Habit {
  #key;
  /** @type {Occasion[]} */
  #untaken = [];
  /** @type {number | undefined} */
  #latestAt;
  #timers = 0;
  #firstSet = now();
  #lastSet = 0;
  #lastEnded = 0;

  /** @param {string} key */
  constructor(key) {
    this.#key = key;
  }

  get pending() {
    return this.#timers > 0;
  }

  timerBegan() {
    this.#timers++;
    this.#lastSet = now();
  }

  timerEnded() {
    this.#timers--;
    this.#lastEnded = now();
  }

  /**
   * @param {string} quantity
   * @param {number} amount
   */
  count(quantity, amount) {
    if (amount === 0 || LEFT_OUT.has(quantity)) return;
    const at = now();
    // An alarm's handler may wait for a long time, and all that it does is still that alarm's.
    const continues =
      this.#latestAt !== undefined &&
      (this.#key === ALARM ? quantity !== "alarms" : at - this.#latestAt < SAME_OCCASION_MS);
    if (!continues) this.#latestAt = at;
    let occasion = this.#untaken.at(-1);
    if (!continues || !occasion) {
      occasion = { at, continues, counts: {} };
      this.#untaken.push(occasion);
    }
    occasion.counts[quantity] = (occasion.counts[quantity] ?? 0) + amount;
  }

  /**
   * Returns nothing for a timer that has never used storage.
   * @param {number} aliveAt
   */
  take(aliveAt) {
    if (this.#latestAt === undefined) return undefined;
    return {
      key: this.#key,
      firstSet: this.#firstSet,
      lastSet: this.#lastSet,
      pendingUntil: this.pending ? aliveAt : this.#lastEnded,
      occasions: this.#untaken.splice(0),
    };
  }
}
