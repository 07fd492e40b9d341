// Who is in the room, and telling the others. A seat lasts as long as its connection.

/** @import { Player } from "./player.js" */

const THROTTLE_ABOVE_PLAYERS = 64;
const THROTTLE_MS = 100;
const FIRST_VERSION_WITH_CHANGES = 3;

export class Presence {
  /** @type {Map<string, Player>} in the order of joining */
  #seats = new Map();
  /** @type {string | undefined} the list's entries as JSON, kept because every welcome needs them */
  #entries;
  #revision = 0;
  /** @type {Set<string>} */
  #arrived = new Set();
  /** @type {Set<string>} */
  #gone = new Set();
  // Changes cannot give everyone the same order once a player has gone and come back.
  #reordered = false;
  /** @type {ReturnType<typeof setTimeout> | null} */
  #timer = null;

  /** @param {string} id */
  find(id) {
    return this.#seats.get(id);
  }

  /**
   * Seats players who all know of each other already.
   * @param {Player[]} players
   */
  recover(players) {
    this.#seats = new Map(players.map((player) => [player.id, player]));
  }

  /**
   * Seats a player. One who replaces a connection takes over its seat, and that is no news.
   * @param {Player} player
   */
  seat(player) {
    const { id } = player;
    const isNew = !this.#seats.has(id);
    this.#seats.set(id, player);
    if (!isNew) return;
    this.#revision++;
    this.#arrived.add(id);
    this.#reordered ||= this.#gone.has(id);
    this.#entries = this.#entries ? `${this.#entries},${entry(id)}` : undefined;
  }

  /** @param {Player} player */
  unseat(player) {
    const { id } = player;
    if ((this.#seats.get(id) ?? player) !== player) return;
    this.#seats.delete(id);
    this.#revision++;
    this.#arrived.delete(id);
    this.#gone.add(id);
    this.#entries = undefined;
  }

  /**
   * The whole list as JSON, for a player who is about to be sent it.
   * @param {Player} player
   */
  listFor(player) {
    player.presenceRevision = this.#revision;
    return this.#list();
  }

  /** Tells the players of the changes: at once in a small room, and a little later in a large one. */
  announce() {
    if (this.#seats.size <= THROTTLE_ABOVE_PLAYERS) this.#sendChanges();
    else this.#timer ??= setTimeout(() => this.#sendChanges(), THROTTLE_MS);
  }

  #list() {
    this.#entries ??= Array.from(this.#seats.keys(), entry).join(",");
    return `[${this.#entries}]`;
  }

  #sendChanges() {
    if (this.#timer !== null) clearTimeout(this.#timer);
    this.#timer = null;
    let whole;
    let changes;
    for (const player of this.#seats.values()) {
      if (player.presenceRevision === this.#revision) continue;
      player.presenceRevision = this.#revision;
      if (player.version >= FIRST_VERSION_WITH_CHANGES && !this.#reordered) {
        changes ??= this.#changesFrame();
        player.send(changes);
      } else {
        whole ??= `{"t":"presence","players":${this.#list()}}`;
        player.send(whole);
      }
    }
    this.#arrived.clear();
    this.#gone.clear();
    this.#reordered = false;
  }

  #changesFrame() {
    const set = this.#arrived.size > 0 ? `,"set":[${Array.from(this.#arrived, entry).join(",")}]` : "";
    const gone = this.#gone.size > 0 ? `,"gone":${JSON.stringify([...this.#gone])}` : "";
    return `{"t":"presence"${set}${gone}}`;
  }
}

/** @param {string} id */
function entry(id) {
  return JSON.stringify({ id, connected: true });
}
