// The times at which an object uses storage of its own accord, from which its saves and alarms are fitted.

// Work this close together is one save, or one alarm.
const SAME_OCCASION_MS = 20;

/** @typedef {{ at: number, isAlarm: boolean, continues: boolean, counts: Record<string, number> }} Occasion */

const BILLED = new Set(["requests", "alarms", "rowsWritten", "rowsRead", "kvReadUnits", "kvWriteUnits", "kvDeletes"]);

export class Occasions {
  /** @type {Occasion[]} */
  #untaken = [];
  /** @type {Occasion | undefined} */
  #latest;

  /**
   * @param {string} quantity
   * @param {number} amount
   * @param {boolean} isAlarm
   * @param {() => number} now
   */
  count(quantity, amount, isAlarm, now) {
    if (amount === 0 || !BILLED.has(quantity)) return;
    const at = now();
    const latest = this.#latest;
    // An alarm's handler may wait for a long time, and all that it does is still that alarm's.
    const continues =
      latest?.isAlarm === isAlarm && (isAlarm ? quantity !== "alarms" : at - latest.at < SAME_OCCASION_MS);
    let occasion = this.#untaken.at(-1);
    if (!continues || !occasion) {
      occasion = { at: continues ? latest.at : at, isAlarm, continues, counts: {} };
      this.#untaken.push(occasion);
    }
    this.#latest = occasion;
    occasion.counts[quantity] = (occasion.counts[quantity] ?? 0) + amount;
  }

  take() {
    return this.#untaken.splice(0);
  }
}
