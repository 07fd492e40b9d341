// The one way by which a call of the game's is counted.

import { accountOfCall } from "./accounts.js";
import { currentIncarnation } from "./incarnation.js";
import { theWorker } from "./ledger.js";

/** @typedef {import("./incarnation.js").Quantity} Quantity */
/** @typedef {import("./accounts.js").Account} Account */
/** @typedef {(quantity: Quantity, amount?: number) => void} Charge Counts what one call used, as often as needed. */

/**
 * Opens the charge for one call. It must be called in the caller's own stack, even if the amount is known only later.
 * @param {string} what The statement without its values, or the method.
 * @param {{ count(quantity: Quantity, amount: number, account?: Account): void }} [payer] The running object, or else
 *   the Worker.
 * @param {Account} [account]
 * @returns {Charge}
 */
export function openCharge(what, payer = currentIncarnation() ?? theWorker, account = accountOfCall(what)) {
  return (quantity, amount = 1) => payer.count(quantity, amount, account);
}
