// Game time, which is real time plus all that has been skipped. It is loaded before any other code of an isolate.

import { resumesAt } from "./start.js";

export const realNow = Date.now;

const MOST_SKIPS_KEPT = 100_000;

let skipped = 0;
/** @type {{ at: number, total: number }[]} In real time, oldest first. */
let skips = [];

export function gameNow() {
  return Math.max(resumesAt, realNow() + skipped);
}

/** @param {number} total The milliseconds that have been skipped since the runtime started. */
export function skipTo(total) {
  if (total === skipped) return;
  skipped = total;
  if (skips.length === MOST_SKIPS_KEPT) skips = skips.slice(MOST_SKIPS_KEPT / 2);
  skips.push({ at: realNow(), total });
}

/**
 * Converts a time that the runtime noted by its own clock.
 * @param {number} realTime
 */
export function toGameTime(realTime) {
  return realTime + (skips.findLast(({ at }) => at <= realTime)?.total ?? 0);
}

const RealDate = Date;
const GameDate = new Proxy(RealDate, {
  apply: () => new RealDate(gameNow()).toString(),
  construct: (_, args, newTarget) => Reflect.construct(RealDate, args.length > 0 ? args : [gameNow()], newTarget),
});
RealDate.now = gameNow;
RealDate.prototype.constructor = GameDate;
Object.defineProperty(globalThis, "Date", { value: GameDate, writable: true, configurable: true });

const realElapsed = performance.now.bind(performance);
const gameElapsed = () => realElapsed() + Math.max(skipped, resumesAt - realNow());
Object.defineProperty(performance, "now", { value: gameElapsed, writable: true, configurable: true });
