import { AsyncLocalStorage } from "node:async_hooks";
import { accountOfHandler, accountOfStart, attributing, startedFor, within } from "./accounts.js";
import { forgetTimersOf } from "./clock/timers.js";
import { Holders } from "./holders.js";
import { noteActive, now } from "./ledger.js";
import { noteChange } from "./pace.js";
import { Tally } from "./tally.js";
import { onTrail } from "./trail.js";
import { excuse, noteException } from "./uncaught.js";

/** What keeps an object awake, from the most telling to the least. */
const REASONS = /** @type {const} */ (["timer", "accepted socket", "RPC stub", "outbound request", "handler"]);

/** @typedef {import("./accounts.js").Account} Account */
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
  /** @type {Map<number, Account | undefined>} Its pending timers, by id. */
  timers = new Map();
  /** @type {Set<import("./loans.js").Loan>} The live RPC stubs that it has lent or been lent. */
  loans = new Set();
  /** The account of its first wake, in whose origin the constructor runs. */
  start = accountOfStart();
  /** @type {import("./accounts.js").Why | undefined} What set off the code that it began last. */
  latestWhy;
  /** @type {object} The game's own object, once it is constructed. */
  instance = {};

  #identity;
  #key;
  #label;
  /** @type {Record<string, number>} */
  #counts = noCounts();
  /** @type {Record<Reason, number>} */
  #holds = { timer: 0, "accepted socket": 0, "RPC stub": 0, "outbound request": 0, handler: 0 };
  #holdCount = 0;
  #holders = attributing ? new Holders() : undefined;
  #tally = attributing ? new Tally() : undefined;
  /** Awake time is counted up to here. */
  #countedUntil = now();
  #awaitsFirstEvent = true;
  #ended = false;
  #aborted = false;
  /** @type {number | undefined} Zero for no alarm, and undefined until this life has touched it. */
  #alarmAt;
  #lastEvent = now();
  #lastTimerSet = 0;
  /** Set from when its alarm has thrown until the fast clock has been told, which then tries it again. */
  alarmThrew = false;
  /** Set while an alarm that the fast clock began is running, and so is in no storage. */
  alarmRuns = false;
  /** Whether it has an open socket of the kind that can hibernate. Only on the fast clock is that kept up to date. */
  hasHibernatableSocket = false;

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
    this.count("wakes", 1, this.start);
  }

  get id() {
    return this.#identity.id;
  }

  get identity() {
    return this.#identity;
  }

  get awake() {
    return this.#holdCount > 0 && !this.#ended;
  }

  get awaitsFirstEvent() {
    return this.#awaitsFirstEvent;
  }

  get alarmAt() {
    return this.#alarmAt;
  }

  set alarmAt(time) {
    this.#alarmAt = time;
    noteActive(this);
  }

  /**
   * @param {Quantity} quantity
   * @param {Account} [account] All that has a price needs one, and so does a wake.
   */
  count(quantity, amount = 1, account = undefined) {
    if (account) this.#tally?.add(account, quantity, amount);
    this.#counts[quantity] = (this.#counts[quantity] ?? 0) + amount;
    noteActive(this);
  }

  /**
   * Keeps the object awake until release. Only an event ends a sleep: any other code that runs in an object that
   * seemed asleep was waiting for something that the meter cannot see, so that wait is counted too.
   * @param {Reason} reason
   * @param {Account} [holder] Pays for the time, unless another has a better claim. release needs the same one.
   */
  hold(reason, holder) {
    if (holder) {
      if (this.awake) this.#countAwakeUntil(now());
      this.#holders?.add(holder);
    }
    this.#holds[reason]++;
    if (reason === "timer") this.#lastTimerSet = now();
    if (this.#holdCount++ > 0 || this.#ended) return;
    awakeByKey.set(this.#key, this);
    noteActive(this);
  }

  /**
   * @param {Reason} reason
   * @param {Account} [holder]
   */
  release(reason, holder) {
    if (holder && this.awake) this.#countAwakeUntil(now());
    this.#holds[reason]--;
    noteChange(this);
    if (--this.#holdCount === 0 && !this.#ended) this.#fallAsleep();
    if (holder) this.#holders?.delete(holder);
  }

  /**
   * @template T
   * @param {Reason} reason
   * @param {Promise<T>} promise
   * @param {Account} [holder]
   */
  holdUntil(reason, promise, holder) {
    this.hold(reason, holder);
    return promise.finally(() => this.release(reason, holder));
  }

  /**
   * Runs the handler of an event that came from outside.
   * @param {() => unknown} handler
   * @param {Account} [event]
   */
  handle(handler, event) {
    if (this.#awaitsFirstEvent) startedFor(this.start, event);
    // The first event has already woken the object, to construct it.
    if (!this.awake && !this.#awaitsFirstEvent) {
      this.#countedUntil = now();
      this.count("wakes", 1, event);
    }
    this.#awaitsFirstEvent = false;
    this.noteEvent();
    return within(event?.origin, () => this.run(handler));
  }

  /** Counts an event. Cloudflare evicts an object that is held only when it has had none for a while. */
  noteEvent() {
    this.#lastEvent = now();
    this.count("events");
  }

  /**
   * Runs the object's code, holding it awake until the result settles.
   * @param {() => any} code
   * @returns {any}
   */
  run(code) {
    const holder = accountOfHandler("handler");
    this.latestWhy = holder?.why;
    this.hold("handler", holder);
    let result;
    try {
      result = running.run(this, code);
    } catch (error) {
      return this.#threw(error, holder);
    }
    if (typeof result?.then !== "function") return this.#returned(result, holder);
    return Promise.resolve(result).then(
      (value) => this.#returned(value, holder),
      (error) => this.#threw(error, holder),
    );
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

  /**
   * @param {unknown} value
   * @param {Account} [holder]
   */
  #returned(value, holder) {
    this.release("handler", holder);
    return value;
  }

  /**
   * @param {unknown} error
   * @param {Account} [holder]
   */
  #threw(error, holder) {
    if (this.#aborted) {
      excuse(error);
    } else {
      this.count("exceptions");
      noteException(error);
    }
    this.release("handler", holder);
    throw error;
  }

  /** Ends this life. Its timers, sockets and handlers die without releasing their holds. */
  end() {
    if (this.awake) this.#fallAsleep();
    this.#ended = true;
    forgetTimersOf(this);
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
    this.count("awakeSeconds", (time - this.#countedUntil) / 1000, this.#holders?.payer ?? this.start);
    this.#countedUntil = time;
  }

  /** Returns what the fast clock goes by. */
  state() {
    const { alarmThrew } = this;
    this.alarmThrew = false;
    const timersKeepIt = Cloudflare.compatibilityFlags.durable_object_io_tasks_prevent_eviction;
    return {
      ...this.#identity,
      awakeBecause: this.awake ? REASONS.find((reason) => this.#holds[reason] > 0) : undefined,
      lastAwake: this.#countedUntil,
      lastEvent: this.#lastEvent,
      keepingTimerSet: timersKeepIt && this.#holds.timer > 0 ? this.#lastTimerSet : 0,
      alarmAt: this.#alarmAt,
      alarmThrew,
      alarmRuns: this.alarmRuns,
      hasSocket: !this.#ended && (this.hasHibernatableSocket || this.#holds["accepted socket"] > 0),
    };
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
      entries: this.#tally?.take(),
      awakeBecause: this.awake ? REASONS.find((reason) => this.#holds[reason] > 0) : undefined,
      lastAwake: this.#countedUntil,
      alarmAt: this.#alarmAt,
    };
  }
}
