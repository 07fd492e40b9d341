// A fixed clock. It ticks against deadlines, because setInterval drifts.

// After a longer stall the other ticks are let go, so an overloaded room shows as a slow one.
const MAX_TICKS_AT_ONCE = 5;

export class Clock {
  #onTicks;
  /** @type {ReturnType<typeof setTimeout> | null} */
  #timer = null;
  #rate = 0;
  #startedAt = 0;
  #deadlinesPassed = 0;

  /** @param {(ticks: number) => void} onTicks is given the number of ticks that have fallen due */
  constructor(onTicks) {
    this.#onTicks = onTicks;
  }

  get running() {
    return this.#timer !== null;
  }

  /** @param {number} rate ticks a second */
  start(rate) {
    this.stop();
    this.#rate = rate;
    this.#startedAt = Date.now();
    this.#deadlinesPassed = 0;
    this.#schedule();
  }

  stop() {
    if (this.#timer !== null) clearTimeout(this.#timer);
    this.#timer = null;
  }

  #schedule() {
    const deadline = this.#startedAt + ((this.#deadlinesPassed + 1) * 1000) / this.#rate;
    this.#timer = setTimeout(() => this.#wake(), Math.max(1, Math.ceil(deadline - Date.now())));
  }

  #wake() {
    const due = Math.floor(((Date.now() - this.#startedAt) * this.#rate) / 1000) - this.#deadlinesPassed;
    this.#deadlinesPassed += due;
    // First, so that the tick can stop the clock.
    this.#schedule();
    if (due > 0) this.#onTicks(Math.min(due, MAX_TICKS_AT_ONCE));
  }
}
