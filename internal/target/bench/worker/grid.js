// Finds the units near a point without looking at the others.

import { FIELD_SIZE } from "./units.js";

/** @import { Unit } from "./units.js" */

const CELL_SIZE = 50;
const CELLS_ACROSS = FIELD_SIZE / CELL_SIZE;

export class Grid {
  #units;
  /** @type {number[][]} the indexes of the units in each cell */
  #cells = Array.from({ length: CELLS_ACROSS * CELLS_ACROSS }, () => []);
  #found;

  /** @param {Unit[]} units */
  constructor(units) {
    this.#units = units;
    this.#found = new Uint32Array(units.length);
    for (let index = 0; index < units.length; index++) {
      const { x, y } = units[index];
      this.#cells[cellOf(y) * CELLS_ACROSS + cellOf(x)].push(index);
    }
  }

  /**
   * The units less than sight from a point on both axes, in their order in the whole list.
   * @param {number} x
   * @param {number} y
   * @param {number} sight
   */
  around(x, y, sight) {
    const units = this.#units;
    let count = 0;
    for (let row = cellOf(y - sight); row <= cellOf(y + sight); row++) {
      for (let column = cellOf(x - sight); column <= cellOf(x + sight); column++) {
        for (const index of this.#cells[row * CELLS_ACROSS + column]) {
          const unit = units[index];
          if (Math.abs(unit.x - x) < sight && Math.abs(unit.y - y) < sight) this.#found[count++] = index;
        }
      }
    }
    const indexes = this.#found.subarray(0, count).sort();
    const near = [];
    for (let at = 0; at < count; at++) near.push(units[indexes[at]]);
    return near;
  }
}

/** @param {number} position */
function cellOf(position) {
  return Math.max(0, Math.min(Math.floor(position / CELL_SIZE), CELLS_ACROSS - 1));
}
