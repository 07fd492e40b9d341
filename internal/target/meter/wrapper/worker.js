import { accountOfHandler, accountOfStart, attributing, startedFor, within } from "./accounts.js";
import { meterBindings } from "./bindings.js";
import { accountOfWorkerEvent } from "./events.js";
import { facade } from "./facade.js";
import { noteOtherEvent, runCron, runDelivery, theWorker } from "./ledger.js";
import { logInvocation } from "./logs.js";
import { meterStubs } from "./outbound.js";
import { whileServing } from "./pace.js";
import { chargeRetries } from "./queues.js";
import { takeCall } from "./sessions.js";
import { onTrail } from "./trail.js";
import { excuse, noteException } from "./uncaught.js";

const HANDLERS = ["fetch", "queue", "scheduled"];

/**
 * Returns the export for requests from outside, which are billed.
 * @param {any} handler
 */
export function meterWorker(handler = {}) {
  /** @type {typeof serve} */
  const serveBilled = (name, args, call) => {
    if (name !== "fetch") return serve(name, args, call);
    countRequest();
    return whileServing(serve(name, args, call));
  };
  return aroundHandlers(handler, serveBilled, () => undefined);
}

/**
 * Returns the export for requests through a service binding, which are not billed.
 * @param {any} handler
 */
export function watchWorker(handler = {}) {
  return aroundHandlers(handler, serve, (name, args) => takeCall("", name, args)?.account);
}

/**
 * @param {any} handler An object or a WorkerEntrypoint class.
 * @param {typeof serve} around
 * @param {(name: string, args: any[]) => import("./accounts.js").Account | undefined} callerOf
 */
function aroundHandlers(handler, around, callerOf) {
  if (typeof handler === "function") {
    return new Proxy(handler, {
      construct(_, [ctx, env]) {
        meterEnv(env, ctx);
        const start = accountOfStart();
        const instance = within(start?.origin, () => new handler(ctx, env));
        return facade(instance, (name, call, code, args = []) => {
          const event = accountOfWorkerEvent(instance, name, args, callerOf(name, args));
          startedFor(start, event);
          const named = () => onTrail("", name, code, call);
          return within(event?.origin, () =>
            HANDLERS.includes(name) ? begin(name, () => around(name, args, named)) : noteFailure(named),
          );
        });
      },
    });
  }
  if (Object(handler) !== handler) return handler;
  const watched = Object.create(handler);
  for (const name of HANDLERS.filter((name) => typeof handler[name] === "function")) {
    const value = (/** @type {any[]} */ ...args) => {
      meterEnv(args[1], args[2]);
      const event = accountOfWorkerEvent(handler, name, args, callerOf(name, args));
      const run = () => {
        logInvocation();
        return around(name, args, () => onTrail("", name, handler[name], () => handler[name](...args)));
      };
      return within(event?.origin, () => begin(name, run));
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
 * @param {object} env
 * @param {any} ctx
 */
function meterEnv(env, ctx) {
  meterBindings(env);
  if (attributing) meterStubs(env ?? {}, ctx?.exports);
}

function countRequest() {
  theWorker.count("workerRequests", 1, accountOfHandler("request"));
}

/**
 * Runs a handler and notes its failure. A batch from a queue and a cron are Worker requests, whoever delivers them.
 * @param {string} name
 * @param {any[]} args
 * @param {() => unknown} call
 */
function serve(name, args, call) {
  if (name !== "fetch") countRequest();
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
