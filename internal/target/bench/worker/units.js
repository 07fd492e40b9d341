// How units are placed and how they move. A unit is never changed, only replaced, so that a view
// stays as it was sent and a unit that stands still is known by its identity.

/** @typedef {{ readonly x: number, readonly y: number, readonly hp: number }} Unit */
/** @typedef {{ place(index: number): Unit, step(unit: Unit, index: number): Unit }} Gait */

export const FIELD_SIZE = 1000;
const FULL_HP = 100;

/**
 * Units that cross the field in formation and wrap around. The numbers are those of Tickflare's
 * bench, as are the walkers', because how well frames compress depends on them.
 * @type {Gait}
 */
export const marching = {
  place: (index) => ({ x: (index * 37) % FIELD_SIZE, y: (index * 91) % FIELD_SIZE, hp: FULL_HP }),
  step: ({ x, y, hp }) => ({ x: (x + 3) % FIELD_SIZE, y: (y + 1) % FIELD_SIZE, hp }),
};

const TURN_CHANCE = 0.05;
const WOUND_CHANCE = 0.01;
const WOUND_HP = 5;
const SLOWEST = 2;
const FASTEST = 8;

/** @type {Record<"int" | "dec1" | "float", (position: number) => number>} */
const ROUNDINGS = {
  int: Math.round,
  dec1: (position) => Math.round(position * 10) / 10,
  float: (position) => position,
};

/**
 * Units that walk straight, turn now and then, and are sometimes wounded.
 * @param {keyof typeof ROUNDINGS} rounding
 * @returns {Gait}
 */
export function walking(rounding) {
  const round = ROUNDINGS[rounding];
  /** @param {number} position */
  const onField = (position) => round(Math.max(0, Math.min(position, FIELD_SIZE)));
  /** @type {{ dx: number, dy: number }[]} */
  const strides = [];
  return {
    place: () => ({ x: onField(Math.random() * FIELD_SIZE), y: onField(Math.random() * FIELD_SIZE), hp: FULL_HP }),
    step({ x, y, hp }, index) {
      if (!strides[index] || Math.random() < TURN_CHANCE) strides[index] = randomStride();
      const { dx, dy } = strides[index];
      const wound = Math.random() < WOUND_CHANCE ? Math.min(hp, WOUND_HP) : 0;
      return { x: onField(x + dx), y: onField(y + dy), hp: hp - wound };
    },
  };
}

function randomStride() {
  const heading = 2 * Math.PI * Math.random();
  const length = SLOWEST + (FASTEST - SLOWEST) * Math.random();
  return { dx: length * Math.cos(heading), dy: length * Math.sin(heading) };
}
