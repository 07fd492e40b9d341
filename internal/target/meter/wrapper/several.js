// Tells a Worker from the others in its runtime, which share one output and one memory.
import { markTrail } from "./trail.js";

/**
 * Begins each line that this Worker prints with its name, and marks its trail with its index.
 * @param {number} index
 * @param {string} name
 */
export function identify(index, name) {
  markTrail(index);
  const label = `[${name}]`;
  for (const level of /** @type {const} */ (["debug", "error", "info", "log", "warn"])) {
    const print = console[level].bind(console);
    console[level] = (...args) => {
      // Only the first argument may be a format.
      if (typeof args[0] === "string") print(`${label} ${args[0]}`, ...args.slice(1));
      else print(label, ...args);
    };
  }
}
