// The room's state, and what each player sees of it.

import { Grid } from "./grid.js";
import { FIELD_SIZE, marching, walking } from "./units.js";

/** @import { JsonObject } from "./diff.js" */
/** @import { Setup } from "./messages.js" */
/** @import { Unit } from "./units.js" */
/** @typedef {{ seq: number, tick: number, moves: number, setup: Setup | null, units: number[][] }} Save */

const SEES_ALL = -1;

export class World {
  #gait;
  /** @type {Unit[]} */
  #units;
  /** @type {Grid | undefined} */
  #grid;

  /** @param {Save} save */
  constructor(save = { seq: 0, tick: 0, moves: 0, setup: null, units: [] }) {
    this.seq = save.seq;
    this.tick = save.tick;
    this.moves = save.moves;
    /** Null in event mode. */
    this.setup = save.setup;
    this.#gait = gaitOf(save.setup);
    this.#units = save.units.map(([x, y, hp]) => ({ x, y, hp }));
  }

  /** @returns {Save} */
  toSave() {
    const { seq, tick, moves, setup } = this;
    return { seq, tick, moves, setup, units: this.#units.map(({ x, y, hp }) => [x, y, hp]) };
  }

  /**
   * Lays out new units. The counts of ticks and moves go on.
   * @param {Setup} setup
   */
  setUp(setup) {
    this.setup = setup;
    this.#gait = gaitOf(setup);
    this.#units = Array.from({ length: setup.units }, (_, index) => this.#gait.place(index));
    this.#grid = undefined;
    this.seq++;
  }

  /**
   * Runs ticks and counts moves as one change, and reports whether there was any.
   * @param {number} ticks
   * @param {number} moves
   */
  advance(ticks, moves) {
    this.tick += ticks;
    this.moves += moves;
    const moving = ticks > 0 ? Math.round(this.#units.length * (this.setup?.moving ?? 0)) : 0;
    if (moving > 0) {
      const units = this.#units.slice();
      for (let tick = 0; tick < ticks; tick++) {
        for (let index = 0; index < moving; index++) units[index] = this.#gait.step(units[index], index);
      }
      this.#units = units;
      this.#grid = undefined;
    }
    if (moving === 0 && moves === 0) return false;
    this.seq++;
    return true;
  }

  /**
   * A number that is the same for players who see the same: p7 and p1007 share a point.
   * @param {string} playerId
   */
  viewpointOf(playerId) {
    const { setup } = this;
    if (!setup || setup.walkers || setup.sight === 0 || setup.sight >= FIELD_SIZE) return SEES_ALL;
    return Number(/\d{1,15}$/.exec(playerId)?.[0] ?? 0) % FIELD_SIZE;
  }

  /**
   * @param {number} viewpoint
   * @returns {JsonObject} which later changes leave as it is
   */
  viewFrom(viewpoint) {
    const { setup, moves } = this;
    if (setup?.walkers) {
      return { things: Object.fromEntries(this.#units.map((unit, index) => [`u${index}`, unit])), moves };
    }
    if (!setup || viewpoint === SEES_ALL) return { units: this.#units, moves };
    this.#grid ??= new Grid(this.#units);
    const [x, y] = [(viewpoint * 173) % FIELD_SIZE, (viewpoint * 61) % FIELD_SIZE];
    return { units: this.#grid.around(x, y, setup.sight), moves };
  }
}

/** @param {Setup | null} setup */
function gaitOf(setup) {
  return setup?.walkers ? walking(setup.walkers) : marching;
}
