import { resolve } from "./accounts.js";

/** @typedef {import("./accounts.js").Account} Account */

/** What one object, or the Worker, has used since the last drain, by account. Go keeps the totals and bounds them. */
export class Tally {
  /** @type {Map<string | Account, { account: Account, counts: Record<string, number> }>} */
  #rows = new Map();

  /**
   * @param {Account} account
   * @param {string} quantity
   * @param {number} amount
   */
  add(account, quantity, amount) {
    if (amount === 0) return;
    account.key ??= keyOf(account);
    const key = account.key ?? account;
    let row = this.#rows.get(key);
    if (!row) {
      row = { account, counts: {} };
      this.#rows.set(key, row);
    }
    row.counts[quantity] = (row.counts[quantity] ?? 0) + amount;
  }

  take() {
    const taken = [...this.#rows.values()].map(({ account, counts }) => {
      const { cause = "constructor", root } = resolve(account.why);
      return { place: account.place.id, what: account.what, cause: account.waitsFor ?? cause, root, counts };
    });
    this.#rows.clear();
    return taken;
  }
}

/**
 * Returns nothing while the cause is not known.
 * @param {Account} account
 */
function keyOf({ place, what, why, waitsFor }) {
  const { cause, root = "" } = resolve(why);
  return cause === undefined ? undefined : `${place.id}\n${what}\n${waitsFor ?? cause}\n${root}`;
}
