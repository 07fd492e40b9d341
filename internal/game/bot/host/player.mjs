// The `player` that a bot is given. internal/cli/initcmd/bot/roomscope.d.ts describes it for users.

import { describe, nextId } from "./run.mjs";

/** @import { Run } from "./run.mjs" */

/**
 * What a player keeps when its bot starts over.
 * @typedef {{ random: () => number, localStorage?: object, sessionStorage?: object }} Kept
 */

/** @typedef {{ made: unknown }} Made */

/** @type {Map<string, { shared: Map<string, Promise<Made | undefined>>, seats: Map<number, Kept> }>} */
const rooms = new Map();

/** @param {string} name */
export function forgetRoom(name) {
  rooms.delete(name);
}

/**
 * The generator sfc32, since JavaScript has none that takes a seed.
 * @param {number[]} seed
 * @returns {() => number}
 */
function seeded([a, b, c, counter]) {
  return () => {
    const sum = (a + b + counter++) | 0;
    a = b ^ (b >>> 9);
    b = (c + (c << 3)) | 0;
    c = (((c << 21) | (c >>> 11)) + sum) | 0;
    return (sum >>> 0) / 2 ** 32;
  };
}

/** @returns {Promise<never>} */
const never = () => new Promise(() => {});

/**
 * @param {Run} run
 * @returns {{ player: object, kept: Kept }}
 */
export function newPlayer(run) {
  const { start } = run;
  const room = rooms.get(start.room) ?? { shared: new Map(), seats: new Map() };
  rooms.set(start.room, room);
  const kept = room.seats.get(start.seat) ?? { random: seeded(start.seed) };
  room.seats.set(start.seat, kept);
  /** Set from the end of a thinking time, which is leave for one command. */
  let mayMove = false;

  /**
   * @param {number} least
   * @param {number} [most]
   * @returns {Promise<void>}
   */
  function think(least, most = least) {
    if (!(least >= 0 && most >= least && Number.isFinite(most))) {
      throw new RangeError("think takes seconds, the least and then the most");
    }
    if (run.stopped) return never();
    const millis = 1000 * (most === least ? least : least + kept.random() * (most - least));
    const { signal } = run.ending;
    return new Promise((resolve, reject) => {
      const abort = () => {
        run.emit({ op: "aborted" });
        reject(signal.reason);
      };
      EventTarget.prototype.addEventListener.call(signal, "abort", abort);
      run.ask({ op: "think", millis }, () => {
        signal.removeEventListener("abort", abort);
        mayMove = true;
        resolve();
      });
    });
  }

  /**
   * @param {string} name
   * @param {() => unknown} act
   * @returns {Promise<unknown>}
   */
  async function command(name, act) {
    if (typeof act !== "function") throw new TypeError("command takes a name and a function");
    if (run.stopped) return never();
    if (start.steered && run.joined && !mayMove) await think(0);
    mayMove = false;
    const id = nextId();
    const heardBefore = run.heard;
    run.emit({ op: "command", id, name: String(name) });
    let result;
    let refusal;
    try {
      result = await act();
    } catch (error) {
      if (run.heard === heardBefore && isSlip(error)) {
        run.threw(error);
        return never();
      }
      refusal = describe(error);
    }
    const heard = run.heard > heardBefore ? run.heard : 0;
    run.emit({ op: "answered", id, name: String(name), ok: refusal === undefined, text: refusal, heard });
    // A loop of commands that wait for nothing would let no other bot run.
    if (heard === 0) await new Promise((resolve) => run.ask({ op: "timer" }, resolve));
    return result;
  }

  /**
   * @param {string} name
   * @param {() => unknown} make
   * @returns {Promise<unknown>}
   */
  async function shared(name, make) {
    // If the one who makes it fails or leaves, the next tries, and meets any refusal for itself.
    while (room.shared.has(name)) {
      const outcome = await room.shared.get(name);
      if (run.ended) return never();
      if (outcome) return outcome.made;
    }
    /** @type {(outcome?: Made) => void} */
    let tell = () => {};
    const making = new Promise((resolve) => {
      tell = resolve;
    });
    room.shared.set(name, making);
    const abandon = () => {
      room.shared.delete(name);
      tell();
    };
    run.onEnd.add(abandon);
    try {
      const made = await make();
      run.onEnd.delete(abandon);
      for (const text of textsIn(made)) run.emit({ op: "shared", name, text });
      tell({ made });
      return made;
    } catch (error) {
      if (!run.ended) abandon();
      run.onEnd.delete(abandon);
      throw error;
    }
  }

  const player = {
    id: start.player,
    seat: start.seat,
    seats: start.seats,
    room: start.room,
    url: start.url,
    random: kept.random,
    think,
    command,
    shared,
    get signal() {
      return watchedSignal(run);
    },
    joined() {
      run.joined = true;
      run.emit({ op: "joined", heard: run.heard });
    },
    /**
     * @param {unknown} ok
     * @param {string} [what]
     */
    check(ok, what = "a check") {
      run.emit({ op: "check", ok: Boolean(ok), text: String(what), stack: new Error().stack });
    },
  };
  return { player, kept };
}

/**
 * Reports whether an error is of a kind that faulty code raises. Before the game has said anything, it is no refusal.
 * @param {unknown} error
 * @returns {boolean}
 */
function isSlip(error) {
  return error instanceof ReferenceError || (error instanceof TypeError && !error.message.startsWith("fetch failed"));
}

/**
 * A bot that listens for the end of the run may mean to be idle until then, which is no deadlock.
 * @param {Run} run
 * @returns {AbortSignal}
 */
function watchedSignal(run) {
  const { signal } = run.ending;
  if (!Object.hasOwn(signal, "addEventListener")) {
    signal.addEventListener = (/** @type {Parameters<EventTarget["addEventListener"]>} */ ...args) => {
      run.emit({ op: "idles" });
      EventTarget.prototype.addEventListener.apply(signal, args);
    };
  }
  return signal;
}

/**
 * Returns a shared value, or its fields, as far as they could name the room.
 * @param {unknown} value
 * @returns {string[]}
 */
function textsIn(value) {
  const mostFields = 16;
  const values = value && typeof value === "object" ? Object.values(value).slice(0, mostFields) : [value];
  return values.filter((field) => typeof field === "string" || typeof field === "number").map(String);
}
