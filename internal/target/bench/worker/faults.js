// Ways in which the bench misbehaves on purpose, so that each detector can be seen to work.

/** @import { JsonObject } from "./diff.js" */
/** @import { Player } from "./player.js" */

const HITCH_EVERY_MS = 3_000;
const HITCH_MS = 700;
// On Cloudflare the clock stands still during CPU work, so the loop needs a second way to end.
const HITCH_MOST_ROUNDS = 10_000;
const FORGET_FOR_MS = 8_000;
const STARVED_PLACE = 1;
const STARVED_GETS_ONE_IN = 10;

// Shared by all rooms: locally they share a thread, and one hitch is enough to hold them all.
let nextHitchAt = 0;
/** @type {{ faults: Faults, id: string } | undefined} */
let lastJoin;

export class Faults {
  #name;
  /** @type {ReturnType<typeof setTimeout> | null} */
  #lateSave = null;

  /** @param {string | undefined} name the one fault to show, if any */
  constructor(name) {
    this.#name = name;
  }

  get ticksWhenEmpty() {
    return this.#name === "leak";
  }

  get staysStoppedAfterRestart() {
    return this.#name === "stuck";
  }

  /** @param {() => void} save */
  saveMoves(save) {
    if (this.#name !== "forget") save();
    else {
      this.#lateSave ??= setTimeout(() => {
        this.#lateSave = null;
        save();
      }, FORGET_FOR_MS);
    }
  }

  roomEmptied() {
    if (this.#lateSave !== null) clearTimeout(this.#lateSave);
    this.#lateSave = null;
  }

  /** @param {number} now */
  duringTick(now) {
    if (this.#name !== "hitch" || now < nextHitchAt) return;
    if (nextHitchAt !== 0) hitch();
    nextHitchAt = now + HITCH_EVERY_MS;
  }

  /**
   * @param {Player} player who is about to be sent a frame
   * @param {Set<Player>} seats
   */
  beforeSend(player, seats) {
    if (this.#name === "quadratic") findSeat(seats, player.id);
  }

  /** @param {Player} player who has just been welcomed */
  afterWelcome(player) {
    if (this.#name !== "crosstalk") return;
    if (lastJoin && lastJoin.faults !== this)
      player.sendFrame({ t: "presence", set: [{ id: lastJoin.id, connected: true }] });
    lastJoin = { faults: this, id: player.id };
  }

  /**
   * The view that a patch is made towards.
   * @param {JsonObject} held
   * @param {JsonObject} view
   * @returns {JsonObject}
   */
  patchTarget(held, view) {
    if (this.#name !== "diverge" || !Array.isArray(held.units) || !Array.isArray(view.units)) return view;
    return { ...view, units: [...held.units.slice(0, 1), ...view.units.slice(1)] };
  }

  /**
   * Whether a player gets this tick's patch, a whole state in its place, or nothing.
   * @param {Player} player
   * @param {number} tick
   */
  rationFor(player, tick) {
    if (this.#name !== "starve" || player.place !== STARVED_PLACE || tick === 0) return "patch";
    return tick % STARVED_GETS_ONE_IN === 0 ? "state" : "nothing";
  }
}

/**
 * A search through all seats, for every socket.
 * @param {Set<Player>} seats
 * @param {string} id
 */
function findSeat(seats, id) {
  let found;
  for (const seat of seats) if (seat.id.toUpperCase() === id.toUpperCase()) found = seat;
  return found;
}

function hitch() {
  const until = Date.now() + HITCH_MS;
  let sum = 0;
  for (let round = 0; round < HITCH_MOST_ROUNDS && Date.now() < until; round++) {
    for (let n = 1; n < 50_000; n++) sum += Math.sqrt(n + sum) % 3;
  }
  return sum;
}
