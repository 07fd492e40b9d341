/** @typedef {import("./accounts.js").Account} Account */

/** What can hold an object awake. Each would hold it however those after it were cured. */
const ORDER = ["accept()ed socket", "setInterval", "setTimeout", "RPC stub", "waiting for fetch", "handler"];

/** All that holds one object awake, of which only one at a time pays. */
export class Holders {
  /** @type {Record<string, Set<Account>>} Each is in order of age. */
  #byWhat = Object.fromEntries(ORDER.map((what) => [what, new Set()]));

  /** @param {Account} holder */
  add(holder) {
    this.#byWhat[holder.what].add(holder);
  }

  /** @param {Account} holder */
  delete(holder) {
    this.#byWhat[holder.what].delete(holder);
  }

  get payer() {
    for (const what of ORDER) {
      for (const holder of this.#byWhat[what]) {
        if (what !== "setTimeout" || !this.#guardsWait(holder)) return holder;
      }
    }
    return undefined;
  }

  /**
   * A timeout beside a request from the same handler is that request's deadline, and removing it would save nothing.
   * That is not so of the next tick of a loop, which is set where the last one was.
   * @param {Account} timeout
   */
  #guardsWait({ origin, place }) {
    if (place === origin.place) return false;
    for (const wait of this.#byWhat["waiting for fetch"]) {
      if (wait.origin === origin) return true;
    }
    return false;
  }
}
