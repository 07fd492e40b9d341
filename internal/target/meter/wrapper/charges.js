// The one way by which a call of the game's is counted.

import { currentIncarnation } from "./incarnation.js";
import { theWorker } from "./ledger.js";

/** @typedef {import("./incarnation.js").Quantity} Quantity */
/** @typedef {(quantity: Quantity, amount?: number) => void} Charge Counts what one call used, as often as needed. */

/**
 * Opens the charge for one call. It must be called in the caller's own stack, even if the amount is known only later.
 * @param {string} _what The statement without its values, or the method.
 * @param {{ count(quantity: Quantity, amount: number): void }} [payer] The running object, or else the Worker.
 * @returns {Charge}
 */
export function openCharge(_what, payer = currentIncarnation() ?? theWorker) {
  return (quantity, amount = 1) => payer.count(quantity, amount);
}
