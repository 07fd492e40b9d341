import { meterBindings } from "./bindings.js";
import { facade } from "./facade.js";
import { Incarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { runCloseHandler } from "./ledger.js";
import { logInvocation } from "./logs.js";
import { meterStubs } from "./outbound.js";
import { receiveCall } from "./sessions.js";
import { meterStorage } from "./storage.js";
import { leaveTrail } from "./trail.js";

/**
 * Returns the class to export in place of a Durable Object class.
 * @param {string} className
 * @param {any} Class
 * @param {"sqlite" | "key-value"} backend
 */
export function meterClass(className, Class, backend) {
  if (typeof Class !== "function") {
    throw new TypeError(
      `the Worker exports no Durable Object class named ${className}; export it from the main module`,
    );
  }
  return new Proxy(Class, {
    construct(_, [ctx, env]) {
      meterBindings(env);
      meterStubs(env, Reflect.get(ctx, "exports"));
      const incarnation = new Incarnation(className, ctx.id);
      meterState(incarnation, ctx);
      meterStorage(incarnation, ctx.storage, backend);
      try {
        const construct = () => new Class(ctx, env);
        const [instance] = incarnation.run(() => [incarnation.call("the constructor", Class, construct)]);
        return facade(instance, (name, call, code) =>
          dispatch(incarnation, name, () => incarnation.call(name, code, call)),
        );
      } catch (error) {
        incarnation.end();
        throw error;
      }
    },
  });
}

/**
 * @param {Incarnation} incarnation
 * @param {DurableObjectState} ctx
 */
function meterState(incarnation, ctx) {
  intercept(ctx, "abort", (abort, args) => {
    incarnation.abort();
    leaveTrail();
    return abort(...args);
  });
  intercept(ctx, "waitUntil", (waitUntil, [work]) =>
    waitUntil(incarnation.holdUntil("handler", Promise.resolve(work))),
  );
  intercept(ctx, "blockConcurrencyWhile", (block, [body]) =>
    block(async () => {
      try {
        return await incarnation.run(body);
      } catch (error) {
        // The runtime now resets the object.
        incarnation.end();
        throw error;
      }
    }),
  );
}

/**
 * Counts and runs one call from the runtime.
 * @param {Incarnation} incarnation
 * @param {string} name
 * @param {() => unknown} handler
 */
function dispatch(incarnation, name, handler) {
  const call = () => {
    logInvocation();
    return handler();
  };
  switch (name) {
    case "webSocketMessage":
      incarnation.count("messagesIn");
      return incarnation.handle(call);
    case "webSocketClose":
    case "webSocketError":
      return incarnation.handle(() => runCloseHandler(call));
    case "alarm":
      return handleAlarm(incarnation, call);
    case "fetch":
      incarnation.count("requests");
      return incarnation.handle(call);
    default:
      incarnation.count("requests");
      return receiveCall(incarnation, name, () => incarnation.handle(call));
  }
}

/**
 * @param {Incarnation} incarnation
 * @param {() => unknown} call
 */
async function handleAlarm(incarnation, call) {
  const due = incarnation.alarmAt ?? 0;
  // A later time was set by the constructor, and is still to come.
  if (due <= Date.now()) incarnation.alarmAt = 0;
  try {
    return await incarnation.handle(() => {
      incarnation.count("alarms");
      incarnation.count("requests");
      return call();
    });
  } catch (error) {
    // The runtime will try again.
    incarnation.alarmAt ||= due || Date.now();
    throw error;
  }
}
