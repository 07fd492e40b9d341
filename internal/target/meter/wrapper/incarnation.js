import { AsyncLocalStorage } from "node:async_hooks";
import { noteActive, now } from "./ledger.js";
import { onTrail } from "./trail.js";
import { excuse, noteException } from "./uncaught.js";

/** What keeps an object awake, from the most telling to the least. */
const REASONS = /** @type {const} */ (["timer", "accepted socket", "RPC stub", "outbound request", "handler"]);

/** @typedef {typeof REASONS[number]} Reason */
/**
 * @typedef {"d1RowsRead" | "d1RowsWritten" | "workersKvReads" | "workersKvWrites" | "workersKvDeletes"
 *   | "workersKvLists" | "r2ClassA" | "r2ClassB" | "queueOperations" | "analyticsPoints" | "logEvents"
 * } OfOtherProducts These are in a report only once they are counted.
 */
/** @typedef {keyof ReturnType<typeof noCounts> | OfOtherProducts} Quantity */

/** @type {AsyncLocalStorage<Incarnation | undefined>} */
const running = new AsyncLocalStorage();

/** The incarnation whose code is running, or undefined in the Worker's own code. */
export function currentIncarnation() {
  return running.getStore();
}

/**
 * Runs code of the meter's own, whose timers belong to no object.
 * @template T
 * @param {() => T} code
 */
export function outsideObjects(code) {
  return running.run(undefined, code);
}

/** @type {Map<string, Incarnation>} Those that were awake when last seen, by class and id. */
const awakeByKey = new Map();

// The names are those that Go decodes.
function noCounts() {
  return {
    awakeSeconds: 0,
    requests: 0,
    alarms: 0,
    messagesIn: 0,
    rowsWritten: 0,
    rowsRead: 0,
    kvReadUnits: 0,
    kvWriteUnits: 0,
    kvDeletes: 0,
    events: 0,
    wakes: 0,
    starts: 0,
    exceptions: 0,
  };
}

/**
 * One life of a Durable Object, from its constructor to its eviction or abort.
 *
 * It is awake while anything holds it. Each spell is the difference of two whole-millisecond readings, with no
 * minimum: a handler of 0.1 ms reads as 1 ms one time in ten and otherwise as 0, which sums to the truth.
 */
export class Incarnation {
  /** @type {Set<number>} The ids of its pending timers. */
  timers = new Set();
  /** @type {Set<import("./loans.js").Loan>} The live RPC stubs that it has lent or been lent. */
  loans = new Set();

  #identity;
  #key;
  #label;
  /** @type {Record<string, number>} */
  #counts = noCounts();
  /** @type {Record<Reason, number>} */
  #holds = { timer: 0, "accepted socket": 0, "RPC stub": 0, "outbound request": 0, handler: 0 };
  #holdCount = 0;
  /** Awake time is counted up to here. */
  #countedUntil = now();
  #awaitsFirstEvent = true;
  #ended = false;
  #aborted = false;
  /** @type {number | undefined} Zero for no alarm, and undefined until this life has touched it. */
  #alarmAt;

  /**
   * @param {string} className
   * @param {DurableObjectId} id
   */
  constructor(className, id) {
    this.#identity = { class: className, id: id.toString(), name: id.name };
    this.#key = `${className}/${this.#identity.id}`;
    this.#label = `${className} ${id.name ?? this.#identity.id.slice(0, 12)}`;
    // The runtime can reset an object without a word, and then this is the first sign.
    awakeByKey.get(this.#key)?.end();
    this.count("starts");
    this.count("wakes");
  }

  get id() {
    return this.#identity.id;
  }

  get awake() {
    return this.#holdCount > 0 && !this.#ended;
  }

  get alarmAt() {
    return this.#alarmAt;
  }

  set alarmAt(time) {
    this.#alarmAt = time;
    noteActive(this);
  }

  /** @param {Quantity} quantity */
  count(quantity, amount = 1) {
    this.#counts[quantity] = (this.#counts[quantity] ?? 0) + amount;
    noteActive(this);
  }

  /**
   * Keeps the object awake until release. Only an event ends a sleep: any other code that runs in an object that
   * seemed asleep was waiting for something that the meter cannot see, so that wait is counted too.
   * @param {Reason} reason
   */
  hold(reason) {
    this.#holds[reason]++;
    if (this.#holdCount++ > 0 || this.#ended) return;
    awakeByKey.set(this.#key, this);
    noteActive(this);
  }

  /** @param {Reason} reason */
  release(reason) {
    this.#holds[reason]--;
    if (--this.#holdCount === 0 && !this.#ended) this.#fallAsleep();
  }

  /**
   * @template T
   * @param {Reason} reason
   * @param {Promise<T>} promise
   */
  holdUntil(reason, promise) {
    this.hold(reason);
    return promise.finally(() => this.release(reason));
  }

  /**
   * Runs the handler of an event that came from outside.
   * @param {() => unknown} handler
   */
  handle(handler) {
    // The first event has already woken the object, to construct it.
    if (!this.awake && !this.#awaitsFirstEvent) {
      this.#countedUntil = now();
      this.#counts.wakes++;
    }
    this.#awaitsFirstEvent = false;
    this.count("events");
    return this.run(handler);
  }

  /**
   * Runs the object's code, holding it awake until the result settles.
   * @param {() => any} code
   * @returns {any}
   */
  run(code) {
    this.hold("handler");
    let result;
    try {
      result = running.run(this, code);
    } catch (error) {
      return this.#threw(error);
    }
    return typeof result?.then === "function"
      ? Promise.resolve(result).then(this.#returned, this.#threw)
      : this.#returned(result);
  }

  /**
   * Calls one of the game's own functions, so that it can be named if it never returns.
   * @template T
   * @param {string} handler
   * @param {unknown} code
   * @param {() => T} call
   */
  call(handler, code, call) {
    return onTrail(this.#label, handler, code, call);
  }

  /** @param {unknown} value */
  #returned = (value) => {
    this.release("handler");
    return value;
  };

  /** @param {unknown} error */
  #threw = (error) => {
    if (this.#aborted) {
      excuse(error);
    } else {
      this.count("exceptions");
      noteException(error);
    }
    this.release("handler");
    throw error;
  };

  /** Ends this life. Its timers, sockets and handlers die without releasing their holds. */
  end() {
    if (this.awake) this.#fallAsleep();
    this.#ended = true;
    // The objects at the other ends are free to sleep.
    for (const loan of this.loans) loan.end();
  }

  /** Ends this life at the game's own wish, so what its handlers then throw is no fault. */
  abort() {
    this.#aborted = true;
    this.end();
  }

  #fallAsleep() {
    this.#countAwakeUntil(now());
    awakeByKey.delete(this.#key);
  }

  /** @param {number} time */
  #countAwakeUntil(time) {
    this.count("awakeSeconds", (time - this.#countedUntil) / 1000);
    this.#countedUntil = time;
  }

  /**
   * Returns the counts since the last report, and the present state.
   * @param {number} time
   */
  takeReport(time) {
    if (this.awake) this.#countAwakeUntil(time);
    const counts = this.#counts;
    this.#counts = noCounts();
    return {
      ...this.#identity,
      counts,
      awakeBecause: this.awake ? REASONS.find((reason) => this.#holds[reason] > 0) : undefined,
      lastAwake: this.#countedUntil,
      alarmAt: this.#alarmAt,
    };
  }
}
