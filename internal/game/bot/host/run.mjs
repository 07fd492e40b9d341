// One call of a bot's function, and what it waits for.

import { emit } from "./wire.mjs";

/** @import { Order, Start } from "./wire.mjs" */

/** @type {Map<number, Run>} */
export const runs = new Map();
/**
 * What to do when Roomscope settles a timer or a request, by id.
 * @type {Map<number, (order: Order, heard: number) => void>}
 */
export const waits = new Map();
/**
 * The run that was last given an event, and the round in which a message last was.
 * @type {{ run?: Run, round: number }}
 */
export const current = { round: 0 };

let lastId = 0;

/** @returns {number} */
export function nextId() {
  return ++lastId;
}

export class Run {
  /** When the last message or answer arrived that it has been given, by Roomscope's clock. */
  heard = 0;
  round = 0;
  joined = false;
  /** Set once play is over, and `ended` once nothing more of it counts. */
  stopped = false;
  ended = false;
  /** @type {Set<number>} */
  waiting = new Set();
  /** @type {Set<() => void>} */
  onEnd = new Set();
  ending = new AbortController();

  /**
   * @param {number} number
   * @param {Start} start
   */
  constructor(number, start) {
    this.number = number;
    this.start = start;
    runs.set(number, this);
  }

  /** @param {{ op: string, [field: string]: unknown }} event */
  emit(event) {
    if (this.ended) return;
    event.run = this.number;
    emit(event);
  }

  /** @param {number} heard */
  wake(heard) {
    current.run = this;
    if (heard > this.heard) this.heard = heard;
  }

  /**
   * Asks Roomscope for a timer or a request, and returns its id.
   * @param {{ op: string, [field: string]: unknown }} event
   * @param {(order: Order) => void} then
   * @returns {number}
   */
  ask(event, then) {
    const id = nextId();
    if (this.ended) return id;
    this.waiting.add(id);
    waits.set(id, (order, heard) => {
      if (event.op !== "interval") this.forget(id);
      this.wake(heard);
      this.guard(then, undefined, order);
    });
    this.emit({ ...event, id });
    return id;
  }

  /** @param {number} id */
  cancel(id) {
    if (this.forget(id)) this.emit({ op: "cancel", id });
  }

  /**
   * @param {number} id
   * @returns {boolean} Whether it was this run's.
   */
  forget(id) {
    return this.waiting.delete(id) && waits.delete(id);
  }

  /**
   * Calls a bot's listener or callback.
   * @param {Function} callback
   * @param {unknown} self
   * @param {unknown} argument
   */
  guard(callback, self, argument) {
    try {
      const result = callback.call(self, argument);
      if (result instanceof Promise) result.catch((error) => this.threw(error));
    } catch (error) {
      this.threw(error);
    }
  }

  /** @param {unknown} error */
  threw(error) {
    if (this.stopped && error === this.ending.signal.reason) return;
    const stack = error instanceof Error ? error.stack : undefined;
    this.emit({ op: "threw", text: describe(error), stack });
  }

  stop() {
    this.stopped = true;
    this.wake(0);
    this.ending.abort();
  }

  end() {
    this.ended = true;
    runs.delete(this.number);
    for (const id of this.waiting) waits.delete(id);
    for (const cleanUp of this.onEnd) cleanUp();
  }
}

/**
 * Words what was thrown, which may be anything.
 * @param {any} error
 * @returns {string}
 */
export function describe(error) {
  if (error instanceof Error) return error.name === "Error" ? error.message : `${error.name}: ${error.message}`;
  if (typeof error?.message === "string") return error.message;
  if (typeof error?.type === "string" && "target" in error) return `the event ${error.type}`;
  try {
    return typeof error === "object" ? JSON.stringify(error) : String(error);
  } catch {
    return "an object";
  }
}
