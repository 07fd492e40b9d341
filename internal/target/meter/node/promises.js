// Takes the place of node:timers/promises. See timers.js.

import { promises } from "node:timers";

export const { setTimeout, setInterval, setImmediate, scheduler } = promises;

export default promises;
