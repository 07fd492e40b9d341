import { meterBindings } from "./bindings.js";
import { facade } from "./facade.js";
import { noteOtherEvent, noteWorkerRequest, runCron, runDelivery } from "./ledger.js";
import { logInvocation } from "./logs.js";
import { chargeRetries } from "./queues.js";
import { onTrail } from "./trail.js";
import { excuse, noteException } from "./uncaught.js";

const HANDLERS = ["fetch", "queue", "scheduled"];

/**
 * Returns the export for requests from outside, which are billed.
 * @param {any} handler
 */
export function meterWorker(handler = {}) {
  return aroundHandlers(handler, (name, args, call) => {
    if (name === "fetch") noteWorkerRequest();
    return serve(name, args, call);
  });
}

/**
 * Returns the export for requests through a service binding, which are not billed.
 * @param {any} handler
 */
export function watchWorker(handler = {}) {
  return aroundHandlers(handler, serve);
}

/**
 * @param {any} handler An object or a WorkerEntrypoint class.
 * @param {typeof serve} around
 */
function aroundHandlers(handler, around) {
  if (typeof handler === "function") {
    return new Proxy(handler, {
      construct(_, [ctx, env]) {
        meterBindings(env);
        return facade(new handler(ctx, env), (name, call, code, args = []) => {
          const named = () => onTrail("", name, code, call);
          return HANDLERS.includes(name) ? begin(name, () => around(name, args, named)) : noteFailure(named);
        });
      },
    });
  }
  if (Object(handler) !== handler) return handler;
  const watched = Object.create(handler);
  for (const name of HANDLERS.filter((name) => typeof handler[name] === "function")) {
    const value = (/** @type {any[]} */ ...args) => {
      meterBindings(args[1]);
      return begin(name, () => {
        logInvocation();
        return around(name, args, () => onTrail("", name, handler[name], () => handler[name](...args)));
      });
    };
    Object.defineProperty(watched, name, { value, enumerable: true });
  }
  return watched;
}

/**
 * Runs all that is done for one event, so that a cron's usage and a queue's delivery are known for what they are.
 * @param {string} name
 * @param {() => Promise<unknown>} event
 */
function begin(name, event) {
  if (name === "scheduled") return runCron(event);
  return name === "queue" ? runDelivery(event) : event();
}

/**
 * Runs a handler and notes its failure. A batch from a queue and a cron are Worker requests, whoever delivers them.
 * @param {string} name
 * @param {any[]} args
 * @param {() => unknown} call
 */
function serve(name, args, call) {
  if (name !== "fetch") noteWorkerRequest();
  if (name === "queue") chargeRetries(args[0]);
  return noteFailure(call);
}

/** @param {() => unknown} call */
async function noteFailure(call) {
  noteOtherEvent();
  try {
    return await call();
  } catch (error) {
    // One that came from an object or another Worker was noted there.
    if (Object(error).remote) excuse(error);
    else noteException(error);
    throw error;
  }
}
