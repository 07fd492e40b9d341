// Runs an object's alarm when it is due in game time. The runtime's own alarm comes only when it is due in real time.

import { toGameTime } from "./clock/time.js";
import { intercept } from "./intercept.js";
import { isFast, noteChange } from "./pace.js";

/** @typedef {import("./incarnation.js").Incarnation} Incarnation */

/** See Tell in workerd/clock.go. */
const CLOCK_ORIGIN = "https://clock.roomscope.invalid/";

/**
 * Returns what adds to an instance the answers to the clock's requests, none of which is counted.
 * It must be called before the storage is metered.
 * @param {Incarnation} incarnation
 * @param {DurableObjectState} ctx
 * @param {() => unknown} countAlarm Counts an alarm that ran the constructor and no handler.
 * @returns {(instance: any) => object}
 */
export function answerClock(incarnation, ctx, countAlarm) {
  const getAlarm = ctx.storage.getAlarm.bind(ctx.storage);
  const deleteAlarm = ctx.storage.deleteAlarm.bind(ctx.storage);
  /** @type {Promise<void> | undefined} */
  let running;
  intercept(ctx, "getWebSocketAutoResponseTimestamp", (get, args) => {
    const answered = get(...args);
    return answered && new Date(toGameTime(answered.getTime()));
  });

  /**
   * @param {any} instance
   * @param {number} retryCount
   */
  async function beginAlarm(instance, retryCount) {
    const stored = await getAlarm();
    // An earlier try took the alarm out of storage.
    const scheduledTime = stored ?? (retryCount > 0 ? Date.now() : 0);
    incarnation.alarmAt = scheduledTime;
    // It was moved or deleted, as the constructor may just have done.
    const cancelled = scheduledTime === 0 || scheduledTime > Date.now();
    if (cancelled || typeof instance.alarm !== "function") {
      if (!cancelled) {
        incarnation.alarmAt = 0;
        await deleteAlarm();
      }
      if (incarnation.awaitsFirstEvent) await countAlarm();
      return;
    }
    if (running) {
      // An object runs one alarm at a time.
      incarnation.alarmAt = 0;
      running.then(() => {
        incarnation.alarmAt = scheduledTime;
      });
      return;
    }
    await deleteAlarm();
    const ended = () => {
      running = undefined;
      incarnation.alarmRuns = false;
      noteChange(incarnation);
    };
    incarnation.alarmRuns = true;
    // The handler may wait for a timer, and so for the clock, which therefore does not wait for it.
    running = instance.alarm({ retryCount, isRetry: retryCount > 0, scheduledTime }).then(ended, ended);
  }

  return (instance) => {
    /** @param {[Request]} args */
    const fetch = (...args) => {
      if (isFast() && args[0].url.startsWith(CLOCK_ORIGIN)) {
        const [order, retryCount] = args[0].url.slice(CLOCK_ORIGIN.length).split("/");
        if (order === "evict") ctx.abort("Cloudflare would have evicted it");
        return beginAlarm(instance, Number(retryCount)).then(() => new Response());
      }
      const own = instance.fetch;
      if (typeof own !== "function") throw new Error("Handler does not export a fetch() function.");
      return own(...args);
    };
    return new Proxy(instance, { get: (_, name) => (name === "fetch" ? fetch : instance[name]) });
  };
}
