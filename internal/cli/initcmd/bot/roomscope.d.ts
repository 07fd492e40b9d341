// The types of a Roomscope bot. `roomscope init --bot` replaces this file with its newest version.

/** A bot's default export. It is called for each player in each match, and returning ends that player's match. */
export type Bot = (player: Player) => Promise<void> | void;

/** One simulated player. The global `WebSocket`, `fetch`, timers and `localStorage` are this player's too. */
export interface Player {
  /** Unique in the run, such as "p7". */
  readonly id: string;
  /** The player's place in its room, from 0. */
  readonly seat: number;
  /** How many players the room is to have. */
  readonly seats: number;
  /** A fresh name for the room, the same for all its players. */
  readonly room: string;
  /** The game's address, such as "http://127.0.0.1:8787". No other can be reached. */
  readonly url: string;
  /** Aborts when play is over. A pending `think` then rejects, and no later `think` or `command` returns. */
  readonly signal: AbortSignal;

  /** A number from 0 up to 1, which follows the run's seed. */
  random(): number;
  /** Says that the game has let the player in. Call it within 30 s. */
  joined(): void;
  /** Waits for so many seconds, or for a random time between two. A whole match may stretch it. */
  think(least: number, most?: number): Promise<void>;
  /**
   * Makes a move, which is timed until `act` resolves. If `act` throws, the move counts as refused and the result is
   * undefined. One that waits for nothing from the game is counted, and not timed.
   */
  command<T>(name: string, act: () => T | Promise<T>): Promise<T | undefined>;
  /** Calls `make` once for the room, and gives each of its players the result. */
  shared<T>(name: string, make: () => T | Promise<T>): Promise<T>;
  /** Fails the run with `invariant-broken` unless `ok`. */
  check(ok: unknown, what: string): void;
}
