import { accountOfHandler, keepingOrigin, within } from "./accounts.js";
import { noteFailedAlarm } from "./alarms.js";
import { meterBindings } from "./bindings.js";
import { accountOfObjectEvent } from "./events.js";
import { facade } from "./facade.js";
import { Incarnation } from "./incarnation.js";
import { intercept } from "./intercept.js";
import { runCloseHandler } from "./ledger.js";
import { logInvocation } from "./logs.js";
import { meterStubs } from "./outbound.js";
import { inRealTime } from "./pace.js";
import { placeOfHandler } from "./places.js";
import { receiveCall, takeCall } from "./sessions.js";
import { watchHibernatableSockets } from "./sockets.js";
import { meterStorage } from "./storage.js";
import { leaveTrail } from "./trail.js";
import { answerClock } from "./waking.js";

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
      const withClock = answerClock(incarnation, ctx, () => dispatch(incarnation, "alarm", () => {}));
      meterState(incarnation, ctx);
      const lookAtSockets = watchHibernatableSockets(incarnation, ctx);
      meterStorage(incarnation, ctx.storage, backend);
      try {
        const construct = () => new Class(ctx, env);
        const origin = incarnation.start?.origin;
        if (origin) origin.place = placeOfHandler(Class.prototype ?? {}, "constructor");
        const [instance] = within(origin, () =>
          incarnation.run(() => [incarnation.call("the constructor", Class, construct)]),
        );
        incarnation.instance = instance;
        const metered = facade(instance, (name, call, code, args) => {
          if (name === "webSocketClose" || name === "webSocketError") lookAtSockets(args?.[0]);
          return dispatch(incarnation, name, () => incarnation.call(name, code, call), args);
        });
        return withClock(metered);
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
    waitUntil(incarnation.holdUntil("handler", Promise.resolve(work), accountOfHandler("handler"))),
  );
  intercept(ctx, "blockConcurrencyWhile", (block, [body]) =>
    block(
      keepingOrigin(async () => {
        try {
          // No timer can be woken early in here, as the object takes in nothing else.
          return await inRealTime(Promise.resolve(incarnation.run(body)));
        } catch (error) {
          // The runtime now resets the object.
          incarnation.end();
          throw error;
        }
      }),
    ),
  );
}

/**
 * Counts and runs one call from the runtime.
 * @param {Incarnation} incarnation
 * @param {string} name
 * @param {() => unknown} handler
 * @param {any[]} [args]
 */
function dispatch(incarnation, name, handler, args = []) {
  const sent = takeCall(incarnation.id, name, args);
  const event = accountOfObjectEvent(incarnation, name, args, sent?.account);
  const call = () => {
    logInvocation();
    return handler();
  };
  switch (name) {
    case "webSocketMessage":
      incarnation.count("messagesIn", 1, event);
      return incarnation.handle(call, event);
    case "webSocketClose":
    case "webSocketError":
      return incarnation.handle(() => runCloseHandler(call), event);
    case "alarm":
      return handleAlarm(incarnation, call, args[0], event);
    case "fetch":
      incarnation.count("requests", 1, event);
      return incarnation.handle(call, event);
    default:
      incarnation.count("requests", 1, event);
      return receiveCall(incarnation, sent, () => incarnation.handle(call, event), event);
  }
}

/**
 * @param {Incarnation} incarnation
 * @param {() => unknown} call
 * @param {AlarmInvocationInfo | undefined} info
 * @param {import("./accounts.js").Account} [event]
 */
async function handleAlarm(incarnation, call, info, event) {
  const firstTry = incarnation.awaitsFirstEvent ? "cold" : "warm";
  const due = incarnation.alarmAt ?? 0;
  // A later time was set by the constructor, and is still to come.
  if (due <= Date.now()) incarnation.alarmAt = 0;
  try {
    return await incarnation.handle(() => {
      incarnation.count("alarms", 1, event);
      incarnation.count("requests", 1, event);
      return call();
    }, event);
  } catch (error) {
    // The runtime will try again.
    incarnation.alarmThrew = !incarnation.alarmAt;
    const attempt = info?.isRetry ? "retries" : firstTry;
    if (incarnation.alarmThrew) noteFailedAlarm(incarnation.identity.class, error, attempt);
    incarnation.alarmAt ||= due || Date.now();
    throw error;
  }
}
