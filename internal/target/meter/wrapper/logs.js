// Counts what Workers Logs would take in. With sampling, each log counts as its chance of being kept.

import { WorkerEntrypoint } from "cloudflare:workers";
import { accountOfHandler } from "./accounts.js";
import { openCharge } from "./charges.js";
import { intercept } from "./intercept.js";
import { settings } from "./settings.js";

const INVOCATION = "invocation log";

const { logShare = 0 } = settings;
const logsInvocations = logShare > 0 && settings.invocationLogs;

export function meterConsole() {
  if (logShare === 0) return;
  for (const level of ["debug", "error", "info", "log", "warn"]) {
    const what = `console.${level}`;
    intercept(console, level, (print, args) => {
      openCharge(what)("logEvents", logShare);
      return print(...args);
    });
  }
}

/** Counts the log of an error that the game did not catch. */
export function logException() {
  if (logShare > 0) openCharge("uncaught exception")("logEvents", logShare);
}

/** Counts the log that Cloudflare writes of the handler that is beginning. */
export function logInvocation() {
  if (logsInvocations) openCharge(INVOCATION, undefined, accountOfHandler(INVOCATION))("logEvents", logShare);
}

/**
 * Counts the invocations of each WorkerEntrypoint class, of which the runtime makes an instance for every one.
 * A module cannot export anything in place of names that it does not know, so the count is in the call to super().
 * @param {object} exports
 */
export function logEntrypoints(exports) {
  if (!logsInvocations) return;
  for (const Class of new Set(Object.values(exports))) {
    if (!(Class?.prototype instanceof WorkerEntrypoint)) continue;
    // It is no proxy, since the runtime knows an entrypoint by finding WorkerEntrypoint itself among its parents.
    const parent = class extends Object.getPrototypeOf(Class) {
      /** @param {unknown[]} args */
      constructor(...args) {
        super(...args);
        if (new.target === Class) openCharge(INVOCATION)("logEvents", logShare);
      }
    };
    Object.setPrototypeOf(Class, parent);
  }
}
