// What upgrades and closes use, which a match pays once for each player however long it lasts.

import { SAME_OCCASION_MS } from "./habits.js";
import { now } from "./ledger.js";

/** One incarnation's joins and leaves. */
export class Joins {
  /** @type {Record<string, number> | undefined} */
  #counts;

  /**
   * Runs the handler of an upgrade or a close. A loop that it starts and does not wait for is play.
   * @param {(cause: import("./incarnation.js").Cause) => any} run
   */
  during(run) {
    let until = Number.POSITIVE_INFINITY;
    const ended = () => {
      // A write that nobody waited for is counted a moment later.
      until = now() + SAME_OCCASION_MS;
    };
    let result;
    try {
      result = run({ count: (quantity, amount) => now() <= until && this.count(quantity, amount) });
      return result;
    } finally {
      if (result instanceof Promise) result.then(ended, ended);
      else ended();
    }
  }

  /**
   * @param {string} quantity
   * @param {number} amount
   */
  count(quantity, amount) {
    // A spell awake belongs to all that held the object, not to the last to let go.
    if (quantity === "awakeSeconds") return;
    this.#counts ??= {};
    this.#counts[quantity] = (this.#counts[quantity] ?? 0) + amount;
  }

  take() {
    const counts = this.#counts;
    this.#counts = undefined;
    return counts;
  }
}
